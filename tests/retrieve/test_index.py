"""An index that has followed changes answers as a new one does."""

from math import hypot, log1p

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.faults import Hashes
from legomem_core import Bank, RetrievalOptions
from legomem_core.records.strings import digest
from legomem_core.retrieve.index.terms import terms
from legomem_core.retrieve.index.tfidf import TermCounts, WordIndex, hashed
from tests.samples import stocked, unit

TEXTS = st.lists(st.sampled_from(["book", "cancel", "room", "desk", "the", "會"]), max_size=5).map(
    " ".join
)


@given(st.lists(TEXTS, min_size=1, max_size=8), st.lists(TEXTS, max_size=4), TEXTS)
def test_word_scores_are_tf_idf_cosines_however_the_counts_are_split(texts, removed, query):
    def weighted(text):
        having = {term: sum(term in terms(other) for other in texts) for term in terms(text)}
        rarity = {term: 3 + log1p(len(texts)) - log1p(count) for term, count in having.items()}
        return {term: weight * rarity[term] for term, weight in terms(text).items()}

    def cosine(one, other):
        lengths = hypot(*one.values()) * hypot(*other.values())
        return sum(one[term] * other.get(term, 0) for term in one) / (lengths or 1)

    rows, gone = ([hashed(terms(text)) for text in some] for some in (texts, removed))
    counts = [TermCounts.of(rows[1:] + gone), TermCounts.of(gone).taken_away()]
    scores = WordIndex(rows, [*counts, TermCounts.of(rows[:1])]).cosines(terms(query))
    expected = [cosine(weighted(query), weighted(text)) for text in texts]
    np.testing.assert_allclose(scores, expected, atol=1e-5)


@settings(max_examples=6)
@given(st.lists(st.tuples(st.integers(0, 3), TEXTS, st.booleans()), min_size=3, max_size=8))
def test_a_bank_that_was_searched_between_edits_ranks_as_one_just_opened(tmp_path_factory, edits):
    bank = Bank.open(tmp_path_factory.mktemp("bank"))

    def ranked(searched):
        recall = searched.retrieve("book a room", "dynamic", options=RetrievalOptions(floor=0))
        hits = [*recall.orchestrator, *recall.agents.get("calendar", [])]
        return [(hit.id, round(hit.score, 3)) for hit in hits]

    for number, task, approved in edits:
        stocked(bank, unit(f"u-{number}", task.strip()))
        if not approved:
            bank.reject(f"u-{number}")
        ranked(bank)
    assert ranked(bank) == ranked(Bank.open(bank.folder))


def test_vectors_of_texts_that_were_edited_away_are_removed_in_time(tmp_path):
    bank = Bank.open(tmp_path, embedder=Hashes("hashes"))
    dense = RetrievalOptions(retriever="dense")
    for wording in range(10):
        stocked(bank, *(unit(f"u-{n}", f"Task {n}, wording {wording}") for n in range(300)))
        bank.retrieve("Task", options=dense)
    assert 300 <= bank.store.vectors.count() <= 1250
    texts = [digest(found.task) for found in bank.units()]
    assert len(bank.store.vectors.get("hashes", texts)) == 300
