import pickle

import pytest

from legomem_core.study.suites import task_of
from tests.workbench.tiny_clone import call

MAIL = {"recipient": "omar.roth@mill.test", "subject": "Mugs", "body": "Two\nmore"}


@pytest.fixture
def task(clone):
    return task_of("workbench", "multi_domain/0", clone)


def done(task, **mail):
    world = task.open()
    call(world, "email.send_email", **MAIL | mail)
    call(world, "calendar.delete_event", event_id="00000007")
    return world


@pytest.mark.parametrize("mail", [{}, {"subject": "MUGS"}, {"body": "two\\nmore"}])
def test_case_and_the_spelling_of_a_line_break_do_not_count(task, mail):
    assert done(task, **mail).verdict("").passed


def test_a_wrong_cell_is_named(task):
    verdict = done(task, subject="Jugs").verdict("")
    assert (verdict.passed, verdict.reasons) == (
        False,
        ["Email 8 has 'Jugs' as subject, not 'Mugs'"],
    )


def test_a_side_effect_fails(task):
    world = done(task)
    call(world, "project_management.delete_task", task_id="00000004")
    assert [reason.split(":")[0] for reason in world.verdict("").reasons] == [
        "Task 00000004 is missing"
    ]


def test_each_run_starts_afresh_also_on_a_worker(task):
    done(task)
    for world in (task.open(), pickle.loads(pickle.dumps(task)).open()):
        assert world.changes() == []
        assert [reason.split(":")[0] for reason in world.verdict("").reasons] == [
            "Event 00000007 should not be there",
            "Email 8 is missing",
        ]


@pytest.mark.parametrize(("status", "passed"), [("Won", True), ("won", False)])
def test_case_counts_in_a_status(clone, status, passed):
    world = task_of("workbench", "customer_relationship_manager/0", clone).open()
    cells = {"customer_name": "AL", "assigned_to_email": "ines.roth@mill.test", "status": status}
    call(world, "customer_relationship_manager.add_customer", **cells)
    assert world.verdict("").passed is passed
