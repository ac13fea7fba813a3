"""A BERT sentence-transformers model with mean pooling, run by ONNX Runtime instead of torch."""

import os
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from legomem_core.models.embedding.hub import cached_snapshot, derived_folder, require_reachable
from legomem_core.models.embedding.normalising import prefix_for, unit_rows
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.protocols import Vectors
from legomem_core.records.strings import one_line, storable

FILES = (
    "config.json",
    "tokenizer.json",
    # Unused here. Without them, sentence-transformers would make another model of the same cache.
    "tokenizer_config.json",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "model.safetensors",
)
_BATCH = 16
_CHARACTERS_PER_TOKEN_AT_MOST = 32


class OnnxEmbedder:
    def __init__(self, name: str, *, max_tokens: int) -> None:
        self.name = name
        self._max_tokens = max_tokens
        self._prefix = prefix_for(name)
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    @property
    def downloaded(self) -> bool:
        return all((cached_snapshot(self.name) / file).is_file() for file in FILES)

    def fetch(self, *, afresh: bool = True) -> None:
        """Download the model unless it is here."""
        if self.downloaded:
            return
        require_reachable(self.name, afresh=afresh)
        from huggingface_hub import hf_hub_download

        try:
            for file in FILES:
                hf_hub_download(self.name, file)
        except Exception as error:  # the client raises its transport's errors as they come
            raise EmbedderUnavailableError(
                f"The download of {self.name} failed ({one_line(str(error), 120)})."
            ) from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokenizer, session = self._load()
        longest = self._max_tokens * _CHARACTERS_PER_TOKEN_AT_MOST
        tokens = [tokenizer.encode(self._prefix + storable(text[:longest])).ids for text in texts]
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
                snapshot = cached_snapshot(self.name)
                try:
                    self._loaded = self._tokenizer(snapshot), _session(_graph(snapshot))
                except Exception as error:  # these libraries raise a bare Exception
                    raise EmbedderUnavailableError(
                        f"The embedder {self.name} cannot be loaded ({one_line(str(error), 120)})."
                        f" Delete {snapshot.parents[1]} and {derived_folder()} to fetch it again."
                    ) from error
            return self._loaded

    def _tokenizer(self, snapshot: Path) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(snapshot / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._max_tokens)
        return tokenizer


def _graph(snapshot: Path) -> Path:
    """Built once for each revision of a model. Its folder appears whole or not at all."""
    graph = derived_folder() / snapshot.name / "model.onnx"
    if not graph.is_file():
        from legomem_core.models.embedding.graph import write_graph

        derived_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=derived_folder()) as scratch:
            draft = Path(scratch) / "graph"
            draft.mkdir()
            write_graph(snapshot, draft / graph.name)
            try:
                draft.rename(graph.parent)
            except OSError:
                if not graph.is_file():  # else another process was quicker
                    raise
    return graph


def _session(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Threads that spin between calls take the cores from the search and from a chat model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        options.intra_op_num_threads = int(threads)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _summed_states(session: Any, tokens: list[list[int]]) -> Vectors:
    lengths = np.array(list(map(len, tokens)), np.int32)
    present = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(present.shape, np.int32)
    ids[present] = np.concatenate(tokens)
    states = session.run(None, {"ids": ids, "lengths": lengths})[0]
    summed: Vectors = np.einsum("btd,bt->bd", states, present.astype(np.float32))
    return summed
