"""A chat model on OpenAI, or on any server that speaks its protocol."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from legomem_core.models.dialect import Dialect, RefusedError
from legomem_core.models.endpoint import Endpoint
from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.strings import one_line, storable

if TYPE_CHECKING:
    from legomem_core.models.connection import Connection

TIMEOUT = 120.0
RETRIES = 2
_SMALLEST_CONTEXT = 1024
_LONGEST_REPLY = 200_000
_MOST_TOKENS = 10**8


class OpenAIChat:
    scripted = False

    def __init__(
        self, endpoint: Endpoint, *, timeout: float = TIMEOUT, retries: int = RETRIES
    ) -> None:
        self.endpoint = endpoint
        self._timeout = timeout
        self._retries = retries
        self._dialect = Dialect()

    @property
    def name(self) -> str:
        return self.endpoint.model

    def complete(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 512,
        seed: int = 0,
    ) -> Reply:
        dialect = self._dialect
        while True:  # ends, since a dialect only ever gives things up
            try:
                reply = self.send(messages, dialect.options(schema, max_tokens, seed))
            except RefusedError as refusal:
                if (plainer := dialect.after_refusal(refusal.complaint)) == dialect:
                    raise
                dialect = plainer
                continue
            if reply.cut_off and not reply.text and not dialect.reasons:
                dialect = replace(dialect, reasons=True)
                continue
            # One schema that is refused says nothing about the next.
            self._dialect = replace(dialect, json="schema")
            return reply

    def send(self, messages: Sequence[Message], options: dict[str, Any]) -> Reply:
        """One request with exactly these options."""
        sent = [{"role": m.role, "content": storable(m.content)} for m in messages]
        body = {"messages": sent, "model": storable(self.name), **options}
        text, server = self._connection.post("/chat/completions", body), self.endpoint.label
        try:
            reply = _read(json.loads(text), self.endpoint)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            began = one_line(self.endpoint.quoted(text), 120)
            raise ModelError(f"{server} sent something that is no chat reply: {began}") from None
        if len(reply.text) > _LONGEST_REPLY:
            raise ModelError(
                f"{server} sent a reply of {len(reply.text):,} characters. "
                f"One may have {_LONGEST_REPLY:,}."
            )
        if _prompt_was_cut(messages, reply.prompt_tokens):
            raise ModelError(
                f"{server} read only {reply.prompt_tokens:,} tokens of a longer prompt. "
                "Raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        return reply

    @cached_property
    def _connection(self) -> "Connection":
        from legomem_core.models.connection import Connection

        return Connection(self.endpoint, self._timeout, self._retries)


def _read(body: dict[str, Any], endpoint: Endpoint) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    content = choice["message"].get("content") or choice["message"].get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    return Reply(
        text=endpoint.without_key(content),
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=_count(usage.get("completion_tokens")),
        cut_off=choice.get("finish_reason") == "length",
    )


def _count(tokens: Any) -> int:
    """One that cannot be true is as good as none."""
    try:
        return int(tokens) if 0 <= int(tokens) <= _MOST_TOKENS else 0
    except (ValueError, TypeError, OverflowError):
        return 0


def _prompt_was_cut(messages: Sequence[Message], tokens_read: int) -> bool:
    """Ollama drops what does not fit and says nothing, but its count of tokens gives it away."""
    if tokens_read < _SMALLEST_CONTEXT:
        return False
    words = sum(len(re.findall(r"[^\W_]+", message.content)) for message in messages)
    characters = sum(len(" ".join(message.content.split())) for message in messages)
    filled_a_context = tokens_read.bit_count() == 1 and tokens_read > _SMALLEST_CONTEXT
    return words > tokens_read or (filled_a_context and characters > 4.5 * tokens_read)
