"""An array that rows are appended to."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class Growing:
    def __init__(self, dtype: DTypeLike) -> None:
        self._room: NDArray[Any] = np.empty(0, dtype)
        self.rows: NDArray[Any] = self._room

    def __len__(self) -> int:
        return len(self.rows)

    def extend(self, more: ArrayLike) -> None:
        added = np.asarray(more, self._room.dtype)
        start, end = len(self), len(self) + len(added)
        if end > len(self._room):
            # Room that is never written costs no memory.
            self._room = np.empty((2 * end, *added.shape[1:]), self._room.dtype)
            if start:
                self._room[:start] = self.rows
        self._room[start:end] = added
        self.rows = self._room[:end]
