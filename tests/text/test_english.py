"""Words, names and dates. The texts are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.text.dates import dates_in
from legomem_core.text.dictionary import is_word
from legomem_core.text.names import mask_names, names_in
from legomem_core.text.sentences import stem, words


def cut(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Move it from Friday at 3 pm to 5 March 2031", ["Friday", "3 pm", "5 March 2031"]),
        ("Due 2031-05-02T09:30:00Z, or tomorrow", ["2031-05-02T09:30:00Z", "tomorrow"]),
        ("会议在2031-05-02举行", ["2031-05-02"]),
        ("You may order 12 of item A2031 from the market", []),
    ],
)
def test_dates_and_times_are_found(text, found):
    assert cut(text, dates_in(text)) == found


@pytest.mark.parametrize(
    ("text", "certain", "guessed_too"),
    [
        ("Tell Maria Okonkwo that it moved", ["Maria Okonkwo"], ["Maria Okonkwo"]),
        ("Forward the notes to zoltan and Thandeka", [], ["zoltan", "Thandeka"]),
        ("Hallo, ich heiße Wiebke Tamm", ["Wiebke Tamm"], ["Wiebke Tamm"]),
        ("Reassign the Quarterly Budget Review on Friday", [], []),
    ],
)
def test_names_are_found(text, certain, guessed_too):
    assert cut(text, names_in(text, guess=False)) == certain
    assert cut(text, names_in(text)) == guessed_too


def test_masking_tells_people_from_titles():
    masked = mask_names("Invite Thandeka to the Quarterly Budget Review Friday")
    assert masked == "Invite someone to the something Friday"


PIECES = ["Maria", "Zoltan", "of", "to", "Friday", "my name is", "the", "5 March", "3 pm", ".", "é"]


@given(st.lists(st.sampled_from(PIECES)).map(" ".join) | st.text())
def test_spans_are_in_order_and_never_overlap(text):
    for spans in (names_in(text), dates_in(text)):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
        assert all(start < end for start, end in spans)


def test_the_dictionary_knows_inflected_words_and_no_names():
    assert all(map(is_word, ["Reassigned", "replies", "moving", "follow-up", "sent", "July"]))
    assert not any(map(is_word, ["Nadia", "boston", "James", "Ines", "rechnung"]))


def test_forms_of_a_word_share_a_stem():
    assert set(map(stem, ["Cancel", "cancelled", "cancellations", "cancel's"])) == {"cancel"}


def test_words_of_other_scripts():
    assert words("取消会议 isn’t") == ["取消", "消会", "会议", "isn't"]
    assert words("बैठक रद्द करें।") == ["बैठक", "रद्द", "करें"]
