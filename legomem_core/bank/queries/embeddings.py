"""A bank's embedder, with the vectors that it has already made."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from legomem_core.models.embedding.choose import DEFAULT_EMBEDDER, canonical_name, load_embedder
from legomem_core.models.embedding.normalising import unit_rows
from legomem_core.models.embedding.remote import RemoteEmbedder
from legomem_core.records.errors import EmbedderMismatchError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import Embedder, Vectors
from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import digest
from legomem_core.store.lance_table import release_memory
from legomem_core.store.store import CANNOT_STORE, Store
from legomem_core.text.shell_commands import quoted

_TEXTS_PER_REPORT, _TEXTS_PER_WRITE = 64, 2048
_SWEPT_FROM, _SWEPT_AT_GROWTH = 1000, 1.25
_UNRELATED_AT_MOST = 0.9
_UNRELATED = [
    "Water the tomatoes before it gets hot",
    "Translate this poem into French",
    "What is the capital of Peru",
    "Fix the failing unit test",
    "Find a recipe for lentil soup",
    "Renew the car insurance",
    "Explain how tides work",
    "Tune the piano in the hall",
]
_TRANSLATED = [
    "天热之前给西红柿浇水",
    "Переведи это стихотворение на французский",
    "秘鲁的首都是哪里",
]
"""The first three of those."""
_UNDERSTOOD = 0.3


def as_embedder(embedder: str | Embedder) -> Embedder:
    return load_embedder(canonical_name(embedder)) if isinstance(embedder, str) else embedder


def _require_fit_to_record(store: Store, embedder: Embedder) -> None:
    if isinstance(embedder, RemoteEmbedder) and embedder.name != store.embedder:
        embedder.refuse_a_secret_in_the_name()


def embedder_for(store: Store, chosen: Embedder | None) -> Embedder:
    """The chosen one, else the bank's, else the default. Refuses any but the bank's."""
    recorded = store.embedder
    if chosen is None:
        return load_embedder(recorded or DEFAULT_EMBEDDER)
    if recorded and recorded != chosen.name:
        _require_fit_to_record(store, chosen)
        raise EmbedderMismatchError(
            f"This bank was embedded with {recorded}, and cannot be searched with {chosen.name}."
            f" To switch, run: legomem --bank {quoted(str(store.folder))} reembed"
            f" {quoted(chosen.name)}"
        )
    return chosen


class Embeddings:
    def __init__(
        self,
        store: Store,
        embedder: Embedder,
        in_use: Callable[[], set[str]] | None = None,
        *,
        must_store: bool = False,
    ) -> None:
        """`in_use` gives the hashes of the bank's texts. Others' vectors are removed in time.
        Unless it `must_store` them, it gives its vectors even where the bank cannot take them."""
        _require_fit_to_record(store, embedder)
        self.embedder = embedder
        self.key = embedder.vector_key if isinstance(embedder, RemoteEmbedder) else embedder.name
        """What its vectors are stored under."""
        self._store = store
        self._in_use = in_use
        self._must_store = must_store

    @cached_property
    def unrelated(self) -> float:
        vectors = self._unrelated_vectors
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return float(np.clip(np.median(cosines), 0, _UNRELATED_AT_MOST))

    @cached_property
    def multilingual(self) -> bool:
        """Whether a translation lies nearer to its original than to the other sentences."""
        cosines = self.embedder.embed(_TRANSLATED) @ self._unrelated_vectors.T
        lead = np.diagonal(cosines) - np.median(cosines, axis=1)
        return bool(lead.mean() > _UNDERSTOOD * (1 - self.unrelated))

    @cached_property
    def _unrelated_vectors(self) -> Vectors:
        return self.embedder.embed(_UNRELATED)

    def centred(self, vectors: Vectors) -> Vectors:
        """Less what all texts share, so that unrelated ones have a cosine near 0 with any model."""
        shared = self._unrelated_vectors.mean(axis=0)
        return unit_rows(vectors - shared) if len(vectors) else vectors

    def query(self, text: str) -> Vectors:
        vector: Vectors = self.embedder.embed([text])[0]
        return vector

    def stored(self, texts: Sequence[str], progress: Progress = unwatched) -> Vectors:
        """A row for each text. What has to be embedded is kept, even if the work is cut short."""
        if not texts:
            return np.empty((0, 0), np.float32)
        hashes = {text: digest(text) for text in texts}
        found = self._store.vectors.get(self.key, list(hashes.values()))
        missing = sorted((text for text in hashes if hashes[text] not in found), key=len)
        fresh: dict[str, Vectors] = {}
        try:
            for start in range(0, len(missing), _TEXTS_PER_REPORT):
                batch = missing[start : start + _TEXTS_PER_REPORT]
                fresh.update(
                    zip(map(hashes.__getitem__, batch), self.embedder.embed(batch), strict=True)
                )
                if len(fresh) >= _TEXTS_PER_WRITE:
                    found, fresh = found | self._keep(fresh), {}
                progress(start + len(batch), len(missing))
        finally:
            found |= self._keep(fresh)
        if missing:
            self._sweep(len(missing), set(hashes.values()))
        rows = np.array([found[hashes[text]] for text in texts], np.float32)
        del found
        release_memory()
        return rows

    def _sweep(self, added: int, just_used: set[str]) -> None:
        """Each time the table has grown by a quarter, since it takes reading every unit."""
        after = self._store.vectors.count()
        before = after - added
        if self._in_use and before >= _SWEPT_FROM and not is_read_only():
            steps = [int(math.log(count, _SWEPT_AT_GROWTH)) for count in (before, after)]
            if steps[0] < steps[1]:
                wanted = self._in_use() | just_used
                with suppress(*CANNOT_STORE), self._store.readers_lock():
                    self._store.vectors.sweep(wanted)

    def _keep(self, fresh: dict[str, Vectors]) -> dict[str, Vectors]:
        if fresh and self._must_store:
            with self._store.lock():
                self._put(fresh)
        elif fresh:
            with suppress(*CANNOT_STORE), self._store.readers_lock():
                self._put(fresh)
        return fresh

    def _put(self, fresh: dict[str, Vectors]) -> None:
        if not self._store.embedder:
            self._store.record_embedder(self.embedder.name)
        self._store.vectors.put(self.key, list(fresh), np.array(list(fresh.values()), np.float32))
