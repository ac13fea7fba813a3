"""The lone agent and its two guards, on a scripted model."""

import pytest

from legomem_core import Bank, SuiteTask, Tool, ToolResult, Verdict, check_call
from legomem_core.models.scripted import ScriptedModel
from legomem_core.records.runs.environment import Role
from legomem_core.records.unit import Step, Subtask
from legomem_core.study.trials import Bench, Models, Trial
from legomem_core.team import script
from tests.help_desk import conversation, distilled, skill_with
from tests.study.shop import taught

TASK = "Send Helga a reminder about her service visit"
FIND = script.call("find_address", {"name": "Helga"})
DONE = script.report("Sent.")
MORE = {"next": {"report": "Sent one.", "done": False}}


def remind(to):
    return script.call("send_reminder", {"to": to})


class Desk:
    context = "The shop's own address is desk@cycles.test."
    roles = (
        Role(
            name="a",
            description="",
            tools=[Tool(name="find_address", description="", parameters={})],
        ),
        Role(
            name="b",
            description="",
            tools=[Tool(name="send_reminder", description="", parameters={}, changes_state=True)],
        ),
    )

    def __init__(self):
        self.sent = []

    def call(self, role, tool, arguments):
        assert role == {"find_address": "a", "send_reminder": "b"}[tool]
        if tool == "find_address":
            return ToolResult(text='["helga@post.test", "h.berg@post.test"]')
        self.sent.append(arguments["to"])
        return ToolResult(text="Reminder sent.")

    def verdict(self, answer):
        return Verdict(passed=bool(self.sent), reasons=self.sent)

    def changes(self):
        return []

    def close(self):
        pass


def run_alone(bank, *replies, arm="none"):
    model = ScriptedModel(replies)
    trial = Trial(SuiteTask("remind/1", TASK, Desk), arm, agent="lone")
    return Bench(bank.search, Models(model, model, model)).run(trial)


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


def test_a_made_up_address_or_a_placeholder_never_reaches_the_tool(bank):
    guesses = remind("helga@post.test"), remind("<address>")
    run = run_alone(bank, *guesses, FIND, guesses[0], MORE, remind("desk@cycles.test"), DONE)
    refused = [event.text for event in run.events if event.error]
    assert "neither the user nor a result gave" in refused[0] and "placeholder" in refused[1]
    assert run.verdict.reasons == ["helga@post.test", "desk@cycles.test"] and len(refused) == 2


def test_after_a_change_it_is_asked_whether_another_item_is_due(bank):
    run = run_alone(bank, FIND, remind("helga@post.test"), MORE, remind("h.berg@post.test"), DONE)
    assert (run.ending, len(run.verdict.reasons)) == ("answered", 2)
    assert sum("another item" in message.content for message in run.prompts()[-1]) == 2
    assert run_alone(bank, FIND, script.report("Nothing is due.")).answer == "Nothing is due."


def test_a_change_is_never_made_twice_and_failures_end_the_run(bank):
    run = run_alone(bank, FIND, remind("helga@post.test"), MORE, *[remind("helga@post.test")] * 2)
    assert (run.verdict.reasons, run.failed_steps) == (["helga@post.test"], 1)
    assert run.answer == "I could not finish."
    run = run_alone(bank, *[FIND] * 4, DONE)
    assert (run.failed_steps, run.answer) == (3, "Sent.")
    assert "Make no more calls" in run.prompts()[-1][-1].content


def test_its_first_call_can_only_be_a_look_up(bank):
    offered = []

    class Watched(ScriptedModel):
        def complete(self, messages, *, schema, **options):
            offered.append([name in str(schema) for name in ("find_address", "send_reminder")])
            return super().complete(messages, schema=schema, **options)

    model = Watched([FIND, DONE])
    trial = Trial(SuiteTask("remind/1", TASK, Desk), agent="lone")
    Bench(bank.search, Models(model, model, model)).run(trial)
    assert offered == [[True, False], [True, True]]


def test_the_arms_differ_in_the_memory_alone(tmp_path):
    bank = distilled(tmp_path)
    without, given = (run_alone(bank, FIND, DONE, arm=arm) for arm in ("none", "default"))
    memory = bank.retrieve(TASK).prompt()
    (system, task), (same, with_memory) = without.prompts()[0], given.prompts()[0]
    assert (same, with_memory.content) == (system, f"{memory}\n\n{task.content}")
    assert given.given[0].unit == skill_with(bank, "send_reminder").id


