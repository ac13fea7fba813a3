import json

import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.bank.curation.suggestions import accepted
from legomem_core.bank.intake.importing import import_paths
from legomem_core.bank.review.inspection import Inspection
from legomem_core.bank.upkeep.doctor import examine_folder
from legomem_core.cli.main import main
from legomem_core.ingest.read import read_one_run
from tests.coding_sessions import COMMITTING, WEEK, adding, fix, session_lines, write_session
from tests.samples import logged_run, write_log

TURNS = [fix("cart", "total"), adding("httpx"), COMMITTING]
TASKS = [request for request, _, _ in TURNS]


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


def statuses(bank):
    return sorted((unit.task, unit.status) for unit in bank.units())


def outcomes(bank):
    return [run.outcome for run in bank.trajectories.summaries().runs.values()]


def test_a_folder_of_sessions_leads_to_suggestions_and_then_to_skills(tmp_path):
    def legomem(*words):
        done = CliRunner().invoke(main, ["--bank", str(tmp_path / "bank"), *map(str, words)])
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in words else done.stdout

    for name, turns in WEEK.items():
        write_session(tmp_path / "logs", turns, name)
    assert "Cut 3 long sessions into 11 episodes" in legomem("import", tmp_path / "logs")
    listed = legomem("outcomes", "--json")
    assert [run["suggested"] for run in listed].count("failure") == 2
    assert "Extracted 0 units" in legomem("extract")
    assert "Set 1 outcome: 1 passed" in legomem("outcomes", "--accept", listed[0]["id"])
    assert "Set 10 outcomes: 8 passed, 2 failed" in legomem("outcomes", "--accept-all")
    legomem("distil")
    units = legomem("units", "--json")
    skills = [unit for unit in units if unit["id"].startswith("skill-")]
    assert sorted(len(skill["episodes"]) for skill in skills) == [2, 2, 2, 3]
    assert len({source for unit in units for source in unit["sources"]}) == 3
    assert legomem("stats", "--json")["trajectories"] == {"success": 2, "failure": 0, "unknown": 1}
    assert legomem("stats", "--json")["tool_calls"] == 29
    assert [flag for flag in legomem("check", "--json") if flag["severity"] == "high"] == []


def test_a_files_outcome_holds_for_the_episodes_and_an_export_keeps_their_own(bank, tmp_path):
    (table := tmp_path / "outcomes.csv").write_text("session_id,outcome\nmonday,passed")
    bank.import_logs(write_session(tmp_path, TURNS))
    first, second, _ = bank.trajectories.summaries().runs
    bank.curation.undo_judgement(bank.curation.judge(accepted(bank.suggestions.waiting())))
    bank.curation.set_outcome([second], "failure")
    assert bank.import_logs(outcomes=table).judged == 1
    assert outcomes(bank) == ["success", "failure", "success"]
    assert len(bank.extract().units) == 2 and bank.suggestions.waiting() == {}
    inspection = Inspection(bank)
    inspection.entries()
    bank.curation.set_outcome([first], "failure")
    assert sum("source-outcome" in e.kinds for e in inspection.entries().values()) == 1

    bank.export(tmp_path / "all.jsonl")
    (other := Bank.open(tmp_path / "other")).import_logs(tmp_path / "all.jsonl")
    assert outcomes(other) == outcomes(bank) and other.stats() == bank.stats()
    assert not [found for found in examine_folder(other.folder) if "source" in found.what]


def test_a_log_that_grew_supersedes_its_earlier_forms_and_a_curators_work_stays(bank, tmp_path):
    unfinished = (TASKS[1], TURNS[1][1][:1], "Installing.")
    forms = [TURNS[:1], [TURNS[0], unfinished], TURNS]
    logs = [write_session(tmp_path, turns, file=f"form-{n}") for n, turns in enumerate(forms)]
    for number, log in enumerate(logs):
        assert bank.import_logs(log).superseded == bool(number)
        bank.curation.set_outcome([bank.trajectories.summaries().current()[0].id], "success")
        made = bank.extract().units
        if not number:
            bank.approve(*made)
    assert statuses(bank) == [
        (TASKS[1], "deleted"),
        (TASKS[1], "pending"),
        (TASKS[2], "pending"),
        (TASKS[0], "approved"),
    ]
    assert sum(bank.stats()["trajectories"].values()) == 1 and bank.stats()["tool_calls"] == 8
    ids = [read_one_run("log", log.read_bytes()).trajectory.id for log in logs]
    assert list(bank.trajectories.summaries()) == ids
    assert bank.trajectories.summaries().family(f"{ids[2]}.3") > set(ids)

    (backwards := Bank.open(tmp_path / "backwards")).import_logs(*logs[::-1])
    assert [run.id for run in backwards.trajectories.summaries().current()] == ids[-1:]
    assert len(backwards.trajectories.summaries().runs) == 3


def test_a_purged_session_stays_out_when_its_log_has_grown(bank, tmp_path):
    bank.import_logs(write_session(tmp_path, TURNS[:2]))
    bank.purge(*bank.trajectories.summaries())
    report = bank.import_logs(write_session(tmp_path, TURNS), write_session(tmp_path, TURNS, "new"))
    assert (report.purged, report.added) == (1, 1)


