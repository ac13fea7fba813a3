import csv
import io
import json
import shutil
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import demo_units, load_demo
from legomem_core.bank.upkeep.study_records import studies_holding
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import Run
from legomem_core.study.experiment.catalogue import conductor_for, ready_files
from legomem_core.study.experiment.conductor import Conductor, Controls
from legomem_core.study.experiment.cost import cost_of
from legomem_core.study.experiment.frozen_memory import from_bank, from_runs
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.experiment.study_file import MemoryPlan, Study, parse_study, read_study
from legomem_core.study.experiment.task_split import LeakError, select
from legomem_core.study.report import result_export
from legomem_core.study.report.results import Results
from tests.chat_server import SILENCE, Failure
from tests.help_desk import help_desk
from tests.study import shop
from tests.study.shop import conducted, legomem

OWN_RUNS = '[memory]\nsource = "own-runs"\n'


def outcomes(results, arm):
    return {line.task: line.outcome == "success" for line in results.lines if line.arm == arm}


def test_the_command_trains_tests_and_reports_seen_and_unseen_apart(server, tmp_path):
    bank, out = Bank.open(tmp_path / "bank"), tmp_path / "out"
    done = legomem(bank, "study", shop.study_file(tmp_path, OWN_RUNS), "--out", out)
    assert done.exit_code == 0, done.output
    assert done.stderr.startswith("10 runs to do")
    assert "2 successes among the team's own 2 runs" in done.stdout
    lines = [json.loads(line) for line in (out / "runs.jsonl").read_text().splitlines()]
    failed = {(ln["task"], ln["arm"], ln["seed"]) for ln in lines if ln["outcome"] == "failure"}
    assert (len(lines), failed) == (8, {("dill", "none", 0), ("sage", "none", 0)})
    seen, unseen = Results.of(Folder(out)).groups
    assert [line.task for line in unseen.lines] == ["brie"] * 2
    assert (seen.rate("none").value, seen.rate("none", level=2).value) == (1 / 3, 0)
    assert sorted(new.task for _, new in seen.contrasts[0].fixed) == ["dill", "sage"]
    assert bank.units() == []
    rows = json.loads(legomem(bank, "study", "report", out, "--json").stdout)
    assert [row["value"] for row in rows if row["measure"] == "difference"] == [2 / 3, 0]


def test_arms_differ_in_the_memory_block_alone(server, shop_bank, tmp_path):
    results = conducted(shop_bank, shop.study_file(tmp_path))
    plain, reminded = map(results.folder.run, results.groups[0].contrasts[0].fixed[0])
    blocks = [event.text for event in reminded.events if event.kind == "memory"]
    for bare, full in zip(plain.prompts(), reminded.prompts(), strict=True):
        assert full[0] == bare[0]
        assert full[1].content in [f"{block}\n\n{bare[1].content}" for block in blocks]


def test_a_stopped_study_resumes_and_no_request_is_sent_twice(server, shop_bank, tmp_path):
    file = shop.study_file(tmp_path, 'arms = ["none", "default", "vanilla"]')
    stop = threading.Event()

    def stopping(body):
        if len(server.requests) == 6:
            stop.set()
        return shop.player(body)

    server.reply_to = stopping
    begun = conducted(shop_bank, file, stop=stop, workers=1)
    assert 0 < begun.left < 12 and "Unfinished" in begun.warnings()[0]
    with (begun.folder.path / "runs.jsonl").open("a") as torn:
        torn.write('{"task": "di')
    shop_bank.reject("u-spice")
    results = conducted(shop_bank, file, workers=1)
    assert (results.left, len(results.lines)) == (0, 12)
    assert all(outcomes(results, "vanilla").values())
    sent = [json.dumps(request.body["messages"]) for request in server.requests]
    assert len(sent) == len(set(sent))


def test_rows_without_their_records_go_on_only_with_the_same_memory(server, shop_bank, tmp_path):
    file, out = shop.study_file(tmp_path), tmp_path / "out"
    conducted(shop_bank, file, out, arms=["none"])
    shutil.rmtree(out / "records")
    other = Bank.open(tmp_path / "other")
    other.curation.save([shop.taught("u-spice", "Order the spice cumin", item="cumin")], "write")
    with pytest.raises(LegomemError, match="lacks its record"):
        conducted(other, file, out)
    results = conducted(shop_bank, file, out)
    assert results.left == 0 and results.folder.has_memory


def test_runs_go_in_parallel(server, shop_bank, tmp_path):
    together = threading.Barrier(4)

    def meeting(body):
        if len(server.requests) <= 4:
            together.wait(timeout=60)
        return shop.player(body)

    server.reply_to = meeting
    assert conducted(shop_bank, shop.study_file(tmp_path)).left == 0
    assert not together.broken


