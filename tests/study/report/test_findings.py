"""A study's results in sentences."""

from pathlib import Path

from legomem_core.study.experiment.catalogue import SHIPPED
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.experiment.study_manifest import Line
from legomem_core.study.report.findings import finding, headline, other_arms, reading, strength
from legomem_core.study.report.result_tables import arms_table, published_table
from legomem_core.study.report.results import Results
from tests.study.report.test_statistics import manifest

OUTCOMES = {"+": "success", "-": "failure", "!": "error"}


def results(runs, folder=Path("mine"), **study):
    """`runs` has, for each arm, a sign for each task."""
    lines = [
        Line(task=task, arm=arm, seed=0, outcome=OUTCOMES[sign])
        for arm, signs in runs.items()
        for task, sign in zip("ABCDEFG", signs, strict=False)
    ]
    tasks = sorted({line.task for line in lines})
    return Results(Folder(folder), manifest(tasks, **{"arms": list(runs)} | study), lines)


def test_a_loss_leads_and_no_arm_is_left_out():
    runs = {"none": "+++++++", "random": "+------", "synapse": "+++++++", "default": "+------"}
    (group,) = results(runs).groups
    lead = headline(group)
    assert finding(group, lead) == "Without memory 7 of 7 tasks passed; with it, 1."
    assert strength(lead) == "It fixed 0 and broke 6, which is unlikely to be chance (p = 0.031)."
    assert reading(lead) == "worse"
    assert other_arms(group) == "Other arms: Synapse 7 of 7; Random memory 1 of 7."


def test_one_arm_has_one_name_and_its_own_meaning():
    (group,) = results(
        {"vanilla": "+-", "few": "++"}, arms=["vanilla", {"name": "few", "options": {"k": 1}}]
    ).groups
    assert finding(group, headline(group)).startswith("With “Default (vanilla)” 1 of 2 tasks")
    assert arms_table(group).rows[1] == ["few", "The default memory, but with k = 1", "few"]
    assert results({"default": "+"}).groups[0].name("default") == group.name("vanilla")
    both = results({"default": "+", "vanilla": "+"}).groups[0]
    assert both.name("default") != both.name("vanilla")


def test_an_error_does_not_make_a_study_unfinished_and_a_shipped_one_is_not_to_be_resumed():
    (warning,) = results({"none": "+!", "default": "++"}).warnings()
    assert "1 run ended in an error" in warning and "Resuming" in warning
    cut, errors = results({"none": "+!", "default": "+"}, SHIPPED / "any").warnings()
    assert cut.startswith("Cut short: 3 of 4 runs") and "Resuming" not in errors


def test_the_papers_figures_stand_only_beside_a_study_like_its_own():
    assert published_table(results({"none": "+"})).rows
    assert published_table(results({"none": "+"}, agent="lone")).rows == []
