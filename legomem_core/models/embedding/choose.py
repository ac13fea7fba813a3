"""From an embedder's name to the embedder."""

from functools import cache

from legomem_core.models.embedding.onnx import OnnxEmbedder
from legomem_core.models.embedding.remote import PREFIX, RemoteEmbedder
from legomem_core.models.embedding.transformers import SentenceTransformerEmbedder
from legomem_core.records.protocols import Embedder

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def canonical_name(name: str) -> str:
    """One spelling for one embedder, so that a bank can tell when it is given another."""
    name = name.strip()
    return DEFAULT_EMBEDDER if name in ("default", DEFAULT_EMBEDDER.partition("/")[2]) else name


@cache
def default_embedder() -> OnnxEmbedder:
    return OnnxEmbedder(DEFAULT_EMBEDDER, repository="Xenova/all-MiniLM-L6-v2", max_tokens=256)


@cache
def load_embedder(name: str) -> Embedder:
    """A sentence-transformers name or folder, `openai:MODEL`, or `openai:MODEL@URL`.

    Cheap: nothing is loaded or fetched before the first `embed`.
    """
    name = canonical_name(name)
    if name == DEFAULT_EMBEDDER:
        return default_embedder()
    if name.startswith(PREFIX):
        return RemoteEmbedder(name)
    return SentenceTransformerEmbedder(name)
