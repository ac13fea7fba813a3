"""What every embedder does first and last."""

from pathlib import PurePath

import numpy as np
from numpy.typing import ArrayLike

from legomem_core.records.protocols import Vectors


def prefix_for(model: str) -> str:
    """E5 models were trained with a prefix, and their configuration does not say so."""
    return "query: " if "e5-" in PurePath(model).name.lower() else ""


def unit_rows(rows: ArrayLike) -> Vectors:
    matrix = np.asarray(rows, np.float32)
    scaled: Vectors = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return scaled
