"""Keeps a bank's map in step with the bank, and its layout in the bank."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from heapq import nsmallest
from zlib import crc32

import numpy as np
from pydantic import ValidationError

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.layout import draw, extend, only_of
from legomem_core.atlas.points import Level, Point, points_of
from legomem_core.atlas.word_vectors import word_vectors
from legomem_core.bank.bank import Bank
from legomem_core.extract.tool_purpose import HARMLESS, closes_run, purpose_of_step
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import Vectors
from legomem_core.records.revision import Revision
from legomem_core.records.stored.caches import Layout
from legomem_core.records.unit import LIVE, Unit
from legomem_core.store.heads.heads import Heads
from legomem_core.store.store import CANNOT_STORE
from legomem_core.text.particulars import mask

WORDS = "words"
SAMPLE = 2000
"""Of a large bank's units, how many the map draws beside its skills."""


class Keeper:
    """Call `update` from one thread at a time."""

    def __init__(self, bank: Bank, level: Level) -> None:
        self._bank, self._level = bank, level
        self._made: tuple[Mapping[str, Revision], str, Atlas] | None = None
        self._points: dict[str, list[Point]] = {}
        self._grouped: tuple[Atlas, Atlas, dict[str, str]] | None = None
        self.why_words = ""
        """Why the embedder was not used, if it was not."""

    def current(self) -> Atlas | None:
        """None when the bank or its embedder changed after the last update."""
        if self._made is None:
            return None
        heads, embedder, atlas = self._made
        same = heads is self._bank.store.heads() and embedder == self._bank.search.embedder.name
        return atlas if same else None

    def update(self, progress: Progress = unwatched, *, redraw: bool = False) -> Atlas:
        heads, embedder = self._bank.store.heads(), self._bank.search.embedder.name
        self._points = {
            r.id: self._points.get(r.id) or points_of(r, self._level)
            for r in heads.many(sorted(_drawn(heads)))
        }
        points = [point for own in self._points.values() for point in own]
        if not redraw and (last := self._last_of(points, embedder)):
            atlas = last.with_points(points)
        else:
            atlas = self._laid_out(points, embedder, progress, redraw)
        self._made = heads, embedder, atlas
        return atlas

    def by_skill(self, atlas: Atlas) -> Atlas:
        """A map of full tasks, grouped by what is done."""
        last = self._grouped
        if last is None or last[0] is not atlas:
            known, actions = last[2] if last else {}, {}

            def action_of(point: Point) -> str:
                revision = point.revision
                actions[revision.id] = known.get(revision.id) or _what_is_done(revision.unit)
                return actions[revision.id]

            last = self._grouped = atlas, atlas.grouped_by_skill(action_of), actions
        return last[1]

    def _last_of(self, points: list[Point], embedder: str) -> Atlas | None:
        """The last map, if it has these very texts."""
        last = self._made[2] if self._made else None
        if last is None or last.layout.space != embedder or len(last.points) != len(points):
            return None
        pairs = zip(last.points, points, strict=True)
        return last if all(a is b or (a.id, a.text) == (b.id, b.text) for a, b in pairs) else None

    def _laid_out(
        self, points: list[Point], embedder: str, progress: Progress, redraw: bool
    ) -> Atlas:
        space, vectors = self._vectors([point.text for point in points], embedder, progress)
        progress(0, 0)
        before = None if redraw else self._layout(space)
        layout = extend(before, points, vectors) if before else draw(points, vectors, space)
        if layout is not before and points:
            self._save(layout, points)
        return Atlas(self._level, points, vectors, layout)

    def vector_of(self, task: str, atlas: Atlas) -> Vectors:
        if atlas.layout.space == WORDS:
            return np.asarray(word_vectors([mask(task)])[0])
        return self._bank.search.query_vector(task)

    def _vectors(self, texts: list[str], embedder: str, progress: Progress) -> tuple[str, Vectors]:
        try:
            vectors = self._embedded(texts, embedder, progress)
        except EmbedderUnavailableError as error:
            self.why_words = str(error)
            return WORDS, word_vectors([mask(text) for text in texts])
        self.why_words = ""
        return embedder, vectors

    def _embedded(self, texts: list[str], embedder: str, progress: Progress) -> Vectors:
        """Only texts that the last map lacks are looked up."""
        last = self._made[2] if self._made else None
        if last is None or last.layout.space != embedder or not last.points:
            return self._bank.search.vectors(texts, progress)
        known = {point.text: row for row, point in enumerate(last.points)}
        vectors = last.vectors[[known.get(text, 0) for text in texts]]
        if new := [row for row, text in enumerate(texts) if text not in known]:
            vectors[new] = self._bank.search.vectors([texts[row] for row in new], progress)
        return vectors

    def _layout(self, space: str) -> Layout | None:
        if self._made and self._made[2].layout.space == space and self._made[2].points:
            return self._made[2].layout
        try:
            layout = self._bank.store.documents.layouts.get(self._name(space))
        except ValidationError:
            return None
        return layout if layout and layout.space == space else None

    def _save(self, layout: Layout, points: Sequence[Point]) -> None:
        store = self._bank.store
        with suppress(*CANNOT_STORE), store.readers_lock():
            kept = only_of(layout, store.heads(), points)
            store.documents.layouts.put(self._name(layout.space), kept)

    def _name(self, space: str) -> str:
        """A day without the embedder does not cost the bank its real layout."""
        name = self._level + ", a sample" * self._bank.store.heads().is_large
        return f"{name} by words" if space == WORDS else name


def _drawn(heads: Heads) -> Iterable[str]:
    """A unit's lot goes by its id, so the sample stays nearly the same as the bank grows."""
    if not heads.is_large:
        return heads
    census, kept = heads.census, (*LIVE, "rejected")
    units, skills = (census.ids_of(census.having([kind], kept)) for kind in ("run", "skill"))
    return [*skills, *nsmallest(SAMPLE, units, key=lambda unit_id: crc32(unit_id.encode()))]


def _what_is_done(unit: Unit) -> str:
    """The actions that change something; failing those, the look-ups."""
    calls = [s for s in unit.steps if s.kind == "call" and not closes_run(s.tool, s.arguments)]
    changes = [step for step in calls if purpose_of_step(step) not in HARMLESS]
    named = ", ".join(sorted(set(map(action_of_step, changes or calls))))
    return re.sub(r"[_.]+", " ", named) or "No call"