def test_a_manifest_reruns_on_its_own_memory_in_any_bank(server, shop_bank, tmp_path):
    first = conducted(shop_bank, shop.study_file(tmp_path))
    empty = Bank.open(tmp_path / "empty")
    again = conducted(empty, first.folder.path / "manifest.json", tmp_path / "again")
    assert again.manifest.memory == first.manifest.memory
    assert outcomes(again, "default") == outcomes(first, "default") != outcomes(first, "none")


def test_a_study_is_not_resumed_with_other_settings_or_models(
    server, shop_bank, tmp_path, monkeypatch
):
    conducted(shop_bank, shop.study_file(tmp_path), arms=["none"])
    with pytest.raises(LegomemError, match="other settings"):
        conducted(shop_bank, shop.study_file(tmp_path, "k = 1"))
    monkeypatch.setenv("LEGOMEM_CHAT_MODEL", "another")
    with pytest.raises(LegomemError, match="other models"):
        conducted(shop_bank, shop.study_file(tmp_path))


@pytest.mark.parametrize("fault", [Failure(429), Failure(500), "", "Sure! Let me think.", SILENCE])
def test_a_failing_server_makes_errors_that_are_counted_apart_and_retried(
    server, shop_bank, tmp_path, fault, monkeypatch
):
    if fault is SILENCE:
        monkeypatch.setitem(OpenAIChat.__init__.__kwdefaults__, "timeout", 0.4)
    server.reply_to = lambda body: fault if "pear" in str(body) else shop.player(body)
    file = shop.study_file(tmp_path, 'arms = ["none"]')
    assert legomem(shop_bank, "study", file).exit_code == 1
    (group,) = Results.of(Folder(shop_bank.folder / "studies" / "shop")).groups
    assert (group.errors("none"), group.rate("none").n) == (1, 3)
    assert sum("pear" in str(request.body) for request in server.requests) == 3
    server.reply_to = shop.player
    results = conducted(shop_bank, file)
    assert (len(results.lines), outcomes(results, "none")["pear"]) == (4, True)


def test_a_dead_server_pauses_the_study(server, shop_bank, tmp_path):
    server.reply_to = lambda body: Failure(401)
    with pytest.raises(LegomemError, match=r"paused after 8 errors.*401"):
        conducted(shop_bank, shop.study_file(tmp_path, "seeds = [1, 2, 3]"), workers=1)
    assert len(server.requests) == 8


def test_a_stream_learns_from_its_own_successes(server, tmp_path):
    study = Study.model_validate(
        {
            "tasks": {"suite": shop.PATH, "ids": ["dill", "mace", "sage"]},
            "memory": {"stream": True},
            "options": {"retriever": "words"},
        }
    )
    conductor = Conductor(Bank.open(tmp_path / "bank"), study, Folder(tmp_path / "out"))
    conductor.run(Controls())
    (group,) = Results.of(conductor.folder).groups
    assert (group.curve("none"), group.curve("default")) == ([0, 1 / 2, 1 / 3], [0, 1 / 2, 2 / 3])


def test_a_purge_takes_a_studys_prompts_and_leaves_its_figures(server, shop_bank, tmp_path):
    folder = conducted(shop_bank, shop.study_file(tmp_path)).folder
    manifest = folder.path / "manifest.json"
    whole = manifest.read_bytes()
    assert studies_holding(shop_bank.store, {"u-other"}) == []
    manifest.write_bytes(whole[:50])
    assert studies_holding(shop_bank.store, {"u-other"}) == [folder.path.name]
    manifest.write_bytes(whole)
    shop_bank.purge("u-spice")
    assert sorted(path.name for path in folder.path.iterdir()) == ["manifest.json", "runs.jsonl"]
    assert not any("cumin" in path.read_text() for path in folder.path.iterdir())
    assert Results.of(folder).left == 0


def test_an_arm_with_rules_is_given_them_and_none_of_the_memory(server, shop_bank, tmp_path):
    arms = 'arms = ["none", { name = "facts", rules = ["Spices are ordered fresh."] }]'
    results = conducted(shop_bank, shop.study_file(tmp_path, arms))
    assert all(outcomes(results, "facts").values()) and not outcomes(results, "none")["dill"]
    given = {unit for line in results.lines for unit in line.units}
    assert [unit.partition("-")[0] for unit in given] == ["rule"]


def test_own_runs_become_skills_and_their_failures_pitfalls(tmp_path):
    bank = help_desk(tmp_path)
    summaries = bank.store.trajectories.summaries()
    runs = [
        Run(
            id=run.id,
            task=run.task,
            task_id=run.id,
            model="m",
            agent_model="m",
            events=run.events,
            ending="answered",
            verdict=Verdict(passed=summaries[run.id].outcome == "success"),
        )
        for run in bank.trajectories.get_many(summaries)
    ]
    memory = from_runs(runs, MemoryPlan(source="own-runs"), None, "none")
    report = bank.distil()
    made = {revision.unit_id for revision in memory.revisions if revision.kind != "run"}
    assert made == {*report.skills, *report.pitfalls} and len(report.pitfalls) == 2


