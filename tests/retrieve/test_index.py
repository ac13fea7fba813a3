"""An index that has followed changes answers as a new one does."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.faults import Hashes
from legomem_core import Bank, RetrievalOptions
from legomem_core.records.strings import digest
from legomem_core.retrieve.index.terms import terms
from legomem_core.retrieve.index.tfidf import WordIndex
from tests.samples import stocked, unit

TEXTS = st.lists(st.sampled_from(["book", "cancel", "room", "desk", "the", "會"]), max_size=5).map(
    " ".join
)


@given(st.lists(st.lists(TEXTS, max_size=4), min_size=1, max_size=5), TEXTS, st.randoms())
def test_word_scores_after_changes_are_those_of_a_new_index(batches, query, random):
    followed, alive = WordIndex(), {}
    for batch in batches:
        removed = [row for row in alive if random.random() < 0.3]
        alive = {row: text for row, text in alive.items() if row not in removed}
        alive |= dict(enumerate(batch, len(followed)))
        followed.update(map(terms, batch), removed)
    fresh = WordIndex()
    fresh.update(map(terms, alive.values()), [])
    scores = followed.cosines(terms(query))[list(alive)]
    np.testing.assert_allclose(scores, fresh.cosines(terms(query)), atol=1e-4)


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
