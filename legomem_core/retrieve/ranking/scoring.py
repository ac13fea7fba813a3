"""Scoring every row of a shelf against a query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.protocols import Vectors
from legomem_core.records.recall import Parts
from legomem_core.records.strings import digest
from legomem_core.retrieve.index.partition import Encoder, Entry, Flags, Shelf
from legomem_core.retrieve.index.terms import searched_words, terms, topic_terms
from legomem_core.retrieve.ranking.methods import Method
from legomem_core.text.languages import is_foreign
from legomem_core.text.outline import outline_of
from legomem_core.text.particulars import mask
from legomem_core.text.plain_verbs import in_plain_words
from legomem_core.text.sentences import stem

Reranker = Callable[[str, Sequence[str]], Vectors]

_WEAK_WORDS, _WEAK_WEIGHT, _STRONG_WEIGHT = 0.35, 0.1, 6
_UNMET_TRAIT, _UNASKED_TRAIT = 0.8, 0.25
_OUTLINE_FADES_FROM, _OUTLINE_FADES_UNTIL = 30, 60
"""Words of a request. A long one tells a story, whose dates and conditions are incidental."""
_RELATED = 0.24
"""The evidence that just clears the default floor."""
_SAME_TOPIC = 0.2
_BELOW_EXACT = 0.999
_RERANKED = 15
_RERANKER_SHARE = 0.3


def blend(
    meaning: Vectors,
    by_words: Vectors,
    outline: Vectors | None = None,
    topic: Vectors | None = None,
) -> Vectors:
    """Meaning decides, unless the words match strongly: then they do. From 0 to 1.

    The outline rests on word lists, so it orders related units and takes none under the floor.
    """
    evidence = meaning + _WEAK_WEIGHT * by_words
    evidence += _STRONG_WEIGHT * np.maximum(by_words - _WEAK_WORDS, 0)
    if outline is not None:
        evidence -= (1 - outline) * np.maximum(evidence - _RELATED, 0)
    evidence = _on_topic(evidence, topic)
    most = 1 + _WEAK_WEIGHT + _STRONG_WEIGHT * (1 - _WEAK_WORDS)
    scores: Vectors = evidence / (evidence + 1) * (1 + 1 / most)
    return scores


def outline_fit(gist: str, outlines: NDArray[np.uint32]) -> Vectors:
    """1 where a row agrees with the request. What is asked and not met costs most."""
    shown, allowed = np.array(outline_of(gist), np.uint32)
    unmet = np.bitwise_count(shown & ~outlines[:, 1]).astype(np.float32)
    unasked = np.bitwise_count(outlines[:, 0] & ~allowed).astype(np.float32)
    fading = (_OUTLINE_FADES_FROM, _OUTLINE_FADES_UNTIL)
    weight = float(np.interp(len(gist.split()), fading, (1, 0)))
    fit: Vectors = 1 / (1 + weight * (_UNMET_TRAIT * unmet + _UNASKED_TRAIT * unasked))
    return fit


def _on_topic(evidence: Vectors, topic: Vectors | None) -> Vectors:
    return evidence if topic is None else evidence * np.minimum(topic / _SAME_TOPIC, 1)


def meaning_of(cosine: Vectors, unrelated: float) -> Vectors:
    """0 for unrelated texts and 1 for the same, so that one floor serves every embedder."""
    meaning: Vectors = np.maximum(cosine - unrelated, 0) / (1 - unrelated)
    return meaning


@dataclass(frozen=True)
class Ranking:
    shelf: Shelf
    query: str
    searched_as: str
    scores: Vectors
    exact: list[int]
    cosine: Vectors | None = None
    meaning: Vectors | None = None
    by_words: Vectors | None = None
    outline: Vectors | None = None
    topic: Vectors | None = None
    reranker: dict[int, float] = field(default_factory=dict)

    @property
    def embedded(self) -> str:
        return self.searched_as if self.meaning is None else in_plain_words(self.searched_as)

    def best(self, eligible: Flags, count: int, floor: float = 0) -> list[int]:
        rows = np.flatnonzero(eligible & (self.scores >= floor))
        if len(rows) > count > 0:
            scores = self.scores[rows]
            rows = rows[scores >= np.partition(scores, -count)[-count]]
        return list(self._in_order(rows)[:count].tolist())

    def rank_of(self, row: int, eligible: Flags) -> int:
        rivals = self._in_order(np.flatnonzero(eligible & (self.scores >= self.scores[row])))
        return int(np.flatnonzero(rivals == row)[0]) + 1

    def score(self, row: int) -> float:
        return round(float(self.scores[row]), 4)

    def parts(self, row: int) -> Parts:
        def of(part: Vectors | None) -> float | None:
            return None if part is None else round(float(part[row]), 4)

        return Parts(
            cosine=of(self.cosine),
            meaning=of(self.meaning),
            words=of(self.by_words),
            outline=of(self.outline),
            topic=of(self.topic),
            reranker=self.reranker.get(row),
            exact=row in self.exact,
        )

    def matched(self, entry: Entry) -> list[str]:
        return [word for term, word in self._words_by_rarity if term in entry.terms]

    @cached_property
    def _words_by_rarity(self) -> list[tuple[str, str]]:
        """The query's own words, which placeholders are not, each with its stem."""
        if self.by_words is None:
            return []
        typed = set(searched_words(self.query))
        kept = [word for word in searched_words(self.searched_as) if word in typed]
        by_stem = {stem(word): word for word in kept}
        counts = dict(zip(by_stem, self.shelf.word_index().counts(list(by_stem)), strict=True))
        return sorted(by_stem.items(), key=lambda item: counts[item[0]])

    def _in_order(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return rows[np.lexsort((self.shelf.tie_breaks[rows], -self.scores[rows]))]


class Scorer:
    """For one retrieval: a query is embedded once, however many shelves it is put to."""

    def __init__(
        self, method: Method, encoder: Encoder, seed: int, queries: dict[str, Vectors] | None = None
    ) -> None:
        self.method = method
        self.encoder = encoder
        self._seed = seed
        self._rankings: dict[tuple[Shelf, str], Ranking] = {}
        self._queries = {} if queries is None else queries

    def rank(self, shelf: Shelf, query: str) -> Ranking:
        if (shelf, query) not in self._rankings:
            self._rankings[shelf, query] = self._rank(shelf, query)
        return self._rankings[shelf, query]

    def vectors(self, shelf: Shelf) -> Vectors:
        return shelf.vectors(self.encoder, masked=self.method.masked)

    def query_vector(self, text: str) -> Vectors:
        if text not in self._queries:
            self._queries[text] = self.encoder.query(text)
        return self._queries[text]

    def _rank(self, shelf: Shelf, query: str) -> Ranking:
        searched_as = mask(query) if self.method.masked else query
        if not shelf.row_of:
            return Ranking(shelf, query, searched_as, np.zeros(len(shelf.entries), np.float32), [])
        embedded = in_plain_words(searched_as) if self.method.masked else query
        cosine = self._cosines(shelf, embedded) if self.method.dense else None
        by_words = None
        if self.method.words:
            by_words = shelf.word_index().cosines(terms(searched_as, query))
        foreign = self.method.words and is_foreign(query)
        topic = self._topic(shelf, searched_as) if foreign else None
        meaning = outline = None
        if cosine is not None and by_words is not None:
            meaning = meaning_of(cosine, self.encoder.unrelated)
            # A subtask's description quotes its whole request, whose outline is not its own.
            if not foreign and not shelf.entries[0].role:
                outline = outline_fit(embedded, shelf.outlines())
            scores = blend(meaning, by_words, outline, topic)
        elif (alone := by_words if cosine is None else cosine) is not None:
            scores = _on_topic(alone, topic)
        else:
            return Ranking(shelf, query, searched_as, self._lots(shelf, query), [])
        # Rounded, so that equal texts tie wherever their rows lie in memory.
        scores = np.clip(scores, 0, _BELOW_EXACT if self.method.masked else 1).round(5)
        exact = shelf.exact(query)
        scores[exact] = 1
        parts = cosine, meaning, by_words, outline, topic
        return Ranking(shelf, query, searched_as, scores, exact, *parts)

    def _topic(self, shelf: Shelf, masked: str) -> Vectors | None:
        """To an English embedder, all texts in one foreign language are alike, and to TF-IDF so
        are all that share its small words. Only a shared topic then shows a relation."""
        if self.method.dense and self.encoder.multilingual:
            return None
        return shelf.word_index("topics").cosines(topic_terms(masked))

    def _cosines(self, shelf: Shelf, text: str) -> Vectors:
        return self.vectors(shelf) @ self.query_vector(text)

    def _lots(self, shelf: Shelf, query: str) -> Vectors:
        """A number from 0 to 1 for each row, fixed by its id, the query and the seed."""
        mixed = shelf.tie_breaks ^ np.uint64(int(digest(f"{self._seed} {query}"), 16))
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
            mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(multiplier)
        return (mixed / 2.0**64).astype(np.float32)


def reranked(ranking: Ranking, eligible: Flags, floor: float, reranker: Reranker) -> Ranking:
    """The best rows, lifted by what the reranker makes of them. None falls, so they stay on top."""
    rows = [row for row in ranking.best(eligible, _RERANKED, floor) if row not in ranking.exact]
    if not rows:
        return ranking
    fits = reranker(ranking.searched_as, [ranking.shelf.entries[row].masked for row in rows])
    scores = ranking.scores.copy()
    scores[rows] += (_BELOW_EXACT - scores[rows]) * _RERANKER_SHARE * fits
    by_row = {row: round(float(fit), 4) for row, fit in zip(rows, fits, strict=True)}
    return replace(ranking, scores=scores, reranker=by_row)
