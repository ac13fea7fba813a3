"""Vectors from words alone, for a map without an embedder."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from legomem_core.atlas.labels import FILLERS
from legomem_core.records.protocols import Vectors

_DIMENSIONS = 512
_CHARACTERS_READ = 2000
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+")
"""Scripts without spaces count a character as a word."""


def word_vectors(texts: Sequence[str]) -> Vectors:
    """Hashed, so that one text's vector does not depend on the others."""
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    for row, text in enumerate(texts):
        words = set(_WORD.findall(text[:_CHARACTERS_READ].casefold())) or {text}
        for word in words:
            place = zlib.crc32(word.encode(errors="replace")) % _DIMENSIONS
            vectors[row, place] += 0.25 if word in FILLERS else 1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
