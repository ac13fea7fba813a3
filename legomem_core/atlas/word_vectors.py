"""Vectors from words alone, for a map without an embedder."""

import zlib
from collections.abc import Sequence

import numpy as np

from legomem_core.records.protocols import Vectors
from legomem_core.text.sentences import FILLERS, words

_DIMENSIONS = 512
_CHARACTERS_READ = 2000


def word_vectors(texts: Sequence[str]) -> Vectors:
    """Hashed, so that one text's vector does not depend on the others."""
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    for row, text in enumerate(texts):
        found = words(text[:_CHARACTERS_READ].casefold().replace("_", " "))
        for word in {word for word in found if not word.isdigit()} or {text}:
            place = zlib.crc32(word.encode(errors="replace")) % _DIMENSIONS
            vectors[row, place] += 0.25 if word in FILLERS else 1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
