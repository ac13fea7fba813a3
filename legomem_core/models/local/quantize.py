"""Weights in llama.cpp's Q4_K form, which the `gguf` package reads but does not write.

It is the size of Q4_0 and rounds less, and llama.cpp has faster routines for it. A block of 256
weights has eight groups. A weight is its 4 bits times its group's step, less its group's offset.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

_GROUPS, _GROUP = 8, 32


def as_q4_k(rows: Floats) -> Bytes:
    groups = rows.reshape(-1, _GROUPS, _GROUP)
    offsets = -np.minimum(groups.min(axis=2), 0)
    steps = (groups.max(axis=2) + offsets) / 15
    steps, offsets = _fitted(groups, _levels(groups, steps, offsets), steps)
    step_unit, step_counts = _six_bits(steps)
    offset_unit, offset_counts = _six_bits(offsets)
    levels = _levels(
        groups,
        step_unit.astype(np.float32) * step_counts,
        offset_unit.astype(np.float32) * offset_counts,
    ).astype(np.uint8)
    parts = [
        step_unit.view(np.uint8),
        offset_unit.view(np.uint8),
        step_counts[:, :4] | step_counts[:, 4:] >> 4 << 6,
        offset_counts[:, :4] | offset_counts[:, 4:] >> 4 << 6,
        step_counts[:, 4:] & 15 | offset_counts[:, 4:] << 4,
        (levels[:, ::2] | levels[:, 1::2] << 4).reshape(len(groups), -1),
    ]
    return np.concatenate(parts, axis=1).astype(np.uint8).reshape(len(rows), -1)


def _levels(groups: Floats, steps: Floats, offsets: Floats) -> Floats:
    levels = groups + offsets[..., None]
    levels *= _inverse(steps)[..., None]
    return np.clip(np.rint(levels, out=levels), 0, 15, out=levels)


def _fitted(groups: Floats, levels: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """The step and offset that give these levels the least squared error."""
    middle = levels.mean(axis=2)
    centred = levels - middle[..., None]
    spread = np.einsum("bgw,bgw->bg", centred, centred)
    slopes = np.where(spread, np.einsum("bgw,bgw->bg", centred, groups) * _inverse(spread), steps)
    return slopes, np.maximum(slopes * middle - groups.mean(axis=2), 0)


def _six_bits(values: Floats) -> tuple[NDArray[np.float16], Bytes]:
    """A unit for each block, and each group's value as a count of it."""
    unit = (values.max(axis=1, keepdims=True) / 63).astype(np.float16)
    counts = np.rint(values * _inverse(unit.astype(np.float32)))
    return unit, np.clip(counts, 0, 63).astype(np.uint8)


def _inverse(values: Floats) -> Floats:
    inverse = np.zeros_like(values)
    np.divide(1, values, out=inverse, where=values > 0)
    return inverse
