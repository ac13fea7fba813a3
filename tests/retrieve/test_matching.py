"""What the default retriever takes for the same procedure. The requests are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import retrieval_quality as quality
from legomem_core import RetrievalOptions
from legomem_core.text.particulars import mask
from legomem_core.text.plain_verbs import gist
from tests.samples import stocked, unit


def tasks(bank, text, **options):
    hits = bank.retrieve(text, options=RetrievalOptions(**options)).orchestrator
    return [hit.task for hit in hits]


@pytest.mark.parametrize("retriever", ["default", "dense"])
def test_a_units_own_task_comes_first_with_a_cosine_of_one(bank, retriever):
    same_once_masked = [f"Email {name} the agenda" for name in ("Ines", "Kwame", "Zoltan")]
    stocked(bank, *(unit(f"u-{n}", task) for n, task in enumerate(same_once_masked)))
    for task in same_once_masked:
        options = RetrievalOptions(retriever=retriever)
        first, *others = bank.retrieve(task, options=options).orchestrator
        assert (first.task, first.score) == (task, 1.0)
        assert first.parts.cosine == pytest.approx(1, abs=1e-4)
        assert [0 < hit.score < 1 for hit in others] == [True, True]


def test_what_is_done_outweighs_who_and_when(bank):
    cancel = "Cancel my call with Zoltan on 3 March"
    notes = "Share my notes with Ines Okonkwo-Baptiste on 14 September 2031"
    stocked(bank, unit("u-1", cancel), unit("u-2", notes))
    asked = "Cancel with Ines Okonkwo-Baptiste on 14 September 2031"
    assert tasks(bank, asked)[0] == cancel
    assert tasks(bank, asked, retriever="dense")[0] == notes


@pytest.mark.parametrize(
    ("written", "embedded"),
    [
        ("Could you bin Zoltan's newest report?", "delete someone's last report"),
        ("Pay 41.50 to a@b.example on 2031-05-02", "Pay 1 to someone on a date"),
        ("Empty the trash and open final.docx", "Empty the trash and open final.docx"),
        ("Ich bin morgen nicht im Büro", "Ich bin morgen nicht im Büro"),
        ("42", "42"),
    ],
)
def test_what_is_embedded(written, embedded):
    assert gist(written) == embedded


@given(st.text())
def test_masking_leaves_something_of_any_text(text):
    assert bool(mask(text).strip()) == bool(text.strip())


def test_requests_in_other_languages_find_their_own(bank):
    asked_and_banked = {
        "Bitte storniere meinen Flug nach Wien": "Storniere meinen Flug nach Berlin",
        "Schicke die neue Rechnung an die Kundin": "Schicke die Rechnung an den Kunden",
        "来週の会議をキャンセルしてください": "明日の会議をキャンセルして",
        "この請求書を印刷してください": "請求書を印刷して",
        "Отмени завтрашнюю встречу": "Отмени встречу в пятницу",
        "Удали старое письмо от Анны": "Удали последнее письмо",
    }
    stocked(bank, *(unit(f"u-{n}", task) for n, task in enumerate(asked_and_banked.values())))
    assert {asked: tasks(bank, asked)[0] for asked in asked_and_banked} == asked_and_banked


def test_an_unrelated_request_is_given_nothing_and_told_why(bank, units):
    recall = bank.retrieve("Write a limerick about a heron")
    assert (recall.orchestrator, recall.agents, recall.prompt("orchestrator")) == ([], {}, "")
    assert "the floor" in recall.notes[0]
    assert len(tasks(bank, "Write a limerick about a heron", floor=0)) == 5


def test_near_copies_yield_a_place_to_another_procedure(bank):
    copies = [unit(f"u-{n}", f"Book a room for {n + 2} people") for n in range(6)]
    other = unit("u-other", "Book a room with a projector", resolution="declined")
    stocked(bank, *copies, other)
    assert other.task in tasks(bank, "Reserve a room")
    assert other.task not in tasks(bank, "Book a room for 20 people", diversity=0)
    assert other.task in tasks(bank, "Book a room for 20 people", diversity=1)


def test_refusals_come_with_a_close_task_that_was_done(bank):
    things = ("order", "hotel", "flight", "lease")
    refused = [unit(f"u-{n}", f"Cancel my {n}", resolution="declined") for n in things]
    stocked(bank, *refused, unit("u-far", "Tune the piano"))
    assert "Tune the piano" not in tasks(bank, "Cancel my flight", k=3, floor=0)
    done = "Cancel the flight that I booked last week, since I am ill and have insurance"
    stocked(bank, unit("u-done", done))
    given = tasks(bank, "Cancel my hotel or flight", k=3)
    assert (len(given), given[-1]) == (3, done)
    assert done not in tasks(bank, "Cancel my hotel or flight", k=3, diversity=0)


def test_workbench_requests_find_their_procedure(shared_data, tmp_path):
    procedures = quality.workbench(shared_data / "workbench")
    bank = quality.bank_of(tmp_path / "bank", [(p.requests[0], []) for p in procedures], None)
    asked = quality.other_requests(procedures)
    assert sum(tasks(bank, text)[:1] == [right] for text, right in asked) >= 0.93 * len(asked)
