"""Requests in other languages than English. They are model-written."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.retrieval_quality import languages
from legomem_core import Bank, RetrievalOptions
from legomem_core.models.embedding.choose import default_embedder
from legomem_core.text.languages import is_foreign, topic_pieces
from legomem_core.text.particulars import mask
from tests.samples import stocked, unit

ROWS = languages()


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    bank = Bank.open(tmp_path_factory.mktemp("mixed"))
    tasks = [task for _, task, _, _ in ROWS] + ["Run kubectl rollout restart", "Print the menu"]
    stocked(bank, *(unit(f"u-{n}", task) for n, task in enumerate(tasks)))
    return bank


def tasks(bank, text, **options):
    hits = bank.retrieve(text, options=RetrievalOptions(**options)).orchestrator
    return [hit.task for hit in hits]


@pytest.mark.parametrize("retriever", ["default", "words"])
@pytest.mark.parametrize(("language", "task", "related", "unrelated"), ROWS)
def test_only_a_related_request_retrieves(mixed, language, task, related, unrelated, retriever):
    assert tasks(mixed, unrelated, retriever=retriever) == []
    assert tasks(mixed, task, retriever=retriever)[0] == task
    if retriever == "default":
        assert tasks(mixed, related)[0] == task


def test_why_not_shows_that_no_topic_is_shared(mixed):
    answer = mixed.retrieve("这首歌是谁唱的").why_not("u-0")
    assert (answer.reason, answer.score, answer.parts.topic) == ("floor", 0, 0)
    assert answer.parts.cosine > 0.8


def test_an_agent_is_given_no_subtask_for_an_unrelated_delegation(bank):
    made = unit("u-1", "安排会议")
    booking = made.subtasks[0].model_copy(update={"description": "预订三楼的会议室"})
    stocked(bank, made.model_copy(update={"subtasks": [booking]}))

    def given_for(subtask):
        options = RetrievalOptions(agent_floor=0.23)
        recall = bank.retrieve("安排", role="calendar", subtask=subtask, options=options)
        return [hit.id for hit in recall.agents["calendar"]]

    assert (given_for("找一间会议室"), given_for("这首歌是谁唱的")) == (["u-1.1"], [])


def test_topics_follow_edits(bank):
    stocked(bank, unit("u-1", "Drucke den Vertrag"))
    assert tasks(bank, "Ich brauche die Verträge") == ["Drucke den Vertrag"]
    stocked(bank, unit("u-1", "Bestelle neues Papier"))
    assert tasks(bank, "Ich brauche die Verträge") == []
    assert tasks(bank, "Wir haben kein Papier mehr") == ["Bestelle neues Papier"]


def test_a_shared_weekday_is_no_shared_topic(mixed):
    assert tasks(mixed, "Regnet es am Freitag?") == tasks(mixed, "금요일에 비가 오나요") == []


def test_jargon_alone_finds_the_unit_that_has_it(mixed):
    assert tasks(mixed, "kubectl rollout") == ["Run kubectl rollout restart"]


class Translating:
    """The default embedder behind a phrase book, as a multilingual one would behave."""

    name = "translating"
    book = (
        ("西红柿", "Water the tomatoes before it gets hot"),
        ("стихотворение", "Translate this poem into French"),
        ("秘鲁", "What is the capital of Peru"),
        ("菜单", "Print the menu"),
    )

    def embed(self, texts):
        english = [next((to for word, to in self.book if word in text), text) for text in texts]
        return np.asarray(default_embedder().embed(english))


def test_a_multilingual_embedder_searches_across_languages(tmp_path):
    bank = Bank.open(tmp_path, embedder=Translating())
    stocked(bank, unit("u-1", "Print the menu"))
    (hit,) = bank.retrieve("打印菜单").orchestrator
    assert (hit.id, hit.parts.topic) == ("u-1", None)


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Wer hat die Meisterschaft gewonnen?", True),
        ("把 report.pdf 发给财务", True),
        ("Zet de vergadering op vrijdag", True),
        ("restart nginx", False),
        ("Email José de Souza", False),
        ("Translate '今天天气怎么样' and send it to the team", False),
        ("npm ci fails on arm64", False),
        ("Book café for Renée", False),
        ("RESET PASSWORD", False),
        ("42", False),
    ],
)
def test_which_requests_are_foreign(text, foreign):
    assert is_foreign(text) == foreign


def test_german_nouns_are_not_masked_as_names():
    assert mask("Hänge die Quittung an den Antrag") == "Hänge die Quittung an den Antrag"


@given(st.text())
def test_any_text_has_a_language_and_pieces_without_spaces(text):
    assert is_foreign(text) in (True, False)
    assert not any(" " in piece for piece in topic_pieces(text))