def test_a_leak_is_refused_before_any_request(server, shop_bank, tmp_path):
    shop_bank.curation.save([shop.taught("u-leak", "order the  fruit pear", item="pear")], "write")
    with pytest.raises(LeakError, match="pear"):
        conducted(shop_bank, shop.study_file(tmp_path))
    trained_on = Study(tasks={"suite": shop.PATH, "split": "train"}, memory={"source": "own-runs"})
    with pytest.raises(LeakError, match="plum, mace"):
        select(trained_on, None)
    demo = Bank.open(tmp_path / "demo")
    load_demo(demo.store)
    with pytest.raises(LeakError, match=r"\(update-stock/1\)"):
        select(Study(tasks={"ids": ["update-stock/1", "update-stock/101"]}), from_bank(demo, ""))
    assert server.requests == [] and not (shop_bank.folder / "studies").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[limits]\nseconds = 60", "not by the clock"),
        ("[limits]\nstep = 6", "no limit 'step'"),
        ('[memory]\nsource = "references"\nseeds = [200]', "training seeds"),
        ("[options]\ninclude_pending = true", "Pending units"),
        ("[options]\nkay = 3", "kay"),
        ('arms = ["none", "vanila"]', "no arm 'vanila'"),
        ('arms = [{ name = "none", options = { k = 1 } }]', "ready arm"),
        ('arms = [{ name = "a", limits = { steps = 99 } }]', "limits: No such setting"),
        ('arms = ["none", "none"]', "same name"),
        ("arms = [", "TOML"),
        ("", "empty"),
    ],
)
def test_an_unfair_or_broken_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(LegomemError, match=cause):
        parse_study(text.encode(), "the file")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_the_same_study(encoding):
    file = ready_files()["paper"]
    saved = f"# Étude de Genève\n{file.read_text()}".replace("\n", "\r\n").encode(encoding)
    assert parse_study(saved, "paper") == read_study(file)


KEYS = st.sampled_from([*Study.model_fields, "name", "suite", "source", "k", "steps", "agents"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.just("none"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.binary(max_size=30) | st.dictionaries(KEYS, VALUES).map(lambda d: json.dumps(d).encode()))
def test_any_file_is_a_study_that_survives_its_manifest_or_is_refused(content):
    try:
        study = parse_study(content, "the file")
    except LegomemError as error:
        assert str(error).startswith("the file")
    else:
        assert Study.model_validate_json(study.to_json()) == study


def test_the_ready_studies_load_and_the_offices_have_the_stated_tasks():
    studies = {name: read_study(file) for name, file in ready_files().items()}
    seen, unseen = (select(studies[name], None) for name in ("seen", "unseen"))
    assert [[task.level for task in each.tested].count(2) for each in (seen, unseen)] == [8, 4]
    assert (len(seen.tested), len(unseen.tested)) == (24, 12)
    assert not {task.family for task in unseen.tested} & {task.family for task in unseen.training}
    assert {task.split for task in seen.tested + unseen.tested} == {"test"}


def test_references_give_the_demos_own_units_and_are_named_as_scripted(server, tmp_path):
    study = Study(
        tasks={"ids": ["invoice-total/100"], "levels": [1]},
        memory={"source": "references", "seeds": [0]},
        arms=["none"],
    )
    server.reply_to = lambda body: Failure(400)
    conductor = Conductor(Bank.open(tmp_path / "bank"), study, Folder(tmp_path / "out"))
    conductor.run(Controls())
    shipped = {unit.id: unit.content_digest() for unit in demo_units()}
    made = {r.unit_id: r.unit.content_digest() for r in conductor.folder.memory().revisions}
    assert len(made) == 8 and made.items() <= shipped.items()
    assert "not the model's own runs" in " ".join(Results.of(conductor.folder).facts())


def test_the_cost_is_priced_before_anything_runs(shop_bank, tmp_path):
    model = '{ model = "m", url = "http://127.0.0.1:9/v1", price = [100, 1000] }'
    file = shop.study_file(tmp_path, f"[teams.one]\norchestrator = {model}\nagents = {model}")
    conductor = conductor_for(shop_bank, str(file), None, None)
    assert "8 runs to do: about 0.07 million tokens, $10.00" in cost_of(conductor, Controls())
    assert not conductor.folder.path.exists()


def test_an_arms_name_stays_text_in_every_export(server, shop_bank, tmp_path):
    name = "=1|a_b & $5"
    file = shop.study_file(tmp_path, f'arms = ["none", {{ name = "{name}" }}]')
    results = conducted(shop_bank, file)
    rows = list(csv.DictReader(io.StringIO(result_export.as_csv(results).decode("utf-8-sig"))))
    assert (rows[-1]["arm"], rows[-1]["value"], rows[-1]["p"]) == (f"'{name}", "0.5", "0.5")
    assert r"| =1\|a\_b & \$5 | No memory | 4 | 2 |" in result_export.as_markdown(results).decode()
    assert r"=1|a\_b \& \$5 & No memory & 4 &" in result_export.as_latex(results).decode()
