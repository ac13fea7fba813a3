"""Who is given what, and why."""

import pytest

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.models.scripted import ScriptedModel
from legomem_core.records.recall import Ask, DraftStep
from legomem_core.records.revision import next_revision
from legomem_core.records.unit import Step, Subtask
from legomem_core.retrieve.baselines import awm
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.retrieve.ranking.diversity import Candidate
from legomem_core.retrieve.ranking.methods import METHODS
from tests.samples import stocked, unit

VARIANTS = ["vanilla", "dynamic", "query-rewrite"]
ROOM = "Book a room for the budget review and tell the team"


def with_subtask(unit_id, task, role, description, **step):
    steps = [Step(tool="act", **step)]
    subtask = Subtask(id=f"{unit_id}.1", agent=role, description=description, steps=steps)
    return unit(unit_id, task, plan=[f"{role}: {description}"], subtasks=[subtask])


def ids(hits):
    return [hit.id for hit in hits]


def recall_of(bank, task=ROOM, variant=None, **options):
    return bank.retrieve(task, variant, options=RetrievalOptions(**options))


def test_vanilla_inherits_subtasks_and_the_others_search_for_them(bank):
    stocked(
        bank,
        with_subtask("u-trip", "Plan the trip to the coast", "email", "ask the hotel for a quote"),
        with_subtask("u-tax", "File the tax return", "email", "forward the receipts"),
    )
    task, wanted = "Plan the trip to the hills", "forward the receipts"
    choices = {
        "k": 1,
        "agent_k": 1,
        "delegations": {"email": wanted},
        "draft": [DraftStep(agent="email", subtask=wanted)],
    }
    recalls = [recall_of(bank, task, variant, **choices) for variant in VARIANTS]
    assert [ids(recall.orchestrator) for recall in recalls] == [["u-trip"]] * 3
    assert [ids(r.agents["email"]) for r in recalls] == [["u-trip.1"], ["u-tax.1"], ["u-tax.1"]]
    assert [recall.steps_by for recall in recalls] == [None, "user", "user"]
    assert recalls[0].why_not("u-tax.1").reason == "parent"


def test_a_roles_far_units_are_not_crowded_out_by_anothers_near_ones(bank):
    near = [with_subtask(f"u-{n}", f"Mail {n}", "email", f"send email {n}") for n in range(20)]
    far = [
        with_subtask("u-a", "Garden", "o'neil bot", "water the ferns"),
        with_subtask("u-b", "Piano", "o'neil bot", "tune the piano"),
    ]
    stocked(bank, *near, *far)
    options = RetrievalOptions(agent_k=2)
    recall = bank.retrieve("Mail", role="o'neil bot", subtask="send email", options=options)
    assert sorted(ids(recall.agents["o'neil bot"])) == ["u-a.1", "u-b.1"]


@pytest.mark.parametrize("retriever", sorted(set(METHODS) - {"reranked"}))
@pytest.mark.parametrize("withdraw", ["reject", "delete", "restore"])
def test_a_unit_that_another_process_withdraws_is_gone(bank, units, retriever, withdraw):
    def prompts():
        recalls = [recall_of(bank, ROOM, variant, retriever=retriever) for variant in VARIANTS]
        return [" ".join(recall.prompts.values()) for recall in recalls]

    assert all("design review" in text for text in prompts())
    getattr(Bank.open(bank.folder), withdraw)(units[0].id)
    assert not any("design review" in text or "book_room" in text for text in prompts())


def test_a_model_drafts_the_steps_and_its_failure_leaves_labelled_stand_ins(bank, units):
    chat = ScriptedModel([{"steps": [{"agent": "shop", "subtask": "create an order for toner"}]}])
    drafted = bank.retrieve(ROOM, "query-rewrite", chat=chat)
    assert (list(drafted.agents), drafted.steps_by) == (["shop"], "scripted")
    assert units[0].task in chat.received[0][-1].content
    failed = bank.retrieve(ROOM, "query-rewrite", chat=chat)
    assert (list(failed.agents), failed.steps_by) == (["calendar", "email"], "stand-in")
    assert failed.notes[0].startswith("No draft was made")


