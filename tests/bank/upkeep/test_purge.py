import json
import shutil

import pytest

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.bank.intake.learning import keep_run, propose_correction
from legomem_core.bank.queries.saved_queries import save_query, saved_queries
from legomem_core.bank.upkeep.purge import plan_purge, purge
from legomem_core.records.recall import Given
from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import Run
from legomem_core.records.trajectory import Event
from legomem_core.store.lance_table import Table
from tests.coding_sessions import COMMITTING, adding, fix, write_session
from tests.samples import RUNS, filled, logged_run, write_log

SECRETS = ["zorvathek", "quillimbra", "xanthorrin", "vexmoraine", "plindrogast"]
PRIVATE_RUN = logged_run(
    "Wire the zorvathek settlement",
    ("bank", "send_money", {"to": "quillimbra"}, "Sent, reference xanthorrin."),
)


def holding(folder, word):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if word.encode() in path.read_bytes()]


def stored_values(folder):
    """Every row of every version that is left, decoded: Lance may compress what it writes."""
    import lancedb

    database = lancedb.connect(folder / "tables")
    for path in (folder / "tables").glob("*.lance"):
        table = database.open_table(path.stem)
        for version in table.list_versions():
            table.checkout(version["version"])
            yield str(table.to_arrow().to_pylist())


def record_run_given(bank, unit, run_id="run-1"):
    given = Given(
        role="orchestrator", unit=unit.id, revision="", content_digest="", text=unit.task, score=1
    )
    events = [
        Event(kind="memory", role="orchestrator", text=f"Past task: {unit.task}"),
        Event(kind="answer", role="orchestrator", text="Nothing to do."),
    ]
    run = Run(
        id=run_id, task="Say hello", model="m", agent_model="m", events=events, recalls={0: [given]}
    )
    bank.store.documents.runs.put(run.id, run)
    bank.store.trajectories.add([run.judged("compare")])


@pytest.mark.parametrize("by", ["unit", "trajectory"])
def test_no_byte_of_a_purged_unit_is_left_and_all_else_is(tmp_path, by):
    bank = Bank.open(tmp_path / "bank")
    private, *others = filled(bank, tmp_path, [PRIVATE_RUN, *RUNS])
    bank.approve(private.id, *(other.id for other in others))
    open_elsewhere = Bank.open(bank.folder)
    assert open_elsewhere.retrieve(private.task, "dynamic").orchestrator[0].id == private.id
    bank.snapshots.take("before", "Ana")
    for answer in ["An older wording: vexmoraine", *(f"Edit {n}" for n in range(34))]:
        head = bank.history(private.id)[-1]
        bank.edit(head.unit.model_copy(update={"answer": answer}), base=head.id)
    bank.curation.set_outcome(private.sources, "success", reason="Checked with plindrogast")
    bank.proposals.extract_again(private.id, "rules")
    record_run_given(bank, private)
    bank.store.revisions.save_mirror()
    hashes = list(bank.search.hashes_of(private))
    assert all(holding(bank.folder, secret) for secret in SECRETS)
    assert bank.store.vectors.get(bank.store.embedder, hashes)

    bank.purge(private.id if by == "unit" else private.sources[0])

    assert [path for secret in SECRETS for path in holding(bank.folder, secret)] == []
    assert not any(secret in rows for rows in stored_values(bank.folder) for secret in SECRETS)
    assert bank.store.vectors.get(bank.store.embedder, hashes) == {}
    assert private.id not in [hit.id for hit in open_elsewhere.retrieve(private.task).orchestrator]
    assert {unit.id for unit in Bank.open(bank.folder).units()} == {other.id for other in others}
    assert len(bank.snapshots.revisions("before")) == len(others)
    again = bank.import_logs(write_log(tmp_path / "again.jsonl", [PRIVATE_RUN, *RUNS]))
    assert (again.added, again.purged, bank.extract().units) == (0, 1, [])


