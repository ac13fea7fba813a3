"""Matching what a request asks to be done with what a unit does. The requests are model-written."""

import pytest

from legomem_core import Bank, RetrievalOptions
from legomem_core.records.recall import Parts
from legomem_core.records.unit import Step
from legomem_core.text.outline import outline_of, traits_in
from legomem_core.text.plain_verbs import gist
from legomem_core.ui.retrieval.hits import parts_text
from tests.samples import stocked, unit


@pytest.mark.parametrize(
    ("request_", "traits"),
    [
        ("Bin every draft from last week", ["remove", "every", "period"]),
        ("Delete the last draft", ["remove", "last"]),
        ("Is the pump hot? If so, stop it", ["condition"]),
        ("If it is hot, stop it. If it is cold, start it", ["condition", "alternative"]),
        ("Stop the pump when it goes above 90", ["threshold"]),
        ("Chart rainfall between 3 May and 9 May", ["date", "date again"]),
        ("Read the email", []),
    ],
)
def test_the_traits_of_a_request(request_, traits):
    assert traits_in(outline_of(gist(request_)).shown) == traits


def test_a_request_with_two_branches_finds_the_unit_with_two(bank):
    one = "If the tank level is low, open the inlet valve"
    two = "If the reservoir is low, start the pump, otherwise shut the valve"
    stocked(bank, unit("u-one", one), unit("u-two", two))
    first, second = bank.retrieve(
        "Tank running dry? Then open the inlet, or else close it"
    ).orchestrator
    assert (first.task, first.parts.outline) == (two, 1)
    assert second.parts.outline < 1
    assert second.parts.cosine > first.parts.cosine


def with_tool(tool, *, rejected=False):
    made = unit("u-1", "Send word that the parcel is no longer wanted")
    subtask = made.subtasks[0].model_copy(update={"steps": [Step(tool=tool)], "rejected": rejected})
    return made.model_copy(update={"subtasks": [subtask]})


def test_a_units_tools_answer_for_an_action_that_its_task_does_not_name(bank):
    def fit(searched):
        return searched.retrieve("Cancel the parcel").why_not("u-1").parts.outline

    fits = []
    for made in (
        with_tool("get_order"),
        with_tool("cancelOrder"),
        with_tool("cancel", rejected=True),
    ):
        stocked(bank, made)
        fits.append(fit(bank))
        assert fit(Bank.open(bank.folder)) == fits[-1]
    assert fits[0] == fits[2] < fits[1]


def test_the_outline_takes_no_related_unit_under_the_floor(bank):
    stocked(bank, unit("u-1", "Water the ferns"))
    asked = "If Ines and Kwame are away on 3 May, water all plants tomorrow, otherwise tell them"
    (hit,) = bank.retrieve(asked).orchestrator
    assert hit.parts.outline < 0.25


def test_a_long_story_is_not_judged_by_its_outline(bank):
    stocked(bank, unit("u-1", "Cancel my order"))
    story = "I bought a lamp on 3 May and if it had come by Friday all would be well. " * 4
    assert (
        bank.retrieve(story, options=RetrievalOptions(floor=0)).orchestrator[0].parts.outline == 1
    )


def test_a_unit_with_another_outline_is_no_near_copy(bank):
    one = "Move the open ticket of the night shift to the day shift"
    every = "Move all the open tickets of the night shift to the day shift"
    stocked(bank, unit("u-one", one), unit("u-every", every), unit("u-far", "Tune the piano"))
    options = RetrievalOptions(k=2, floor=0, diversity=1)
    assert [hit.task for hit in bank.retrieve(one, options=options).orchestrator] == [one, every]


def test_the_page_shows_the_outline_among_the_parts_of_a_skills_score():
    parts = Parts(cosine=0.9, meaning=0.7, words=0.2, outline=0.8, found_by="Book a room")
    assert parts_text(parts).startswith("meaning 0.70 · words 0.20 · kind of task 0.80")