@pytest.mark.parametrize(
    ("placement", "served"),
    [
        ("all", [True, True, True, True]),
        ("planning", [True, True, False, True]),
        ("orchestrator", [True, True, True, False]),
        ("agents", [False, False, False, True]),
    ],
)
def test_a_placement_says_who_has_memory_when(bank, units, placement, served):
    memory = bank.search.for_run(ROOM, options=RetrievalOptions(placement=placement))
    moments = [("orchestrator", m) for m in ("plan", "stall", "delegation")]
    asks = [Ask(moment=m, task=ROOM, role=r) for r, m in [*moments, ("calendar", "delegation")]]
    assert [bool(memory.recall(ask).text) for ask in asks] == served


def test_thoughts_can_be_left_out(bank):
    stocked(bank, with_subtask("u-1", ROOM, "calendar", "book it", thought="Oak has a screen"))
    assert "Oak has a screen" in recall_of(bank).prompt("calendar")
    assert "Oak has a screen" not in recall_of(bank, thoughts=False).prompt("calendar")


def test_the_baselines_give_raw_runs_and_workflows_and_the_control_follows_its_seed(bank, units):
    synapse = recall_of(bank, retriever="synapse")
    assert all("-> Booked Oak at 15." in synapse.prompt(role) for role in ("orchestrator", "shop"))
    workflow = recall_of(bank, retriever="awm").prompt("calendar")
    assert '"room": "<room>"' in workflow
    drawn = [ids(recall_of(bank, retriever="random", seed=s).orchestrator) for s in (1, 1, 2, 3)]
    assert drawn[0] == drawn[1]
    assert len(set(map(tuple, drawn))) > 1


def test_a_workflow_has_slots_for_what_varies_and_keeps_what_its_examples_share():
    def entry(n, day, total):
        text = f"Record {total} in data/paid.xlsx on {day} at 08:15"
        made = with_subtask(
            f"u-{n}", text, "excel", text, arguments={"sheet": "Paid", "sum": total}
        )
        revision = next_revision(made, None, action="extract", author="test")
        return Entry(made.id, text, "", revision, standing=None)

    members = [entry(1, "2026-03-04", "12.50"), entry(2, "2026-05-06", "99")]

    def workflow(members):
        nearest = Candidate(members[0], None, 0)
        return awm.workflows([(nearest, members)], "excel", 1).renderings[0](0).splitlines()[1:]

    assert workflow(members) == [
        "Record <number> in data/paid.xlsx on <date> at 08:15",
        '{"tool": "act", "arguments": {"sheet": "Paid", "sum": "<sum>"}}',
    ]
    assert workflow(members[:1]) == [
        "Record <number> in data/paid.xlsx on <date> at <time>",
        '{"tool": "act", "arguments": {"sheet": "<sheet>", "sum": "<sum>"}}',
    ]


@pytest.mark.parametrize("budget", [0, 150, 400, 1200])
def test_a_prompt_keeps_within_its_budget(bank, budget):
    stocked(bank, *(unit(f"u-{n}", f"{ROOM} " * (n + 1), plan=["x" * 9000] * 30) for n in range(5)))
    recall = recall_of(bank, budget=budget, floor=0)
    assert estimate_tokens(recall.prompt("orchestrator")) <= budget
    assert bool(recall.orchestrator) == (budget > 0)
    assert all(hit.text in recall.prompt("orchestrator") for hit in recall.orchestrator)


def test_every_reason_for_not_being_given_is_told(bank, units):
    room, invoices, paper, weather, _ = (unit.id for unit in units)
    bank.restore(paper)

    def reason(asked, role=None, **options):
        return recall_of(bank, **options).why_not(asked, role).reason

    assert reason(room) == "given"
    assert reason(paper) == "status"
    assert reason(paper, include_pending=True, floor=0) == "given"
    assert reason(f"{room}.1", "email") == "role"
    assert reason(invoices, k=1, floor=0) == "rank"
    assert reason(weather, floor=0.6) == "floor"
    assert reason(room, budget=10) == "budget"
    assert reason(f"{invoices}.1", k=1) == "parent"
    assert reason(room, placement="agents") == "placement"
    assert reason(room, without=units[0].sources) == "left out"


def test_wrong_requests_name_their_cause(bank, units):
    with pytest.raises(LegomemError, match="empty"):
        bank.retrieve("  ")
    with pytest.raises(LegomemError, match="vanilla, dynamic, query-rewrite"):
        bank.retrieve(ROOM, "fancy")
    with pytest.raises(LegomemError, match="never given to a run"):
        bank.search.for_run(ROOM, options=RetrievalOptions(include_pending=True))
