import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.models.scripted import ScriptedModel
from legomem_core.records.recall import Given, Memory
from legomem_core.records.runs.chat import Reply
from legomem_core.records.runs.environment import Role, Tool, ToolResult, Verdict, WorkspaceChange
from legomem_core.records.runs.run import Limits, Run
from legomem_core.team.loop import run_team
from legomem_core.team.script import answer, call, delegate, plan, report

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [
    Tool(name="write", description="Add a note.", parameters=TEXT, changes_state=True),
    Tool(name="read", description="List the notes.", parameters={"type": "object"}),
]
START = [plan(["notes: write milk"]), delegate("notes", "Write milk")]
WRITE = call("write", {"text": "milk"})
SOLUTION = [*START, WRITE, report("Written"), answer("Noted")]


class Notebook:
    """An environment that is no office."""

    context = "The user is Ana."
    roles = (
        Role(name="notes", description="keeps notes", tools=TOOLS),
        Role(name="o'neil bot", description="keeps notes too", tools=TOOLS),
    )

    def __init__(self):
        self.notes = []

    def call(self, role, tool, arguments):
        if tool == "read":
            return ToolResult(text=", ".join(self.notes))
        if "text" not in arguments:
            return ToolResult(text="Call write(text).", error=True)
        self.notes.append(arguments["text"])
        return ToolResult(text="ok")

    def verdict(self, answer):
        return Verdict(passed=self.notes == ["milk"])

    def changes(self):
        return [WorkspaceChange(kind="added", path=note) for note in self.notes]

    def close(self):
        pass


class Reminders:
    def __init__(self, text=lambda ask: f"<remember {ask.moment} {ask.role}>"):
        self.text, self.asks = text, []

    def recall(self, ask):
        self.asks.append(ask)
        unit = Given(role=ask.role, unit="u", revision="v7", content_digest="d", text="", score=1)
        return Memory(text=self.text(ask), given=[unit])


def run(replies, task="Note milk", **options):
    model = ScriptedModel(replies)
    return run_team(task, Notebook(), model, **options), model


def kinds(result):
    return [event.kind for event in result.events]


def test_a_run_plans_delegates_answers_and_is_judged():
    result, _ = run(SOLUTION, seed=3)
    assert kinds(result) == ["user", "plan", "delegation", "call", "result", "report", "answer"]
    assert (result.outcome, result.steps, result.failed_steps) == ("success", 2, 0)
    assert [change.path for change in result.changes] == ["milk"]
    judged = result.judged("test")
    assert (judged.judgement.outcome, judged.trajectory.scripted) == ("success", True)
    assert judged.trajectory.results()[3].text == "ok"


def test_recorded_prompts_are_what_the_model_received_also_after_a_retry():
    result, model = run([START[0], "prose", *SOLUTION[1:]], retriever=Reminders())
    assert Run.model_validate_json(result.model_dump_json()).prompts() == model.received


def test_each_role_only_appends_to_its_prompt():
    result, _ = run([*SOLUTION[:-1], delegate("notes", "Check"), report("Fine"), answer("Noted")])
    latest = {}
    for exchange, prompt in zip(result.exchanges, result.prompts(), strict=True):
        before = latest.get(exchange.role, [])
        assert prompt[: len(before)] == before
        latest[exchange.role] = prompt


EVENTFUL = [
    *START,
    call("write", {}),
    WRITE,
    report("Written"),
    delegate("notes", "write milk!"),
    plan([]),
    answer("Noted"),
]


def test_memory_is_asked_for_at_each_plan_delegation_error_and_stall():
    memory = Reminders()
    result, _ = run(EVENTFUL, retriever=memory)
    assert [(ask.role, ask.moment) for ask in memory.asks] == [
        ("orchestrator", "plan"),
        ("orchestrator", "delegation"),
        ("notes", "delegation"),
        ("notes", "error"),
        ("orchestrator", "delegation"),
        ("orchestrator", "stall"),
    ]
    assert (memory.asks[3].tool, memory.asks[3].error) == ("write", "Call write(text).")
    assert [result.events[at].kind for at in result.recalls] == ["memory"] * 5
    assert {(g.role, g.revision) for g in result.given} == {("orchestrator", "v7"), ("notes", "v7")}


