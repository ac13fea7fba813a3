"""A name for each cluster: a phrase that its own texts use, with their particulars left out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from legomem_core.atlas.nearest import Rows, sample
from legomem_core.records.strings import one_line
from legomem_core.text.sentences import FILLERS, stem

GAP = "…"
_TEXTS_READ = 40
_CHARACTERS_READ = 400
_MOST_WORDS = 7
_LONGEST = 44
_SHARED = 0.4
"""A word that fewer of a cluster's texts use says nothing about the cluster."""
_OPENS_TEXT, _OPENS_CLAUSE, _ENDS_CLAUSE = 2.2, 0.7, 0.2
_COST_OF_FILLER, _COST_OF_RARE_WORD, _COST_OF_GAP, _COST_OF_ONE_WORD = 0.05, 0.25, 0.3, 2

_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|[\n。！？；，、]")
_TOKEN = re.compile(r"""(?<!\w)(?:'[^']+'|"[^"]+"|“[^”]+”)(?!\w)|\w(?:[\w'’@./:-]*\w)?""")
_WORD = re.compile(r"[^\W\d]+(?:['’-][^\W\d]+)*")
_NAME = re.compile(r"[A-Z][a-z]|pm$")

Clause = list[str]


def label_clusters(texts: Sequence[str], clusters: Rows) -> dict[int, str]:
    """No label repeats a larger cluster's, or a part of it."""
    members = {}
    for cluster in np.unique(clusters[clusters >= 0]).tolist():
        rows = np.flatnonzero(clusters == cluster)
        members[cluster] = [texts[row] for row in rows[sample(len(rows), _TEXTS_READ)]]
    parsed = {cluster: [_clauses(text) for text in own] for cluster, own in members.items()}
    shares = {cluster: _shares(own) for cluster, own in parsed.items()}
    labels: dict[int, str] = {}
    for cluster, own in parsed.items():
        weights = _weights(shares[cluster], [s for c, s in shares.items() if c != cluster])
        taken = "\n".join(f" {label} " for label in labels.values()).casefold()
        choices = [*_phrases(own, weights), *(one_line(t, _LONGEST) for t in members[cluster])]
        free = (choice for choice in choices if choice and f" {choice} ".casefold() not in taken)
        labels[cluster] = next(free, f"{choices[0]} ({cluster + 1})")
    return labels


def _clauses(text: str) -> list[Clause]:
    clauses = (_TOKEN.findall(part) for part in _CLAUSE_END.split(text[:_CHARACTERS_READ]))
    return [clause for clause in clauses if clause]


def _key(token: str) -> str:
    word = token.casefold().replace("’", "'")
    return word if word in FILLERS or stem(word) in FILLERS else stem(word)


def _shares(texts: list[list[Clause]]) -> dict[str, float]:
    """For each word that recurs and is no filler, the share of the texts that use it.

    A capital within a clause marks a name or a date, unless nearly all of many texts have it.
    """
    used: Counter[str] = Counter()
    names = set()
    for text in texts:
        used.update({_key(word) for clause in text for word in clause if _WORD.fullmatch(word)})
        names |= {_key(word) for clause in text for word in clause[1:] if _NAME.match(word)}
    name_needs = max(8, 0.9 * len(texts))
    return {
        key: count / len(texts)
        for key, count in used.items()
        if key not in FILLERS and count >= (name_needs if key in names else 2)
    }


def _weights(own: dict[str, float], others: list[dict[str, float]]) -> dict[str, float]:
    """Words count for being common here, and less for being common elsewhere too."""
    least = min(_SHARED, max(own.values(), default=0))
    return {
        key: share * share / (share + sum(s.get(key, 0) for s in others) / max(len(others), 1))
        for key, share in own.items()
        if share >= least
    }


def _phrases(texts: list[list[Clause]], weights: dict[str, float]) -> list[str]:
    """Best first. A request tends to open with its gist, and a clause with its verb."""
    scores: dict[str, float] = {}
    for text in texts:
        opening = _OPENS_TEXT
        for clause in text:
            starts = [place for place, token in enumerate(clause) if _key(token) not in FILLERS]
            for start in starts:
                bonus = opening if start == starts[0] else 0
                for phrase, score in _runs_from(clause, start, weights):
                    scores[phrase] = max(score + bonus, scores.get(phrase, score))
            if starts:
                opening = _OPENS_CLAUSE
    return sorted(scores, key=lambda phrase: -scores[phrase])


def _runs_from(
    clause: Clause, start: int, weights: dict[str, float]
) -> Iterator[tuple[str, float]]:
    """Runs of words that end on a shared one. Each pays for its other words, and for its gaps."""
    words: list[str] = []
    unspent, score = dict(weights), 0.0
    for end, token in enumerate(clause[start:], start):
        key = _key(token)
        if key in weights or key in FILLERS:
            words.append(token)
            score += unspent.pop(key, -_COST_OF_FILLER)
        elif _WORD.fullmatch(token) and not (end and _NAME.match(token)):
            words.append(token)
            score -= _COST_OF_RARE_WORD
        elif not words:
            return
        elif words[-1] != GAP:
            words.append(GAP)
            score -= _COST_OF_GAP
        phrase = " ".join(words)
        if len(words) > _MOST_WORDS or len(phrase) > _LONGEST:
            return
        if key in weights:
            shape = _ENDS_CLAUSE * (end == len(clause) - 1) - _COST_OF_ONE_WORD * (end == start)
            yield phrase[0].upper() + phrase[1:], score + shape
