"""What runs and the organising pass give back to a bank."""

import json

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.bank.curation.organising import organise
from legomem_core.bank.intake.learning import keep_run, propose_correction
from legomem_core.bank.queries.leaks import copied_particulars
from legomem_core.cli.main import main
from legomem_core.records.runs.comparisons import Comparison, Setup
from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import Run
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import Link, Step, Subtask
from legomem_core.study.compare import stored_comparisons
from tests.samples import stocked, unit

TASK = "Book a room for Ana on Friday at 3 pm"
TAUGHT = {"place": "Oak", "start": "2026-03-06 15:00", "guest": "farid@example.org"}


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    steps = [Step(tool="book_room", arguments=TAUGHT)]
    subtask = Subtask(id="u-a.1", agent="calendar", description="book room", steps=steps)
    stocked(bank, unit("u-a", "Book a room for Farid on Friday", subtasks=[subtask]))
    return bank


def run_of(bank, *calls, passed=False, task=TASK, **options):
    """A scripted run that was given the bank's memory. A call is (tool, arguments, result)."""
    recall = bank.retrieve(task, options=RetrievalOptions(retriever="words", floor=0, **options))
    memory = recall.memory("calendar")
    events = [
        Event(kind="user", role="user", text=task),
        Event(kind="memory", role="calendar", text=memory.text),
    ]
    for tool, arguments, text in calls:
        result = {"text": text, "call": len(events), "error": text.startswith("No")}
        events.append(Event(kind="call", role="calendar", tool=tool, arguments=arguments))
        events.append(Event(kind="result", role="calendar", tool=tool, **result))
    verdict = Verdict(passed=passed, reasons=["The checker wanted Elm."])
    fields = {"events": events, "recalls": {1: memory.given}, "verdict": verdict}
    return Run(
        id="r-1", task=task, arm="vanilla", model="", agent_model="", ending="answered", **fields
    )


