"""Embedders and the reranker that need sentence-transformers, the optional extra `embedders`."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from legomem_core.models.embedding.hub import require_reachable
from legomem_core.models.embedding.normalising import prefix_for, unit_rows
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.protocols import Vectors
from legomem_core.records.strings import one_line, storable
from legomem_core.text.shell_commands import install_command

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_loading = threading.Lock()


class SentenceTransformerEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._prefix = prefix_for(name)

    def embed(self, texts: Sequence[str]) -> Vectors:
        with _loading:
            model = _load("SentenceTransformer", self.name)
        prefixed = [self._prefix + storable(text) for text in texts]
        return unit_rows(model.encode(prefixed, show_progress_bar=False))


def rerank(query: str, texts: Sequence[str]) -> Vectors:
    """How well each text fits the query, from 0 to 1, by a cross-encoder that reads both."""
    with _loading:
        model = _load("CrossEncoder", RERANKER)
    pairs = [(storable(query), storable(text)) for text in texts]
    logits = model.predict(pairs, activation_fn=lambda logit: logit, show_progress_bar=False)
    # Its logits span about ±10: a plain sigmoid would give nearly every candidate 0 or 1.
    return np.asarray(1 / (1 + np.exp(-logits / 4)), np.float32)


@cache
def _load(kind: str, name: str) -> Any:
    try:
        import sentence_transformers
    except ImportError as error:
        raise EmbedderUnavailableError(
            f"The model {name} needs sentence-transformers. Run: {install_command('embedders')}"
        ) from error
    model = getattr(sentence_transformers, kind)
    try:
        return model(name, local_files_only=True)
    except (OSError, ValueError) as error:
        if Path(name).exists():
            raise _unusable(name, error) from error
    require_reachable(name if "/" in name else f"sentence-transformers/{name}")
    try:
        return model(name)
    except (OSError, ValueError) as error:
        raise _unusable(name, error) from error


def _unusable(name: str, error: Exception) -> EmbedderUnavailableError:
    return EmbedderUnavailableError(f"The model {name} cannot be loaded ({one_line(str(error))}).")
