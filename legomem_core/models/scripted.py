"""A chat model with no model behind it, for tests and reference solutions."""

from collections.abc import Iterable, Sequence
from typing import Any

from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.strings import compact_json


class ScriptedModel:
    """Gives its replies in order. It counts no tokens, since none were spent."""

    name = "scripted"
    scripted = True

    def __init__(self, replies: Iterable[str | dict[str, Any]]) -> None:
        self._replies = iter(replies)
        self.received: list[list[Message]] = []

    def complete(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 512,
        seed: int = 0,
    ) -> Reply:
        self.received.append(list(messages))
        reply = next(self._replies, None)
        if reply is None:
            raise ModelError("The scripted model has no reply left.")
        return Reply(text=reply if isinstance(reply, str) else compact_json(reply))
