"""What every embedder does last."""

import numpy as np
from numpy.typing import ArrayLike

from legomem_core.records.protocols import Vectors


def unit_rows(rows: ArrayLike) -> Vectors:
    matrix = np.asarray(rows, np.float32)
    scaled: Vectors = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return scaled
