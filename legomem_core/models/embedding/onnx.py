"""A sentence-transformers model with mean pooling, run by ONNX Runtime instead of torch."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from legomem_core.models.embedding.hub import cached_snapshot, require_reachable
from legomem_core.models.embedding.vectors import unit_rows
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.protocols import Vectors
from legomem_core.records.text import one_line, storable

_GRAPH, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_BATCH = 16
_CHARACTERS_PER_TOKEN_AT_MOST = 32


class OnnxEmbedder:
    def __init__(self, name: str, *, repository: str, max_tokens: int) -> None:
        self.name = name
        self._repository = repository
        self._max_tokens = max_tokens
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    @property
    def folder(self) -> Path:
        return cached_snapshot(self._repository)

    @property
    def downloaded(self) -> bool:
        return all((self.folder / file).is_file() for file in (_GRAPH, _TOKENIZER))

    def fetch(self, *, afresh: bool = True) -> None:
        """Download the model (90 MB) unless it is here."""
        if self.downloaded:
            return
        require_reachable(self._repository, afresh=afresh)
        from huggingface_hub import hf_hub_download

        try:
            for file in (_TOKENIZER, _GRAPH):
                hf_hub_download(self._repository, file)
        except Exception as error:  # the client raises its transport's errors as they come
            raise EmbedderUnavailableError(
                f"The download of {self._repository} failed ({one_line(str(error), 120)})."
            ) from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokenizer, session = self._load()
        longest = self._max_tokens * _CHARACTERS_PER_TOKEN_AT_MOST
        tokens = [tokenizer.encode(storable(text[:longest])).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda position: len(tokens[position]))
        sums = np.empty((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            sums[batch] = _summed_states(session, [tokens[position] for position in batch])
        return unit_rows(sums)

    def _load(self) -> tuple[Any, Any]:
        with self._lock:
            if self._loaded is None:
                self.fetch(afresh=False)
                try:
                    self._loaded = self._tokenizer(), self._session()
                except Exception as error:  # both libraries raise a bare Exception
                    raise EmbedderUnavailableError(
                        f"The embedder in {self.folder.parents[1]} cannot be loaded"
                        f" ({one_line(str(error), 120)}). Delete that folder to fetch it again."
                    ) from error
            return self._loaded

    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.folder / _TOKENIZER))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._max_tokens)
        return tokenizer

    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Threads that spin between calls take the cores from the search and from a chat model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
            options.intra_op_num_threads = int(threads)
        return onnxruntime.InferenceSession(
            self.folder / _GRAPH, options, providers=["CPUExecutionProvider"]
        )


def _summed_states(session: Any, tokens: list[list[int]]) -> Vectors:
    ids = np.zeros((len(tokens), max(map(len, tokens))), np.int64)
    present = np.zeros_like(ids)
    for row, sequence in enumerate(tokens):
        ids[row, : len(sequence)] = sequence
        present[row, : len(sequence)] = 1
    inputs = {"input_ids": ids, "attention_mask": present, "token_type_ids": np.zeros_like(ids)}
    states = session.run(None, inputs)[0]
    summed: Vectors = np.einsum("btd,bt->bd", states, present.astype(np.float32))
    return summed
