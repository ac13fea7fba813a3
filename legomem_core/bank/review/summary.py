"""The columns by which units are listed, kept up without going through every entry again."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from legomem_core.bank.review.entries import NO_FLAG, Entry
from legomem_core.store.heads.heads import Heads
from legomem_core.store.index.check_table import SUMMARY

_UNCHECKED = {"worst": NO_FLAG, "flags": 0, "kinds": 0, "common": 0, "tools": "[]"}


def unchecked() -> pa.Table:
    return pa.Table.from_pylist([_UNCHECKED], SUMMARY)


@dataclass(frozen=True)
class Summary:
    table: pa.Table = field(default_factory=SUMMARY.empty_table)
    """A row for each of the bank's first units. A unit keeps its place, and new ones follow."""
    taken_in: Mapping[str, Entry] = field(default_factory=dict)

    def after(self, heads: Heads, changed: Mapping[str, Entry]) -> "Summary":
        """`changed` must not change afterwards."""
        due = [entry for i, entry in changed.items() if self.taken_in.get(i) is not entry]
        own = pa.Table.from_pylist([entry.summary() for entry in due], SUMMARY)
        rows = np.minimum(np.arange(len(heads)), known := len(self.table))
        rows[[heads.row_of(entry.head.unit_id) for entry in due]] = known + 1 + np.arange(len(due))
        return Summary(pa.concat_tables([self.table, unchecked(), own]).take(rows), changed)