def test_a_unit_that_ever_had_the_trajectory_as_a_source_goes_too(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    private, kept, unrelated = filled(bank, tmp_path, [PRIVATE_RUN, *RUNS[:2]])
    bank.curation.keep_one(kept.id, [private.id], merge=True)
    assert set(plan_purge(bank.store, private.sources).units) == {private.id, kept.id}
    bank.purge(*private.sources)
    assert bank.units() == [unrelated]


def test_a_run_that_became_a_source_itself_loses_only_the_memory(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    (private,) = filled(bank, tmp_path, [PRIVATE_RUN])
    record_run_given(bank, private)
    bank.curation.set_outcome(["run-1"], "success")
    bank.extract()
    bank.purge(private.id)
    assert [unit.sources for unit in bank.units()] == [["run-1"]]
    assert [e.text for e in bank.store.trajectories.get("run-1").events] == [
        "[purged]",
        "Nothing to do.",
    ]
    assert holding(bank.folder, "zorvathek") == []


def test_nothing_is_destroyed_beyond_the_preview(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    private, other = filled(bank, tmp_path, [PRIVATE_RUN, RUNS[0]])
    shown = plan_purge(bank.store, [private.id])
    bank.curation.keep_one(other.id, [private.id], merge=True)
    with pytest.raises(LegomemError, match="changed after the preview"):
        purge(bank.store, bank.search, shown, "Ana")
    assert len(bank.units()) == 2


ANY = RetrievalOptions(retriever="words", floor=0)


def left_of(bank, *words):
    """Those that the export, a row of a table or the bytes of a file still hold."""
    texts = [b"".join(bank.exports.pieces("bank")).decode(), *stored_values(bank.folder)]
    return [w for w in words if any(w in text for text in texts) or holding(bank.folder, w)]


def prompted(task, system, answer="Done."):
    call = ("shop", "create_order", {"item": "toner"}, "Ordered.")
    messages = logged_run(task, call, answer=answer)["messages"]
    return {"task": task, "messages": [{"role": "system", "content": system}, *messages]}


def test_recalled_text_leaves_the_other_runs_which_keep_their_ids_and_their_other_memory(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    private, paper = filled(bank, tmp_path, [PRIVATE_RUN, RUNS[2]])
    rule = bank.add_rule("Never wire money to vexmoraine")
    bank.approve(private.id, paper.id, rule, bank.add_rule("Be brief in every answer"))
    recall = bank.retrieve(f"{private.task}. {paper.task}", options=ANY)
    plans, alone = recall.prompt("orchestrator"), bank.retrieve(private.task, options=ANY).prompt()
    assert all(word in plans for word in ("zorvathek", "vexmoraine", "printer paper"))
    known = bank.record(**prompted("Buy toner", plans)).id
    quoting = prompted("Buy ink", f"Be kind.\n\n{plans}", "Done, as with the zorvathek settlement.")
    over_mcp = logged_run("Buy pens", ("a", "legomem_retrieve", {}, json.dumps({"memory": alone})))
    own_template = prompted("Buy clips", f"An example: {private.task}. Be kind.")
    unrelated = prompted("Buy tape", "Be kind.", "I have no settlement to wire.")
    runs = [quoting, over_mcp, own_template, unrelated]
    _, *others = filled(bank, tmp_path, [run | {"success": True} for run in runs])
    before = {i: bank.trajectories.get(i) for i in bank.trajectories.summaries()}

    bank.purge(private.id, rule)

    assert left_of(bank, *SECRETS) == []
    assert set(bank.trajectories.summaries()) == before.keys() - set(private.sources) > {known}
    after = {run.task: run for run in bank.trajectories.get_many(before)}
    ink = "\n".join(event.text for event in after["Buy ink"].events)
    assert all(kept in ink for kept in ("Be kind.", "printer paper", "Be brief", "Done, as with"))
    assert after["Buy clips"].events[0].text == "An example: [purged]. Be kind."
    assert after["Buy tape"] == before[after["Buy tape"].id]
    assert all(unit in bank.units() for unit in others)


def interrupted_purges(bank, unit_id):
    """Copies of the bank, taken before each deletion of a purge, as a kill would leave it."""
    working, copies = Bank.open(shutil.copytree(bank.folder, bank.folder.with_name("copy"))), []
    delete = Table.delete

    def copy_first(table, name, values):
        if values := list(values):
            copies.append(shutil.copytree(working.folder, f"{working.folder}{len(copies)}"))
        delete(table, name, values)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Table, "delete", copy_first)
        working.purge(unit_id)
    assert len(copies) > 4
    return map(Bank.open, copies)


def run_that_quotes(unit, run_id, *, passed):
    given = Given(role="a", unit=unit.id, revision="", content_digest="", text=unit.task, score=1)
    call = {"role": "bank", "tool": "send_money"}
    events = [
        Event(kind="memory", role="bank", text=f'Past task: {unit.task}\n{{"to": "quillimbra"}}'),
        Event(kind="thought", role="bank", text=f"This is like “{unit.task}”."),
        Event(kind="call", **call, arguments={"to": "quillimbra", "for": "rent"}),
        Event(kind="result", **call, text="Tried quillimbra.", call=2, error=not passed),
        Event(kind="answer", role="bank", text="The rent is paid."),
    ]
    ended = {"ending": "answered", "verdict": Verdict(passed=passed), "recalls": {0: [given]}}
    return Run(id=run_id, task="Pay the rent", model="m", agent_model="m", events=events, **ended)


@pytest.mark.parametrize("cut_short", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_what_was_learnt_from_a_run_that_quoted_the_unit_loses_the_quotation(tmp_path, cut_short):
    bank = Bank.open(tmp_path / "bank")
    bill = logged_run("Pay the bill", ("bank", "send_money", {"to": "utility"}, "Paid."))
    private, other = filled(bank, tmp_path, [PRIVATE_RUN, bill])
    passed = run_that_quotes(private, "run-1", passed=True)
    failed = run_that_quotes(private, "run-2", passed=False)
    failed.recalls[0].append(failed.given[0].model_copy(update={"unit": other.id}))
    bank.store.documents.runs.put_many({run.id: run for run in (passed, failed)})
    learnt = keep_run(bank, passed)
    bank.amendments.accept(bank.curation, [propose_correction(bank, failed, other.id).id])
    bank.proposals.extract_again(learnt.id, "rules")
    assert all("quillimbra" in bank.history(i)[-1].body for i in (learnt.id, other.id))

    for copy in interrupted_purges(bank, private.id) if cut_short else ():
        copy.purge(private.id)
        assert left_of(copy, *SECRETS) == []
    bank.purge(private.id)

    assert left_of(bank, *SECRETS) == []
    assert bank.lookup.head(learnt.id).unit.steps[0].arguments == {"to": "[purged]", "for": "rent"}
    assert bank.history(other.id)[0].unit == other


def test_no_export_brings_back_a_purged_unit_or_a_query_that_asked_for_it(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    private, paper = filled(bank, tmp_path, [PRIVATE_RUN, RUNS[2]])
    for task in (private.task.upper(), "Pay quillimbra", "Buy paper"):
        save_query(bank, task, [paper.id], ANY)
    bank.export(tmp_path / "paper.json", status="all")
    bank.export(tmp_path / "whole.jsonl")
    bank.purge(private.id)
    bank.import_logs(tmp_path / "paper.json", tmp_path / "whole.jsonl")
    assert left_of(bank, *SECRETS, "ZORVATHEK") == []
    assert bank.units() == [paper]
    assert [query.task for query in saved_queries(bank).values()] == ["Buy paper"]


def test_a_study_anywhere_in_the_bank_loses_its_records_and_a_users_files_stay(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    (private,) = filled(bank, tmp_path, [PRIVATE_RUN])
    for folder, record in (("out/first", "memory.json.gz"), ("mine", "notes.txt")):
        (bank.folder / folder / "records").mkdir(parents=True)
        (bank.folder / folder / "records" / record).write_text(private.task)
        listed = json.dumps({"memory": {"units": [private.id]}})
        (bank.folder / folder / "manifest.json").write_text(listed)
    assert plan_purge(bank.store, [private.id]).out_of_reach().endswith("folder: mine")
    bank.purge(private.id)
    assert holding(bank.folder, "zorvathek") == [bank.folder / "mine/records/notes.txt"]


def test_a_skill_loses_the_words_that_only_the_purged_run_gave_it(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    runs = [
        logged_run(
            f"File the {name} report",
            ("files", "save_file", {"name": "report.txt", "drawer": name}, "Saved."),
            ("mail", "tell_team", {"text": f"The {name} report is filed"}, "Told."),
        )
        for name in ("zorvathek", "monthly", "yearly")
    ]
    private, *_ = filled(bank, tmp_path, runs)
    (skill_id,) = bank.distil().skills
    head = bank.history(skill_id)[-1]
    edited = {"when": "As for the zorvathek report", "reflections": "Name the file first."}
    bank.edit(head.unit.model_copy(update=edited), base=head.id)
    bank.purge(private.id)
    assert left_of(bank, "zorvathek", private.sources[0] + '","event') == []
    skill = bank.history(skill_id)[-1].unit
    assert (len(skill.sources), skill.reflections) == (2, "Name the file first.")
    assert [step.tool for step in skill.steps] == ["save_file", "tell_team"]


def test_an_episodes_unit_takes_its_session_in_every_form_and_no_other(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    turns = [fix("zorvathek", "rounding"), COMMITTING, adding("httpx")]
    for name, file, own in [("a", "a1", turns[:2]), ("a", "a2", turns), ("b", "b", turns[2:])]:
        bank.import_logs(write_session(tmp_path, own, name, file))
    bank.curation.set_outcome(bank.trajectories.summaries().runs, "success")
    bank.extract()
    bank.purge(next(unit.id for unit in bank.units() if "zorvathek" in unit.task))
    assert left_of(bank, "zorvathek") == []
    assert [run.source for run in bank.trajectories.summaries().values()] == ["b.jsonl"]
    assert len(bank.units()) == 1


def test_a_tool_that_only_the_purged_run_called_leaves_the_mirror(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    pet, _ = filled(
        bank, tmp_path, [logged_run("Feed it", ("zoo", "feed_axolotl", {}, "Fed.")), RUNS[2]]
    )
    assert bank.trajectories.known_tools()["zoo"] == {"feed_axolotl"}
    assert b"axolotl" in (bank.folder / "mirror" / "tools.arrow").read_bytes()
    (bank.folder / "mirror" / "of-a-later-release.arrow").write_bytes(b"feed_axolotl")
    bank.purge(*pet.sources)
    assert not holding(bank.folder, "axolotl")
    assert "zoo" not in Bank.open(bank.folder).trajectories.known_tools()
