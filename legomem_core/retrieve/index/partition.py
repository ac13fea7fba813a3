"""Texts of one kind, full-task or subtask, held ready for search."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from legomem_core.extract.skills.support import Support, supports
from legomem_core.extract.tool_purpose import purpose_of_step
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.protocols import Vectors
from legomem_core.records.revision import Revision
from legomem_core.records.unit import Standing, Step, Subtask, Unit
from legomem_core.retrieve.index.growing_array import Growing
from legomem_core.retrieve.index.terms import terms, topic_terms
from legomem_core.retrieve.index.tfidf import NO_TERMS, TermCounts, Terms, WordIndex, hashed
from legomem_core.text.languages import is_foreign
from legomem_core.text.outline import UNKNOWN, Outline, outline_of
from legomem_core.text.particulars import mask
from legomem_core.text.plain_verbs import in_plain_words

Flags = NDArray[np.bool_]
TermKind = Literal["words", "topics"]
"""Only a request in another language than English is matched by its topics."""
Counts = Callable[[TermKind], Sequence[TermCounts]]
_TOOL = re.compile(r'"tool":"([^"]+)"')
_OF_THE_TEXT = ("masked", "words", "topics")
_FEW_CHANGES = 3
"""Embedding so many texts takes less than looking them up and storing them. A new index will."""


class Encoder(Protocol):
    def stored(self, texts: Sequence[str]) -> Vectors:
        """Vectors of a bank's own texts, which may be kept."""

    def query(self, text: str) -> Vectors:
        """The vector of a request, which is never kept."""

    @property
    def unrelated(self) -> float:
        """The cosine that this embedder gives to texts with nothing in common."""

    @property
    def multilingual(self) -> bool:
        """Whether it understands other languages than English."""


@dataclass(eq=False)
class Entry:
    """A unit, or one of its subtasks, at one revision."""

    id: str
    text: str
    role: str
    revision: Revision = field(repr=False)
    standing: Standing
    parent: "Entry | None" = field(default=None, repr=False)
    """A subtask's unit. What holds for the whole unit is worked out there, once for them all."""

    @cached_property
    def unit(self) -> Unit:
        return self.parent.unit if self.parent else self.revision.unit

    @cached_property
    def subtask(self) -> Subtask | None:
        return self.parent._subtasks.get(self.id) if self.parent and self.role else None

    @cached_property
    def _subtasks(self) -> dict[str, Subtask]:
        return {subtask.id: subtask for subtask in self.unit.kept_subtasks}

    @property
    def steps(self) -> list[Step]:
        """Of the subtask. A whole unit has none of its own."""
        return self.subtask.steps if self.subtask else []

    @cached_property
    def content_digest(self) -> str:
        return self.parent.content_digest if self.parent else self.unit.content_digest()

    @cached_property
    def masked(self) -> str:
        return mask(self.text)

    @cached_property
    def gist(self) -> str:
        return in_plain_words(self.masked)

    @cached_property
    def outline(self) -> Outline:
        if is_foreign(self.text):
            return UNKNOWN
        body = self.revision.body
        if '"rejected":true' in body:
            return outline_of(self.gist, self.procedure[1:])
        # Parsing every unit would double a cold start.
        return outline_of(self.gist, _TOOL.findall(body))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.masked))

    @cached_property
    def words(self) -> Terms:
        return hashed(terms(self.masked, self.text))

    @cached_property
    def topics(self) -> Terms:
        return hashed(topic_terms(self.masked))

    @cached_property
    def children(self) -> list["Entry"]:
        return [self.child(subtask) for subtask in self.unit.kept_subtasks]

    def child(self, subtask: Subtask) -> "Entry":
        return Entry(
            subtask.id, subtask.description, subtask.agent, self.revision, self.standing, self
        )

    @cached_property
    def procedure(self) -> tuple[str, ...]:
        """What was done, whatever it was done to."""
        subtasks = [self.subtask] if self.subtask else self.unit.kept_subtasks
        actions = (action_of_step(step) or step.kind for s in subtasks for step in s.steps)
        return (self.unit.resolution, *dict.fromkeys(actions))

    @cached_property
    def actions(self) -> frozenset[str]:
        steps = self.steps if self.subtask else self.unit.steps
        return frozenset(action_of_step(step) for step in steps if step.kind == "call")

    @cached_property
    def changes(self) -> frozenset[str]:
        if self.parent:
            return self.parent.changes
        calls = (step for step in self.unit.steps if step.kind == "call")
        return frozenset(action_of_step(s) for s in calls if purpose_of_step(s) == "change")

    @cached_property
    def general(self) -> Unit:
        """The unit with slots for its values."""
        from legomem_core.extract.skills.single_run import as_procedure

        return self.parent.general if self.parent else as_procedure(self.unit)

    @cached_property
    def supported(self) -> dict[str, list[tuple[Step, Support]]]:
        """By subtask, the steps of `general` with the runs behind each."""
        if self.parent:
            return self.parent.supported
        found = iter(supports(self.general))
        return {s.id: [(step, next(found)) for step in s.steps] for s in self.general.kept_subtasks}

    @cached_property
    def renderings(self) -> dict[tuple[int, bool, str], str]:
        return {}


