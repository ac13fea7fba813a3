"""Several embedders as one."""

from collections.abc import Mapping, Sequence
from math import sqrt

import numpy as np

from legomem_core.models.embedding.onnx import OnnxEmbedder
from legomem_core.records.protocols import Vectors


class JoinedEmbedder:
    """Their vectors end to end: a cosine is the mean of theirs, weighted by the shares."""

    def __init__(self, shares: Mapping[OnnxEmbedder, float]) -> None:
        self.shares = shares
        self.name = "+".join(part.name.rpartition("/")[2] for part in shares)

    @property
    def downloaded(self) -> bool:
        return all(part.downloaded for part in self.shares)

    def fetch(self) -> None:
        for part in self.shares:
            part.fetch()

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.hstack([part.embed(texts) * sqrt(share) for part, share in self.shares.items()])
