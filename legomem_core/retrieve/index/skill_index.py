"""The skills of an index, with the requests that find each and the units that it stands for."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.revision import covered_by, skill_of_runs
from legomem_core.retrieve.index.partition import Entry, Shelf


class SkillIndex:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self._wordings = Shelf()
        self._stale: dict[str, Entry | None] = {}
        self._wording_ids: dict[str, list[str]] = {}
        self._rows: dict[str, NDArray[np.intp]] = {}
        self._skill_of: tuple[frozenset[str], dict[str, str]] | None = None
        self._covered: tuple[Shelf, dict[str, str]] | None = None

    def update(self, kept: Iterable[Entry], changed: Iterable[str]) -> None:
        """`changed` are the ids of all units that changed; `kept`, those still in the index."""
        latest = {entry.id: entry for entry in kept if entry.revision.kind == "skill"}
        self._stale |= {i: None for i in changed if self.entries.pop(i, None)} | latest
        self.entries |= latest
        self._skill_of = None

    @property
    def wordings(self) -> Shelf:
        """Follows when it is asked for, since that takes parsing each skill."""
        for skill_id, skill in self._stale.items():
            own = list(_wordings_of(skill)) if skill else []
            self._wordings.update(own, self._wording_ids.pop(skill_id, []))
            self._wording_ids[skill_id] = [entry.id for entry in own]
            self._rows[skill_id] = np.array([self._wordings.row_of[e.id] for e in own], np.intp)
        self._stale = {}
        return self._wordings

    def wording_rows(self, skill_id: str) -> NDArray[np.intp]:
        """In `wordings`."""
        return self._rows[skill_id]

    def covered(self, skill_ids: frozenset[str], units: Shelf) -> dict[str, str]:
        """For each unit whose place one of these skills takes, that skill."""
        if self._skill_of is None or self._skill_of[0] != skill_ids:
            skills = (self.entries[skill].revision for skill in skill_ids)
            self._skill_of, self._covered = (skill_ids, skill_of_runs(skills)), None
        if self._covered is None or self._covered[0] is not units:
            heads = (entry.revision for entry in units.living())
            self._covered = units, covered_by(self._skill_of[1], heads)
        return self._covered[1]


def _wordings_of(skill: Entry) -> Iterator[Entry]:
    for wording in skill.unit.wordings:
        entry = Entry(
            f"{skill.id} {wording.text}", wording.text, "", skill.revision, skill.standing
        )
        entry.unit = skill.unit
        yield entry
