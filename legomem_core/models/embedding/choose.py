"""From an embedder's name to the embedder."""

from functools import cache

from legomem_core.models.embedding.joined import JoinedEmbedder
from legomem_core.models.embedding.onnx import OnnxEmbedder
from legomem_core.models.embedding.remote import PREFIX, RemoteEmbedder
from legomem_core.models.embedding.transformers import SentenceTransformerEmbedder
from legomem_core.records.protocols import Embedder

_E5 = OnnxEmbedder("intfloat/e5-small-v2", max_tokens=512)
_MINILM = OnnxEmbedder("sentence-transformers/all-MiniLM-L6-v2", max_tokens=256)
# E5's cosines span a quarter of MiniLM's range, so its share counts for less than it seems.
_DEFAULT = JoinedEmbedder({_E5: 0.92, _MINILM: 0.08})
_WITHOUT_TORCH: dict[str, Embedder] = {e.name: e for e in (_DEFAULT, _E5, _MINILM)}

DEFAULT_EMBEDDER = _DEFAULT.name
DEFAULT_MEGABYTES = 225


def canonical_name(name: str) -> str:
    """One spelling for one embedder, so that a bank can tell when it is given another."""
    spellings = {"default": DEFAULT_EMBEDDER} | {n.rpartition("/")[2]: n for n in _WITHOUT_TORCH}
    return spellings.get(name.strip(), name.strip())


def default_embedder() -> JoinedEmbedder:
    return _DEFAULT


@cache
def load_embedder(name: str) -> Embedder:
    """`default`, a sentence-transformers name or folder, `openai:MODEL`, or `openai:MODEL@URL`.

    Cheap: nothing is loaded or fetched before the first `embed`.
    """
    name = canonical_name(name)
    if name.startswith(PREFIX):
        return RemoteEmbedder(name)
    return _WITHOUT_TORCH.get(name) or SentenceTransformerEmbedder(name)