def test_arms_differ_in_the_memory_block_alone():
    _, plain = run(EVENTFUL)
    result, reminded = run(EVENTFUL, retriever=Reminders())
    blocks = [event.text for event in result.events if event.kind == "memory"]

    def without_blocks(message):
        text = message.content
        for block in blocks:
            text = text.replace(f"{block}\n\n", "")
        return message.model_copy(update={"content": text})

    assert reminded.received != plain.received
    assert [list(map(without_blocks, sent)) for sent in reminded.received] == plain.received


def test_a_role_is_not_shown_the_same_memory_twice():
    result, _ = run(EVENTFUL, retriever=Reminders(lambda ask: "the same"))
    assert [e.role for e in result.events if e.kind == "memory"] == ["orchestrator", "notes"]


def test_memory_for_planning_only_is_out_of_the_prompt_while_delegating():
    planning = Reminders(lambda ask: "<plans>" if ask.moment in ("plan", "stall") else "")
    result, model = run(EVENTFUL, retriever=planning)
    leading = [sent for sent in model.received if sent[0] == model.received[0][0]]
    holds = [any("<plans>" in message.content for message in sent) for sent in leading]
    assert holds[:4] == [True, False, False, True]
    assert result.prompts() == model.received


@given(st.text(st.sampled_from('{}%#$<>`"\\\n a'), max_size=30))
def test_task_and_memory_reach_the_model_as_typed(text):
    typed = "{{ 7 * 7 }}" + text + "{% raw %}"
    _, model = run(SOLUTION, task=typed, retriever=Reminders(lambda ask: typed + "!"))
    assert model.received[0][1].content.count(typed) == 2


def test_a_repeated_change_is_refused_and_does_no_damage():
    result, _ = run([*START, WRITE, WRITE, report("Written"), answer("Noted")])
    assert (result.outcome, result.failed_steps) == ("success", 1)
    assert "stall" not in kinds(result)


def offered(replies):
    offers = []

    class Offered(ScriptedModel):
        def complete(self, messages, *, schema, **options):
            names = [tool.name for tool in TOOLS if repr([tool.name]) in repr(schema)]
            offers.append(names + ["report"] * ("report" in repr(schema)))
            return super().complete(messages)

    run_team("Note milk", Notebook(), Offered(replies))
    return offers


def test_no_report_is_offered_before_a_call_and_no_tool_after_its_repeat_or_a_change():
    read = call("read", {})
    offers = offered([*START, read, read, *SOLUTION[2:]])
    assert offers[2] == ["write", "read"]
    assert offers[3:6] == [["write", "read", "report"], ["write", "report"], ["report"]]


@pytest.mark.parametrize(
    ("subtask", "tools"), [("Look", ["read"]), ("Look and write milk", ["write", "read"])]
)
def test_a_subtask_that_only_reads_has_no_tool_that_changes_anything(subtask, tools):
    looking = {"next": {"agent": "notes", "subtask": subtask, "access": "read"}}
    assert offered([START[0], looking, call("read", {}), *SOLUTION[3:]])[2] == tools


def test_whoever_concludes_that_more_is_to_do_goes_on():
    more = [{"next": {"report": "One", "done": False}}, call("write", {"text": "tea"})]
    again = [{"next": {"answer": "Half", "done": False}}, delegate("notes", "Write jam")]
    replies = [*START, WRITE, *more, report("Two"), *again, call("write", {"text": "jam"})]
    replies += SOLUTION[3:]
    assert offered(replies)[3:5] == [["report"], ["write", "read", "report"]]
    result, _ = run(replies)
    assert ([change.path for change in result.changes], result.answer) == (
        ["milk", "tea", "jam"],
        "Noted",
    )


def test_an_agents_steps_in_a_row_are_one_subtask():
    _, model = run([plan(["notes: write milk", "notes: Save it"]), *SOLUTION[1:]])
    assert model.received[1][-1].content == "Next in your plan: notes: write milk and save it"


def test_reading_again_after_a_change_is_no_repeat():
    read = call("read", {})
    result, _ = run([*START, read, WRITE, read, report("Written"), answer("Noted")])
    assert (result.outcome, result.failed_steps) == ("success", 0)


