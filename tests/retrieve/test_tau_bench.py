"""Retrieval over the units of tau-bench's airline runs (Sierra, MIT)."""

import re

import pytest

from legomem_core import Bank
from legomem_core.retrieve.prompts.render import DETAILS, render_unit

CHANGE = "I need to change my flight to a later date"
CANCEL = "I want to cancel my reservation and get a refund"


@pytest.fixture(scope="module")
def airline(tau_bench, tmp_path_factory):
    bank = Bank.open(tmp_path_factory.mktemp("airline"))
    bank.import_logs(tau_bench)
    bank.extract()
    bank.approve(*(unit.id for unit in bank.units()))
    return bank


def test_a_request_to_change_a_flight_retrieves_flight_changes(airline):
    hits = airline.retrieve(CHANGE).orchestrator
    assert [bool(re.search("(chang|reschedul).*flight", hit.task)) for hit in hits] == [True] * 5


def test_a_request_to_cancel_shows_which_were_cancelled_and_which_declined(airline):
    recall = airline.retrieve(CANCEL)
    assert ["cancel" in hit.task.lower() for hit in recall.orchestrator] == [True] * 5
    for hit in recall.orchestrator:
        unit = airline.history(hit.id)[-1].unit
        tools = {step.tool for subtask in unit.subtasks for step in subtask.steps}
        assert (hit.resolution == "done") == ("cancel_reservation" in tools)
        assert (f"Outcome: {hit.resolution}" in hit.text) == (hit.resolution != "done")
    assert {"done", "declined"} <= {hit.resolution for hit in recall.orchestrator}


def test_the_variants_agree_on_tasks_and_differ_on_subtasks(airline):
    variants = ("vanilla", "dynamic", "query-rewrite")
    vanilla, dynamic, rewrite = (airline.retrieve(CANCEL, variant) for variant in variants)
    assert vanilla.orchestrator == dynamic.orchestrator == rewrite.orchestrator
    given = [recall.agents["assistant"] for recall in (vanilla, dynamic, rewrite)]
    assert len({tuple(hit.id for hit in hits) for hits in given}) == 3
    assert {hit.unit for hit in given[0]} <= {hit.id for hit in vanilla.orchestrator}
    assert all("cancel" in hit.description.lower() for hit in given[1])
    assert {hit.query for hit in given[2]} <= {step.subtask for step in rewrite.steps}


def test_a_rejected_refusal_leaves_its_parents_plan(airline):
    for unit in airline.units():
        refusals = [s for s in unit.subtasks if "decline" in s.description.lower()]
        subtasks = [s.model_copy(update={"rejected": s in refusals}) for s in unit.subtasks]
        if refusals:
            marked = unit.model_copy(update={"subtasks": subtasks})
            before, after = (render_unit(u, DETAILS[2], True) for u in (unit, marked))
            assert before.count("ecline") > after.count("ecline"), unit.id
