"""A study's file, manifest and runs are read, or refused with the cause."""

import json
from fractions import Fraction

import pytest

from legomem_core.records.errors import LegomemError
from legomem_core.records.runs import statistics
from legomem_core.study.experiment.catalogue import conductor_for
from legomem_core.study.experiment.conductor import Conductor
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.experiment.study_file import Study, parse_study
from legomem_core.study.report import result_export
from legomem_core.study.report.results import Results
from tests.study import shop
from tests.study.shop import conducted, legomem

SERVED = "[teams.one]\nagents = {{ model = 'm', {} }}"
RUN = {"task": "pear", "arm": "none", "seed": 0, "outcome": "success"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SERVED.format("price = [nan, 1]"), "agents.*price.0"),
        (SERVED.format("price = [1, -1]"), "agents.*price.1"),
        (SERVED.format("price = [1e308, 1]"), "agents.*price.0"),
        (SERVED.format("uri = 'x'"), "agents.*uri: No such setting"),
        (SERVED.format("url = 'localhost:11434'"), "agents.*url: That is not an http"),
        ("[teams.one]\nagents = 'gpt-4o'", "agents.*a table with `model`"),
        ("[limits]\ncalls_per_subtask = 0", "calls_per_subtask is at least 1"),
        ("[limits]\nsteps = -1", "steps is at least 1"),
        ("[options]\nfloor = nan", "floor"),
        ("[options]\nk = " + "9" * 5000, "cannot be read"),
        (f"seeds = {list(range(101))}", "at most 100"),
        ("arms = [" + "'none'," * 101 + "]", "at most 100"),
        ("[tasks]\nids = [" + "'a'," * 10_001 + "]", "at most 10000"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ('{"a": ' * 100_000, "nested too deeply"),
        ("a" + '."b c"' * 200_000 + " = 1", "nested too deeply"),
        ("title =\u00a0'x'", "column 8.*NO-BREAK SPACE"),
        ("\rtitle = \u201cx\u201d", "line 2.*LEFT DOUBLE QUOTATION MARK"),
        ("```toml\ntitle = 'x'\n```", "a code fence"),
        ('{"teams": {"\\ud800": {}}}', "not Unicode"),
        ('{"options": {"scope": "\\ud800"}}', "not Unicode"),
    ],
    ids=lambda value: value[-24:],
)
def test_an_odd_study_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(LegomemError, match=cause):
        parse_study(text.encode(), "the file")


def test_a_study_of_millions_of_runs_is_refused_before_they_are_listed(server, shop_bank, tmp_path):
    study = Study(
        tasks={"suite": shop.PATH},
        arms=[{"name": f"arm {n}"} for n in range(100)],
        seeds=range(100),
        teams={f"team {n}": {} for n in range(100)},
    )
    with pytest.raises(LegomemError, match=r"4,000,000 runs.*100,000"):
        Conductor(shop_bank, study, Folder(tmp_path / "out"))


def test_huge_options_mean_all_there_is(server, shop_bank, tmp_path):
    huge = "\n".join(f"{name} = {10**30}" for name in ("k", "agent_k", "budget", "links", "seed"))
    results = conducted(shop_bank, shop.study_file(tmp_path, huge))
    assert results.groups[0].rate("default").value == 1


@pytest.mark.parametrize("name", ["x" * 5000, "a\0b"], ids=len)
def test_a_name_that_is_no_path_is_not_found(shop_bank, name):
    with pytest.raises(LegomemError, match="There are no results"):
        conductor_for(shop_bank, name, None, None)


@pytest.fixture
def folder(server, shop_bank, tmp_path):
    conductor = conductor_for(shop_bank, str(shop.study_file(tmp_path)), None, None)
    conductor.begin()
    return conductor.folder


def write_runs(folder, *changes):
    lines = (json.dumps(RUN | change) + "\n" for change in changes)
    (folder.path / "runs.jsonl").write_text("".join(lines), encoding="utf-8-sig", newline="\r\n")


def test_an_odd_line_is_refused_by_its_number(folder):
    odd = [("steps", 10**400), ("prompt_tokens", -1), ("run", "a\0"), ("run", "r" * 300)]
    odd += [("seconds", float("nan")), ("seconds", 1e308), ("task", "\ud800"), ("given", [[[]]])]
    for name, value in odd:
        write_runs(folder, {}, {name: value})
        with pytest.raises(LegomemError, match=r"runs\.jsonl, line 2: "):
            Results.of(folder)
    (folder.path / "runs.jsonl").unlink()
    (folder.path / "runs.jsonl").mkdir()
    with pytest.raises(LegomemError, match=r"runs\.jsonl cannot be read"):
        Results.of(folder)


def test_lines_that_the_study_did_not_plan_count_nowhere_and_are_told_of(folder):
    write_runs(folder, {}, {"seed": 7}, {"arm": "other"}, {"team": "other"}, {"task": "other"})
    results = Results.of(folder)
    assert (len(results.lines), results.left) == (1, 7)
    assert b"4 lines" in result_export.as_text(results)


def test_an_odd_manifest_is_refused_and_hides_no_other_study(folder, shop_bank):
    file = folder.path / "manifest.json"
    whole = json.loads(file.read_bytes())
    file.write_text(json.dumps(whole), encoding="utf-8-sig")
    assert folder.manifest().planned == 8
    for change, cause in [
        ({"format": 2}, "a later release"),
        ({"tasks": {}}, "tasks"),
        ({"models": {}}, "teams"),
        ({"study": json.loads("[" * 300 + "]" * 300)}, "recursion"),
    ]:
        file.write_text(json.dumps(whole | change))
        with pytest.raises(LegomemError, match=cause):
            folder.manifest()
    listed = legomem(shop_bank, "study", "list")
    assert (listed.exit_code, "manifest.json" in listed.stderr) == (1, True)
    assert "shipped/seen" in listed.stdout


def test_p_is_sampled_where_uneven_seeds_make_counting_endless(monkeypatch):
    uneven = [Fraction(1, seeds) for seeds in range(41, 101)]
    assert statistics.sign_flip_test(uneven) < 0.001
    assert statistics.sign_flip_test([*uneven, *(-share for share in uneven)]) == 1
    few = [*uneven[:9], *(-share for share in uneven[9:12]), *[Fraction(1, 50)] * 2]
    exact = statistics.sign_flip_test(few)
    monkeypatch.setattr(statistics, "_MOST_SUMS", 0)
    assert statistics.sign_flip_test(few) == pytest.approx(exact, abs=0.002)