def test_an_agent_that_repeats_a_failing_call_stalls_the_run_until_a_new_plan():
    wrong = call("write", {})
    again = [plan(["o'neil bot: write"]), delegate("o'neil bot", "Write milk"), *SOLUTION[2:]]
    result, model = run([*START, wrong, wrong, wrong, report("It will not work"), *again])
    assert kinds(result).count("stall") == 1
    assert result.outcome == "success"
    assert "notes changed nothing, and reported: It will not work" in model.received[-3][-1].content


def test_a_team_that_keeps_stalling_ends_and_is_judged():
    result, _ = run([plan(["try"]), delegate("nobody", "Help")] * 2 + [answer("I could not")])
    assert (result.ending, result.outcome, result.answer) == ("stalled", "failure", "I could not")
    assert kinds(result).count("plan") == 2


def test_an_agent_has_a_limit_of_calls():
    calls = [call("write", {"text": str(n)}) for n in range(3)]
    result, _ = run([*START, *calls, plan([]), answer("No")], limits=Limits(calls_per_subtask=2))
    assert (len(result.changes), kinds(result).count("stall")) == (2, 1)


@pytest.mark.parametrize(
    ("limits", "ending", "outcome"),
    [
        (Limits(steps=1), "step limit", "failure"),
        (Limits(steps=2), "answered", "success"),
        (Limits(seconds=0), "time limit", "failure"),
    ],
)
def test_a_limit_ends_the_run_which_is_judged_as_it_stands(limits, ending, outcome):
    result, _ = run(SOLUTION, limits=limits)
    assert (result.ending, result.outcome) == (ending, outcome)


def test_tokens_are_counted_and_limited():
    class Counting(ScriptedModel):
        def complete(self, messages, **options):
            return Reply(text=super().complete(messages).text, prompt_tokens=9, completion_tokens=1)

    result = run_team("Note milk", Notebook(), Counting(SOLUTION), limits=Limits(tokens=30))
    assert (result.ending, result.tokens, result.outcome) == ("token limit", 30, "success")


@pytest.mark.parametrize("replies", [SOLUTION[:3], [*START, "prose", "more", '{"next": {"do']])
def test_a_failing_model_makes_an_error_and_no_failure(replies):
    result, _ = run(replies)
    assert (result.outcome, result.verdict) == ("error", None)
    assert result.error
    assert result.judged("test").judgement.outcome == "unknown"


def test_events_stream_and_a_stop_is_obeyed():
    seen = []
    result, _ = run(SOLUTION, watch=seen.append, stop=lambda: "delegation" in kinds(seen[-1]))
    assert (result.outcome, result.verdict, result.changes) == ("stopped", None, [])
    assert {len(state.events) for state in seen} == {1, 2, 3}
    assert seen[-1] == result


def test_agents_can_have_a_model_of_their_own():
    agents = ScriptedModel(SOLUTION[2:4])
    result, leader = run([*START, answer("Noted")], agent_model=agents)
    assert (result.outcome, len(leader.received), len(agents.received)) == ("success", 3, 2)


def test_a_run_can_be_wound_back_without_showing_its_end():
    result, _ = run(SOLUTION, retriever=Reminders())
    early = result.until(3)
    assert (kinds(early), early.outcome) == (["user", "memory", "plan"], "running")
    assert (len(early.exchanges), len(early.given), early.changes) == (1, 1, [])
    assert result.until(99) == result


def test_a_subtask_that_opens_with_an_agents_name_goes_to_that_agent():
    replies = [START[0], delegate("o'neil bot", "notes: Write: milk"), *SOLUTION[2:]]
    run = run_team("Note milk", Notebook(), ScriptedModel(replies))
    [delegation] = [event for event in run.events if event.kind == "delegation"]
    assert (delegation.to, delegation.text, run.outcome) == ("notes", "Write: milk", "success")


def test_what_an_agent_read_reaches_the_next_although_its_report_leaves_it_out():
    look = [delegate("o'neil bot", "Look"), call("read", {}), report("I looked")]
    more = [delegate("notes", "Write tea"), call("write", {"text": "tea"}), report("Written")]
    _, model = run([*SOLUTION[:-1], *look, *more, answer("Noted")])
    assert "I looked\nIt read: milk" in model.received[-3][-1].content


def test_the_orchestrator_is_reminded_of_its_plan_and_then_of_the_task():
    _, model = run(SOLUTION, task="Note milk")
    assert model.received[1][-1].content == "Next in your plan: notes: write milk"
    assert model.received[-1][-1].content.endswith("Answer the user's task: Note milk")