def entry_of(revision: Revision) -> Entry:
    return Entry(revision.unit_id, revision.task, "", revision, Unit.standing_in(revision.body))


def normal(text: str) -> str:
    """Two texts are an exact match when this makes them equal."""
    return " ".join(text.split()).casefold()


class Shelf:
    """Rows are only added; a withdrawn one is marked. Words and vectors follow when asked for."""

    def __init__(self, counts: Counts | None = None) -> None:
        """`counts` are of the whole bank, where these rows are only some of it."""
        self.entries: list[Entry] = []
        self.row_of: dict[str, int] = {}
        self._alive = Growing(np.bool_)
        self._roles = Growing(np.int32)
        self._role_numbers: dict[str, int] = {}
        self._standings = Growing(np.int32)
        self._standing_numbers: dict[Standing, int] = {}
        self._text_hashes = Growing(np.int64)
        self._tie_breaks = Growing(np.uint32)
        self._whole_counts = counts
        self._own_counts: dict[TermKind, TermCounts] = {}
        self._word_indexes: dict[TermKind, WordIndex] = {}
        self._outlines = Growing(np.uint32)
        self._vectors = {masked: Growing(np.float32) for masked in (True, False)}

    def update(self, entries: Iterable[Entry], withdrawn: Iterable[str]) -> None:
        """An entry whose text and role have not changed keeps its row."""
        latest = {entry.id: entry for entry in entries}
        for gone in withdrawn:
            if gone not in latest:
                self._withdraw(gone)
        added = []
        for entry in latest.values():
            row = self.row_of.get(entry.id)
            old = None if row is None else self.entries[row]
            if row is not None and old and (old.text, old.role) == (entry.text, entry.role):
                self.entries[row] = entry
                vars(entry).update((k, vars(old)[k]) for k in _OF_THE_TEXT if k in vars(old))
                self._standings.rows[row] = self._standing_number(entry)
                if row < len(self._outlines):
                    self._outlines.rows[row] = entry.outline
            else:
                self._withdraw(entry.id)
                added.append(entry)
        self._append(added)

    @property
    def mostly_withdrawn(self) -> bool:
        return len(self.entries) > 2 * len(self.row_of) + 1000

    @property
    def tie_breaks(self) -> NDArray[np.uint32]:
        """An order among equal scores that is the same in every process."""
        return self._tie_breaks.rows

    def eligible(
        self, role: str | None, without: Iterable[str], bars: Callable[[Standing], str]
    ) -> Flags:
        """Every search goes through this, which is what keeps it to the caller's scope."""
        flags: Flags = self._alive.rows.copy()
        if not all(admitted := [not bars(standing) for standing in self._standing_numbers]):
            flags &= np.array(admitted)[self._standings.rows]
        if role is not None:
            flags &= self._roles.rows == self._role_numbers.get(role, -1)
        if left_out := [self.row_of[i] for i in without if i in self.row_of]:
            flags[left_out] = False
        return flags

    def exact(self, text: str) -> list[int]:
        return list(np.flatnonzero(self._text_hashes.rows == hash(normal(text))).tolist())

    def word_index(self, kind: TermKind = "words") -> WordIndex:
        if kind not in self._word_indexes:
            living = zip(self.entries, self._alive.rows.tolist(), strict=True)
            rows = [getattr(entry, kind) if alive else NO_TERMS for entry, alive in living]
            counts = self._whole_counts(kind) if self._whole_counts else [self.counts(kind)]
            self._word_indexes[kind] = WordIndex(rows, counts)
        return self._word_indexes[kind]

    def counts(self, kind: TermKind) -> TermCounts:
        if kind not in self._own_counts:
            self._own_counts[kind] = TermCounts.of([getattr(e, kind) for e in self.living()])
        return self._own_counts[kind]

    def living(self) -> list[Entry]:
        return [self.entries[row] for row in self.row_of.values()]

    def joined(
        self, found: Sequence[Entry], vectors: Vectors, encoder: Encoder, counts: Counts
    ) -> "Shelf":
        """These rows beside some that a stored index has found, with their masked vectors."""
        shelf = Shelf(counts)
        shelf.update([*self.living(), *found], [])
        own = (
            [self.vectors(encoder, masked=True)[list(self.row_of.values())]] if self.row_of else []
        )
        for part in filter(len, [*own, vectors]):
            shelf._vectors[True].extend(part)
        return shelf

    def outlines(self) -> NDArray[np.uint32]:
        """The two sets of each row's `Outline`."""
        if waiting := self.entries[len(self._outlines) :]:
            self._outlines.extend([entry.outline for entry in waiting])
        return self._outlines.rows

    def vectors(self, encoder: Encoder, *, masked: bool) -> Vectors:
        vectors = self._vectors[masked]
        if waiting := self.entries[len(vectors) :]:
            living = np.flatnonzero(self._alive.rows[len(vectors) :]).tolist()
            if len(living) < len(waiting):
                # A withdrawn text may have been purged since, so it must not be stored again.
                stand_in = self.entries[next(iter(self.row_of.values()))]
                kept = set(living)
                waiting = [e if i in kept else stand_in for i, e in enumerate(waiting)]
            texts = [e.gist if masked else e.text for e in waiting]
            few = len(vectors) and len(texts) <= _FEW_CHANGES
            vectors.extend(list(map(encoder.query, texts)) if few else encoder.stored(texts))
        return vectors.rows

    def _withdraw(self, entry_id: str) -> None:
        if (row := self.row_of.pop(entry_id, None)) is not None:
            self._alive.rows[row] = False
            self._own_counts, self._word_indexes = {}, {}

    def _standing_number(self, entry: Entry) -> int:
        return self._standing_numbers.setdefault(entry.standing, len(self._standing_numbers))

    def _append(self, added: list[Entry]) -> None:
        self.row_of.update((entry.id, row) for row, entry in enumerate(added, len(self.entries)))
        self.entries += added
        if added:
            self._own_counts, self._word_indexes = {}, {}
        numbers = self._role_numbers
        self._alive.extend(np.ones(len(added)))
        self._roles.extend([numbers.setdefault(entry.role, len(numbers)) for entry in added])
        self._standings.extend(list(map(self._standing_number, added)))
        self._text_hashes.extend([hash(normal(entry.text)) for entry in added])
        self._tie_breaks.extend([zlib.crc32(entry.id.encode()) for entry in added])
