"""An embedder behind an OpenAI-compatible endpoint."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from legomem_core.models.dialect import RefusedError
from legomem_core.models.embedding.normalising import prefix_for, unit_rows
from legomem_core.models.endpoint import OPENAI_URL, Endpoint, checked_url
from legomem_core.records.errors import EmbedderUnavailableError, LegomemError, ModelError
from legomem_core.records.protocols import Vectors
from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import one_line, storable

if TYPE_CHECKING:
    from legomem_core.models.connection import Connection

PREFIX = "openai:"
# A token is at least a byte, so these keep within 8,192 tokens an input and 300,000 a call.
_MAX_BYTES, _BATCH = 8000, 36
_TIMEOUT_SECONDS, _RETRIES = 30, 2
_LARGEST_NUMBER = 1e15  # the sum of the squares has to fit 32 bits


class RemoteEmbedder:
    """Named `openai:MODEL` for OpenAI itself, and `openai:MODEL@URL` for any other server."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model, at, rest = name.removeprefix(PREFIX).partition("@http")
        self._url = f"http{rest}" if at else OPENAI_URL
        self._prefix, self._batch = prefix_for(self._model), _BATCH
        # A bank may hold this model's vectors of texts without the prefix. The two must not mix.
        self.vector_key = f"{name} {self._prefix}".strip()

    def refuse_a_secret_in_the_name(self) -> None:
        """A bank and its exports keep the name. One that already has such a name may use it."""
        try:
            checked_url(self._url)
        except LegomemError as error:
            raise LegomemError(f"The embedder's name is refused. {error}") from None

    def embed(self, texts: Sequence[str]) -> Vectors:
        if is_read_only():
            raise EmbedderUnavailableError("A read-only demo asks no server for vectors.")
        endpoint, inputs = self._endpoint(), [_sendable(self._prefix + text) for text in texts]
        try:
            return unit_rows(np.vstack(list(self._in_batches(endpoint, inputs))))
        except (LegomemError, ValueError) as error:
            raise EmbedderUnavailableError(
                f"The embedder {self.name} gave no vectors. {error}"
            ) from None

    def _in_batches(self, endpoint: Endpoint, inputs: list[str]) -> Iterator[Vectors]:
        """A batch that is refused is halved. The size is kept only if all texts then go through."""
        size, done = self._batch, 0
        while batch := inputs[done : done + size]:
            try:
                yield _vectors(endpoint, batch)
                done += len(batch)
            except RefusedError:
                if len(batch) == 1:
                    raise
                size = len(batch) // 2
        self._batch = size

    def _endpoint(self) -> Endpoint:
        """A bank from someone else can name any server: a key goes only where its owner said."""
        key = ""
        if self._url == OPENAI_URL:
            if not os.environ.get("OPENAI_API_KEY"):
                raise EmbedderUnavailableError(f"The embedder {self.name} needs OPENAI_API_KEY.")
            key = os.environ["OPENAI_API_KEY"]
        elif os.environ.get("LEGOMEM_EMBEDDER", "").strip() == self.name:
            key = os.environ.get("LEGOMEM_EMBEDDER_KEY", "")
        return Endpoint(self._url, self._model, key)


def _vectors(endpoint: Endpoint, inputs: list[str]) -> Vectors:
    body = {"model": endpoint.model, "input": inputs}
    text = _connection(endpoint).post("/embeddings", body)
    try:
        # Gemini leaves out an index of 0. Rows that all lack one stay in their order.
        items = sorted(json.loads(text)["data"], key=lambda item: item.get("index") or 0)
        rows = np.array([item["embedding"] for item in items], float)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        rows = np.empty(0)
    shaped = rows.ndim == 2 and rows.size and len(rows) == len(inputs)
    if not (shaped and (abs(rows) < _LARGEST_NUMBER).all()):
        began = one_line(endpoint.quoted(text), 120)
        raise ModelError(f"{endpoint.label} sent no row of numbers for each text: {began}")
    return rows.astype(np.float32)


@lru_cache(maxsize=8)
def _connection(endpoint: Endpoint) -> "Connection":
    from legomem_core.models.connection import Connection

    return Connection(endpoint, _TIMEOUT_SECONDS, _RETRIES)


def _sendable(text: str) -> str:
    return storable(text).encode()[:_MAX_BYTES].decode(errors="ignore").strip() or "(empty)"