def legomem(bank, *words, status=0):
    result = CliRunner().invoke(main, ["--bank", str(bank.folder), *words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def accept_all(bank, kind):
    ids = [a.id for a in bank.amendments.waiting() if a.kind == kind]
    return bank.amendments.accept(bank.curation, ids)


def test_only_what_memory_alone_held_counts_as_copied(bank):
    def copied(*calls, **options):
        return [(c.value, c.units) for c in copied_particulars(run_of(bank, *calls, **options))]

    booking = ("book_room", TAUGHT, "Booked Oak for farid@example.org")
    assert copied(booking, booking) == [("Oak", ["u-a"]), ("farid@example.org", ["u-a"])]
    assert copied(("list_rooms", {}, "Oak is free. Ask farid@example.org"), booking) == []
    on_monday = dict(copied(booking, task="Book a room on Monday at 9", single_runs=True))
    assert {"2026-03-06", "15:00"} < on_monday.keys()
    assert "2026-03-06" not in dict(copied(booking, task="Book a room on Monday at 9"))
    assert copied(booking, form="script") == []
    assert copied(("note", {"text": "Similar Rooms are taken"}, "Noted.")) == []


def test_a_verified_run_becomes_one_pending_unit_in_the_scope_of_its_memory(bank):
    bank.curation.label(["u-a"], {"scope": "user:ana"})
    booking = ("book_room", {"room": "Elm"}, "Booked.")
    with pytest.raises(LegomemError, match="checker passed"):
        keep_run(bank, run_of(bank, booking))
    run = run_of(bank, booking, passed=True, scope="user:ana")
    made = keep_run(bank, run)
    assert (made.status, made.standing) == ("pending", ("user:ana", "procedure", "checker"))
    assert made.links == [Link(kind="caused by", unit="u-a")]
    bank.reject(made.id)
    assert keep_run(bank, run).status == "rejected" and not bank.extract().units

    head = bank.history(made.id)[-1]
    bank.edit(head.unit.model_copy(update={"plan": ["guess"]}), base=head.id)
    assert bank.store.head(made.id).unit.authority == "none"


def test_a_wrong_argument_name_is_corrected_only_when_accepted(bank):
    run = run_of(
        bank,
        ("book_room", {"place": "Elm"}, "No argument place."),
        ("book_room", {"room": "Elm"}, "Booked."),
    )
    stored_comparisons.save(bank, Comparison(id="c", setup=Setup(task=TASK), with_memory=run))
    assert '+  Step: book_room({"room":"Oak"' in legomem(bank, "learn", run.id)
    assert len(bank.history("u-a")) == 1
    legomem(bank, "proposals", "--accept", "--kind", "correction")
    assert list(bank.units()[0].subtasks[0].steps[0].arguments) == ["room", "start", "guest"]
    assert json.loads(legomem(bank, "proposals", "--json")) == []
    assert "p-0" in legomem(bank, "proposals", "--accept", "p-0", status=1)


def test_a_lesson_holds_no_word_of_the_checker_and_a_discarded_one_stays_away(bank):
    run = run_of(bank, ("book_room", TAUGHT, "Booked."))
    proposed = propose_correction(bank, run, "u-a")
    assert proposed.lesson == "Take the values for book_room from your own task, never from here."
    assert "Elm" in proposed.reason and "Elm" not in bank.amendments.applied(proposed)[0].to_json()
    bank.amendments.discard([proposed.id])
    assert propose_correction(bank, run, "u-a") is None
    with pytest.raises(LegomemError, match="was not given"):
        propose_correction(bank, run, "u-b")


def test_organising_proposes_links_and_updates_the_neighbours_of_a_newcomer(bank):
    taught = bank.units()[0].content_digest()
    organise(bank)
    assert not bank.units()[0].keywords
    accept_all(bank, "links")
    first = bank.units()[0]
    assert (first.keywords, first.tags) == (["book", "room"], ["calendar"])
    assert (first.context, first.content_digest()) == ("Done by calendar (book_room).", taught)
    assert organise(bank) == []

    stocked(bank, unit("u-b", "Cancel lunch with Farid"), unit("u-c", "Call Farid", scope="user:x"))
    links = {a.unit: a.links for a in organise(bank) if a.kind == "links"}
    assert links["u-a"] == [Link(kind="same entity", unit="u-b")]
    assert {link.unit for link in links["u-c"]} == {"u-a", "u-b"}


def test_a_merge_keeps_to_one_scope_and_is_undone_whole(bank):
    copies = [unit(f"u-{n}", f"Book a room at {n} pm", sources=[f"t-{n}"]) for n in (1, 2, 3)]
    bank.delete("u-a")
    stocked(bank, *copies)
    legomem(bank, "label", "u-3", "--scope", "team:x", "--authority", "curator")
    assert bank.store.head("u-3").unit.vouched_by == bank.curation.author
    assert "1 merge" in legomem(bank, "organise")
    change = accept_all(bank, "merge")
    assert [(u.id, u.sources) for u in bank.units("approved")] == [
        ("u-1", ["t-1", "t-2"]),
        ("u-3", ["t-3"]),
    ]
    bank.curation.undo(change.id)
    assert len(bank.units("approved")) == 3
    with pytest.raises(LegomemError, match="different scopes"):
        bank.curation.keep_one("u-1", ["u-3"], merge=True)


def test_the_command_line_takes_the_options_and_names_what_it_refuses(bank):
    def retrieve(*words, **how):
        return legomem(bank, "retrieve", TASK, "--retriever", "words", *words, **how)

    assert "<place>" in retrieve("--for", "calendar:k=1,form=script", "--prompt", "calendar")
    assert "Oak" in retrieve("--tool-k", "1", "--role", "calendar", "--on-error", "book_room")
    assert "Oak" in retrieve("--two-tiers", "--on-stall")
    assert "is not like" in retrieve("--for", "calendar:k=many", status=2)
    assert "comma" in legomem(bank, "label", "u-a", "--scope", "a,b", status=1)