@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        ({"order_id": "B7310", "note": "See [1] and <b>this</b>", "day": "2031-03-04"}, False),
        ({"order_id": "B7311"}, True),
        ({"order_id": "null"}, True),
        ({"order_id": "the id of the latest order"}, True),
        ({"orders": [{"order_id": "B7310"}, {"order_id": "B9999"}]}, True),
        ({"to": "ops@cycles.test"}, False),
        ({"to": "old@cycles.test"}, True),
        ({"day": "YYYY-MM-DD"}, True),
        ({"name": "[NAME_1]"}, True),
        ({"file": "letters/new.docx"}, False),
    ],
)
def test_a_users_own_agent_has_the_same_guard(arguments, refused):
    memory = (
        "Similar tasks solved before. Follow what fits.\n\nPast task: Tell old@cycles.test\n"
        'Step 1: Call tell with to = "ops@cycles.test".'
    )
    messages = conversation("> Cancel my order", "Is it B7311?", ("orders", {}, ["B7310"]))
    assert (
        bool(check_call([{"role": "system", "content": memory}, *messages], arguments)) == refused
    )


def test_a_reply_that_runs_away_is_a_failed_task_whatever_was_done(bank):
    class Rambling(ScriptedModel):
        def complete(self, messages, **options):
            reply = super().complete(messages, **options)
            return reply.model_copy(update={"cut_off": not reply.text.endswith("}")})

    model = Rambling([FIND, remind("helga@post.test"), *['{"next": {"report": "and and'] * 3])
    trial = Trial(SuiteTask("remind/1", TASK, Desk), agent="lone")
    run = Bench(bank.search, Models(model, model, model)).run(trial)
    assert (run.outcome, run.ending, run.error) == ("failure", "ran away", "")


def test_a_teams_roles_get_the_steps_that_a_lone_agent_took_with_their_tools(tmp_path):
    memory = distilled(tmp_path).search.for_run(TASK, environment=Desk()).fixed
    finder, sender = memory.prompt("a"), memory.prompt("b")
    assert 'Call find_address with name = "Helga"' in finder and "send_reminder" not in finder
    assert "Call send_reminder with “to” from the result of find_address" in sender
    assert "Pitfall of send_reminder" in sender and "Call find_address" not in sender


def test_a_lone_agents_plan_tells_an_orchestrator_which_agent_has_each_tool(tmp_path):
    memory = distilled(tmp_path).search.for_run(TASK, environment=Desk()).fixed
    assert '{"plan": ["a: Find the address", "b: Send a reminder' in memory.prompt("orchestrator")


def test_a_teams_plan_stays_as_it_is_when_an_agent_is_named_like_its_tool(bank, monkeypatch):
    tool = Tool(name="search", description="", parameters={})
    monkeypatch.setattr(Desk, "roles", [Role(name="searcher", description="", tools=[tool])])
    steps = [Step(kind="call", tool="search")]
    found = Subtask(id="s-1", agent="searcher", description="Find the address", steps=steps)
    unit = taught("u-1", TASK).model_copy(
        update={"plan": ["searcher: Find the address"], "subtasks": [found]}
    )
    bank.curation.save([unit], "write")
    memory = bank.search.for_run(TASK, environment=Desk()).fixed
    assert '{"plan": ["searcher: Find the address"]}' in memory.prompt("orchestrator")


@pytest.mark.parametrize(
    ("today", "day", "said"),
    [
        (20, "on MONDAY", "The coming Monday is 2031-12-22. The past one was 2031-12-15."),
        (22, "on Monday", "The coming Monday is 2031-12-29. The past one was 2031-12-15."),
        (20, "next Monday", "The coming Monday is 2031-12-22. The past one was 2031-12-15."),
        (18, "next Friday", "Friday of next week is 2031-12-26."),
        (15, "next Friday", "Friday of next week is 2031-12-26. This week's is 2031-12-19."),
        (18, "of all Since Tuesday", "The past Tuesday was 2031-12-16."),
        (None, "on Monday", "Your task: Remind Helga on Monday"),
    ],
)
def test_a_weekday_in_the_task_is_dated_if_today_is_known(tmp_path, monkeypatch, today, day, said):
    context = f"Today is 2031-12-{today}." if today else "The shop is closed on 2031-12-25."
    monkeypatch.setattr(Desk, "context", context)
    model, task = ScriptedModel([FIND, DONE]), SuiteTask("remind/2", f"Remind Helga {day}", Desk)
    run = Bench(Bank.open(tmp_path).search, Models(*[model] * 3)).run(Trial(task, agent="lone"))
    assert run.exchanges[0].added[-1].content.strip().splitlines()[-1] == said
