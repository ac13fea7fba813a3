"""The embedded model as a `ChatModel`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from legomem_core.models.dialect import temperature_for
from legomem_core.models.local.server import server_for
from legomem_core.records.runs.chat import Message, Reply


class LocalModel:
    scripted = False

    def __init__(self, file: Path) -> None:
        self._file = file

    @property
    def name(self) -> str:
        return self._file.stem

    def complete(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 512,
        seed: int = 0,
    ) -> Reply:
        options: dict[str, Any] = {
            "max_tokens": max_tokens,
            "seed": seed,
            "temperature": temperature_for(seed),
        }
        server = server_for(self._file)
        return server.chat.send(messages, options | (server.held_to(schema) if schema else {}))
