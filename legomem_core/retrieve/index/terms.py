"""The words and pairs of words by which two texts are compared."""

from collections import Counter
from itertools import pairwise

from legomem_core.text.languages import INSIDE, topic_pieces
from legomem_core.text.particulars import LONGEST
from legomem_core.text.sentences import stem, words

_PAIR, _REPEAT, _PARTICULAR = 0.6, 1.3, 0.2
_INSIDE = 0.7
_MOST_USES = 6


def searched_words(text: str) -> list[str]:
    """In small letters, with `send_email` and `someone's` as two words each."""
    return words(text.casefold().replace("_", " ").replace("'", " ").replace("’", " "))


def terms(masked: str, written: str = "") -> dict[str, float]:
    """Each term with its weight, which depends on the term alone.

    A word's second use is a term of its own: it tells one email from two. What masking took out
    of `written` counts just enough to order requests that are otherwise the same.
    """
    found = searched_words(masked)
    stemmed = list(map(stem, found))
    weights = dict.fromkeys(stemmed, 1.0)
    if len(weights) < len(stemmed):
        for word, count in Counter(stemmed).items():
            for use in range(2, min(count, _MOST_USES) + 1):
                weights[f"{word}#{use}"] = _REPEAT
    weights.update(dict.fromkeys(map(" ".join, pairwise(stemmed)), _PAIR))
    kept = set(found)
    weights.update(
        {f"~{word}": _PARTICULAR for word in searched_words(written[:LONGEST]) if word not in kept}
    )
    return weights


def topic_terms(masked: str) -> dict[str, float]:
    return {p: _INSIDE if p.startswith(INSIDE) else 1.0 for p in sorted(topic_pieces(masked))}
