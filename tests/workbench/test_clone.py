import pytest

from legomem_core.records.errors import LegomemError
from legomem_core.study.suites import listed_tasks, passes_untouched
from tests.workbench.tiny_clone import write_tasks


def test_each_template_is_split_by_itself(clone, monkeypatch):
    monkeypatch.setenv("LEGOMEM_WORKBENCH", str(clone))
    tasks = listed_tasks("workbench")
    waits = [task for task in tasks if task.family == "calendar-1"]
    assert [task.id for task in waits] == [f"calendar/{n}" for n in range(1, 20, 2)]
    assert [task.split for task in waits] == 5 * ["train"] + 2 * ["development"] + 3 * ["test"]
    assert list(filter(passes_untouched, tasks)) == waits
    assert [task.id for task in tasks if task.level == 2] == ["multi_domain/0"]


def test_without_a_clone_it_says_how_to_get_one(tmp_path):
    with pytest.raises(LegomemError, match=r"42f1b6d.*--workbench or LEGOMEM_WORKBENCH"):
        listed_tasks("workbench")
    with pytest.raises(LegomemError, match=r"has no tasks of WorkBench.*42f1b6d"):
        listed_tasks("workbench", tmp_path / "nowhere")


VISITS = b"date_of_visit,visitor_id,session_duration_seconds,traffic_source,user_engaged\n"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (None, "cannot be read"),
        (b"", "has no column visitor_id"),
        (b"\xff\xfe", "is no CSV file in UTF-8"),
        (VISITS + b'"open', "is no CSV file"),
        (VISITS + b"a,b\n", "Row 1 .* It has 2 cells, not 5"),
        (VISITS + b"a,b,long,d,e\n", "Row 1 .* is no number"),
    ],
)
def test_a_bad_table_is_named(clone, content, problem):
    file = clone / "data/processed/analytics_data.csv"
    file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(LegomemError, match=problem) as refusal:
        listed_tasks("workbench", clone)
    assert file.name in str(refusal.value)


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ("[", "cannot be parsed"),
        ("[" * 500 + "]" * 500, "cannot be parsed"),
        ("7", "no list of calls"),
        ("[open('ran', 'w')]", "code where a value should be"),
        (["open('ran', 'w')"], "no call of a tool"),
        (["email.delete_email.func(email_id=open('ran', 'w'))"], "code where a value should be"),
        (["email.burn.func()"], "no tool email.burn"),
        (["email.delete_email.func(id='1')"], "no argument id"),
    ],
    ids=range(8),
)
def test_a_bad_answer_is_refused_and_never_run(clone, monkeypatch, answer, problem):
    monkeypatch.chdir(clone)
    write_tasks(clone, "email", [("Wait", [], "Wait"), ("Do it", answer, "Do")])
    with pytest.raises(LegomemError, match=f"Row 2 of .*email_queries.*{problem}"):
        listed_tasks("workbench", clone)
    assert not (clone / "ran").exists()
