"""The words and pairs of words by which two texts are compared."""

import re
import threading
from itertools import pairwise

import Stemmer  # type: ignore[import-not-found]

# Scripts written without spaces are cut into characters; their pairs then stand in for words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+")
_local = threading.local()


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def stems(found: list[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")  # one may not be shared between threads
    return list(_local.stemmer.stemWords(found))


def terms(masked: str) -> dict[str, float]:
    """Each term with its weight, which depends on the term alone."""
    stemmed = stems(words(masked))
    return dict.fromkeys([*stemmed, *map(" ".join, pairwise(stemmed))], 1.0)
