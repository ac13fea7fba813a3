"""Counting and choosing among all units at once, by columns and without reading a unit."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from legomem_core.records.unit import Status, UnitKind

Chosen = NDArray[np.bool_]
"""For each unit, whether it is meant."""
Rows = NDArray[np.intp]
KINDS: tuple[UnitKind, ...] = get_args(UnitKind)
STATUSES: tuple[Status, ...] = get_args(Status)


class Census:
    def __init__(self, listed: pa.Table) -> None:
        self._listed = listed
        self.ids: pa.Array = listed["unit_id"].combine_chunks()
        self.revision_ids: pa.Array = listed["id"].combine_chunks()
        self.kinds: NDArray[np.intp] = np.zeros(len(self.ids), np.intp)
        """Each unit's place in `KINDS`."""
        for place, kind in enumerate(KINDS):  # as `kind_of` has it, where "run" is the first
            opens = pc.or_(pc.starts_with(self.ids, f"{kind}-"), pc.equal(self.ids, kind))
            self.kinds[opens.to_numpy(zero_copy_only=False)] = place
        self._statuses = pc.index_in(listed["status"], pa.array(STATUSES)).to_numpy()

    def having(
        self, kinds: Collection[str] = KINDS, statuses: Collection[str] = STATUSES
    ) -> Chosen:
        of_kind = np.array([kind in kinds for kind in KINDS])[self.kinds]
        chosen: Chosen = of_kind & np.array([each in statuses for each in STATUSES])[self._statuses]
        return chosen

    def count(self, kinds: Collection[str] = KINDS, statuses: Collection[str] = STATUSES) -> int:
        return int(self.having(kinds, statuses).sum())

    def by_kind(self, chosen: Chosen | Rows) -> Counter[str]:
        counts = np.bincount(self.kinds[chosen], minlength=len(KINDS)).tolist()
        return +Counter(dict(zip(KINDS, counts, strict=True)))

    def ids_of(self, chosen: Chosen | Rows) -> list[str]:
        return list(self.ids.take(_rows(chosen)).to_pylist())

    def by_role(self, chosen: Chosen) -> Counter[str]:
        counts = pc.value_counts(pc.list_flatten(self._listed["roles"].filter(chosen)))
        return Counter({each["values"]: each["counts"] for each in counts.to_pylist()})

    def with_role(self, role: str) -> Chosen:
        return self._matches("roles", [role]) > 0

    @cached_property
    def runs(self) -> NDArray[np.intp]:
        """How many sources each unit has."""
        return np.asarray(pc.list_value_length(self._listed["sources"]).to_numpy(), np.intp)

    def sources_of(self, chosen: Chosen | Rows) -> set[str]:
        return set(pc.unique(self._sources(chosen)).to_pylist())

    def uncited(self, runs: pa.Array, among: Chosen) -> pa.Array:
        """Those of `runs` that are no source of these units."""
        return runs.filter(pc.invert(pc.is_in(runs, self._sources(among))))

    def citing(self, runs: Iterable[str]) -> Chosen:
        return self._matches("sources", list(runs)) > 0

    def stood_for(self, skills: Chosen | Rows) -> Chosen:
        """The units of runs that are all sources of these skills."""
        among = self._matches("sources", self._sources(skills))
        chosen: Chosen = (among > 0) & (among == self.runs) & self.having(["run"])
        return chosen

    @cached_property
    def covered(self) -> Chosen:
        """The units whose place an approved skill has taken."""
        return self.stood_for(self.having(["skill"], ["approved"]))

    def _sources(self, chosen: Chosen | Rows) -> pa.Array:
        return pc.list_flatten(self._listed["sources"].take(_rows(chosen))).combine_chunks()

    def _matches(self, column: str, values: Any) -> NDArray[np.intp]:
        """For each unit, how many items of its list are among `values`."""
        if not len(values):
            return np.zeros(len(self.ids), np.intp)
        lists = self._listed[column].combine_chunks()
        found = pc.is_in(pc.list_flatten(lists), pa.array(values, pa.string()))
        owners = pc.list_parent_indices(lists).filter(found).to_numpy()
        return np.bincount(owners, minlength=len(self.ids))


def _rows(chosen: Chosen | Rows) -> NDArray[Any]:
    return np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen
