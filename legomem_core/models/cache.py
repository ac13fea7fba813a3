"""Replies kept by their request, so that none is paid for twice."""

import json
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.records.protocols import ChatModel
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.strings import digest
from legomem_core.text.model_replies import ATTEMPTS


class ReplyCache:
    """A JSON line for each reply, under a hash of its request. A torn line is passed over."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._guard = threading.Lock()
        self._replies: dict[str, Reply | None] = {}
        for line in file.read_bytes().splitlines() if file and file.exists() else ():
            with suppress(ValueError, TypeError, RecursionError):
                key, reply = json.loads(line)
                self._replies[key] = reply and Reply.model_validate(reply)

    def get(self, key: str) -> Reply | None:
        return self._replies.get(key)

    def put(self, replies: Mapping[str, Reply | None]) -> None:
        """None takes a reply back."""
        with self._guard:
            self._replies.update(replies)
            if self._file:
                with self._file.open("a", encoding="utf-8") as stream:
                    for key, reply in replies.items():
                        stream.write(f"\n{json.dumps([key, reply and reply.model_dump()])}")


class CachedModel:
    """A model for one run."""

    def __init__(self, model: ChatModel, cache: ReplyCache) -> None:
        self._model, self._cache = model, cache
        self._keys: list[str] = []
        self.name, self.scripted = model.name, model.scripted
        # Two servers may give one name to different models.
        self._server = [model.endpoint.url] if isinstance(model, OpenAIChat) else []

    def complete(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 512,
        seed: int = 0,
    ) -> Reply:
        sent = [(message.role, message.content) for message in messages]
        key = digest(json.dumps([self.name, sent, schema, max_tokens, seed, *self._server]))
        retry = key in self._keys[-1:]
        self._keys.append(key)
        if not retry and (reply := self._cache.get(key)):
            return reply.model_copy(update={"cached": True})
        reply = self._model.complete(messages, schema=schema, max_tokens=max_tokens, seed=seed)
        self._cache.put({key: reply})
        return reply

    def forget_last(self) -> None:
        """After an error: an unusable reply that stayed would end every retry in the same way."""
        self._cache.put(dict.fromkeys(self._keys[-ATTEMPTS:]))