def test_a_session_in_which_the_user_went_back_supersedes_what_was_undone(bank, tmp_path):
    before = session_lines(TURNS[:2])
    asked = next(line for line in before if line["message"]["content"] == TASKS[1])
    branch = [line | {"sessionId": "monday"} for line in session_lines(TURNS[2:], "again")]
    branch[0]["parentUuid"] = asked["parentUuid"]
    for lines in (before, before + branch):
        bank.import_logs(write_log(tmp_path / "monday.jsonl", lines))
    assert [run.task for run in bank.trajectories.summaries().runs.values()] == TASKS[::2]
    assert bank.stats()["tool_calls"] == 8


def test_the_notes_of_an_import_do_not_grow_with_its_runs(tmp_path):
    runs = [logged_run(f"Chore {number}", success=None) for number in range(1100)]
    report = import_paths(None, [write_log(tmp_path / "runs.jsonl", runs)])
    assert (report.outcomes["unknown"], len(report.problems)) == (1100, 1000)


def test_a_trial_that_stopped_early_is_no_earlier_form(bank, tmp_path):
    long = logged_run("Order paper", ("shop", "find", {}, "A4"), ("shop", "order", {}, "Ordered"))
    short = long | {"messages": long["messages"][:3], "success": False}
    same_thread = logged_run("Order paper", ("shop", "browse", {}, "A3")) | {"thread_id": 1}
    bank.import_logs(write_log(tmp_path / "a.jsonl", [short, long | {"thread_id": 1}, same_thread]))
    assert sum(bank.stats()["trajectories"].values()) == 3


def stored_poorly(bank, log):
    """As a reader that missed the first call, and cut nothing, would have stored it."""
    arrival = read_one_run(log.name, log.read_bytes())
    first, _, _, *rest = arrival.trajectory.events
    rest = [e if e.call is None else e.model_copy(update={"call": e.call - 2}) for e in rest]
    poor = {"events": [first, *rest], "session": "", "ids": {}, "account": None}
    run = arrival.trajectory.model_copy(update=poor)
    bank.store.trajectories.add([arrival.model_copy(update={"trajectory": run})])
    bank.curation.set_outcome([run.id], "success")
    return bank.extract().units[0]


def test_a_better_reading_is_offered_and_taking_it_loses_nothing(bank, tmp_path):
    sessions = {"edited": TURNS[:1], "untouched": [fix("mail", "quota")], "long": TURNS[1:]}
    logs = [write_session(tmp_path, turns, name) for name, turns in sessions.items()]
    edited, untouched, long = (stored_poorly(bank, log) for log in logs)
    head = bank.history(edited)[-1]
    bank.edit(head.unit.model_copy(update={"task": "My words"}), base=head.id)
    bank.approve(edited)
    ids, before = list(bank.trajectories.summaries()), bank.stats()

    offer = bank.import_logs(*logs)
    assert (offer.better_readings, offer.reread, bank.stats()) == (3, 0, before)
    assert any("4 calls, not 3" in problem.message for problem in offer.problems)
    assert bank.import_logs(*logs, reread=True).reread == 3
    assert list(bank.trajectories.summaries()) == ids
    assert bank.stats()["tool_calls"] == before["tool_calls"] + 3

    units = {unit.id: unit for unit in bank.units()}
    assert (units[edited].task, units[edited].status) == ("My words", "approved")
    events = bank.trajectories.get(ids[0]).events
    calls = [step for step in units[edited].steps if step.tool]
    assert [events[step.origins[0].event].tool for step in calls] == ["Read", "Edit", "Bash"]
    assert bank.proposals.waiting() == [edited]
    assert (units[untouched].steps[0].tool, units[long].status) == ("Grep", "deleted")
    assert len(bank.extract().units) == 2
    assert bank.tools.notes()[ids[0]].calls[0].action == "Grep"
    assert bank.import_logs(*logs).better_readings == 0


def test_reading_again_joins_the_forms_that_an_earlier_release_kept_apart(bank, tmp_path):
    logs = [write_session(tmp_path, TURNS[:n], file=f"form-{n}") for n in (1, 3)]
    for log in logs:
        stored_poorly(bank, log)
    assert bank.import_logs(*logs, reread=True).superseded == 1
    assert len(bank.extract().units) == 2
    assert sorted(unit.task for unit in bank.units("pending")) == sorted(TASKS)


def test_the_public_log_that_grew_gives_one_unit(bank, shared_data):
    for log in sorted((shared_data / "cases" / "logs").glob("cc-grow-*")):
        bank.import_logs(log)
        bank.curation.set_outcome(bank.trajectories.summaries(), "success")
        bank.extract()
    (unit,) = bank.units("pending")
    assert [step.tool for step in unit.steps if step.tool] == ["Read", "Write", "Bash"]


def test_reading_again_keeps_episodes_ids_and_never_brings_purged_text_back(bank, tmp_path):
    log = write_session(tmp_path, TURNS)
    bank.import_logs(log)
    (run,) = bank.trajectories.get_many(bank.trajectories.summaries())
    first, second, third = run.episodes
    two = [first.model_copy(update={"end": second.end}), third.model_copy(update={"number": 2})]
    bank.store.trajectories.replace([run.model_copy(update={"episodes": two})])
    bank.curation.set_outcome([f"{run.id}.2"], "failure")
    bank.import_logs(log, reread=True)
    assert outcomes(bank) == ["unknown", "unknown", "failure"]

    events = [*run.events[:-1], run.events[-1].model_copy(update={"text": "[purged]"})]
    bank.store.trajectories.destroy([], rewritten=[run.model_copy(update={"events": events})])
    assert bank.import_logs(log, reread=True).better_readings == 0
