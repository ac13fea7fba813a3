"""The words and pairs of words by which two texts are compared."""

import re
import threading
from collections import Counter
from itertools import pairwise

import Stemmer

from legomem_core.text.particulars import LONGEST

# Scripts written without spaces are cut into characters; their pairs then stand in for words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+")
_PAIR, _REPEAT, _PARTICULAR = 0.6, 1.3, 0.2
_MOST_USES = 6
_local = threading.local()


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def stems(found: list[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")  # one may not be shared between threads
    return list(_local.stemmer.stemWords(found))


def terms(masked: str, written: str = "") -> dict[str, float]:
    """Each term with its weight, which depends on the term alone.

    A word's second use is a term of its own: it tells one email from two. What masking took out
    of `written` counts just enough to order requests that are otherwise the same.
    """
    found = words(masked)
    stemmed = stems(found)
    weights = dict.fromkeys(stemmed, 1.0)
    if len(weights) < len(stemmed):
        for stem, count in Counter(stemmed).items():
            for use in range(2, min(count, _MOST_USES) + 1):
                weights[f"{stem}#{use}"] = _REPEAT
    weights.update(dict.fromkeys(map(" ".join, pairwise(stemmed)), _PAIR))
    kept = set(found)
    weights.update(
        {f"~{word}": _PARTICULAR for word in words(written[:LONGEST]) if word not in kept}
    )
    return weights
