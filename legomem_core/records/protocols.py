"""The four places where a part can be swapped."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.recall import Ask, Memory
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.runs.environment import Role, ToolResult, Verdict, WorkspaceChange

Vectors = NDArray[np.float32]


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def scripted(self) -> bool:
        """True when no model is behind the replies."""

    def complete(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 512,
        seed: int = 0,
    ) -> Reply:
        """Reply once, as JSON when given a schema. Raise `ModelError` after bounded retries."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of unit length for each text. May raise `EmbedderUnavailableError`."""


class Environment(Protocol):
    """The world of one run."""

    @property
    def context(self) -> str:
        """What every role is told: who the user is and what day it is."""

    @property
    def roles(self) -> Sequence[Role]: ...

    def call(self, role: str, tool: str, arguments: dict[str, Any]) -> ToolResult:
        """Run a tool. A wrong call gives an error that the agent can read; it never raises."""

    def verdict(self, answer: str) -> Verdict | None:
        """Judge the final state. None when the task has no checker."""

    def changes(self) -> list[WorkspaceChange]: ...

    def close(self) -> None: ...


class Retriever(Protocol):
    """The memory of one run."""

    def recall(self, ask: Ask) -> Memory: ...
