"""A chat model on OpenAI, or on any server that speaks its protocol."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from legomem_core.models.dialect import REASONING_TOKENS, Dialect, JsonMode, RefusedError
from legomem_core.models.endpoint import Endpoint
from legomem_core.models.truncation import PromptCounts, refuse_a_cut_prompt
from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.strings import compact_json, digest, one_line, storable

if TYPE_CHECKING:
    from legomem_core.models.connection import Connection

TIMEOUT = 120.0
RETRIES = 2
_FEWEST_TOKENS = 16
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
        self._takes_schemas = False
        self._refused_schemas: dict[str, JsonMode] = {}
        self._counts = PromptCounts(endpoint.label)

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
        """A reply's tokens include those of the requests that it took to get it."""
        schema_key = digest(compact_json(schema))
        mode = self._refused_schemas.get(schema_key, self._dialect.json)
        dialect = replace(self._dialect, json=mode)
        replies: list[Reply] = []
        resized = about_one_schema = False
        while True:  # ends, since the limit is enlarged once and all else is only given up
            prompt = dialect.prompt(messages, schema)
            may_enlarge = not resized and dialect.allowance < REASONING_TOKENS
            changed = replace(dialect, allowance=REASONING_TOKENS)
            try:
                replies.append(self.send(prompt, dialect.options(schema, max_tokens, seed)))
            except RefusedError as refusal:
                about_one_schema |= refusal.about_one_schema
                if not (refusal.limit_reached and may_enlarge):
                    changed = dialect.after_refusal(refusal)
                if changed == dialect:
                    raise
            else:
                if not (replies[-1].cut_off and may_enlarge):
                    break
            resized |= changed.allowance != dialect.allowance
            dialect = changed
        self._learn(dialect, schema_key if schema else "", about_one_schema)

        def without_schema() -> int:
            replies.insert(0, self.send(prompt, dialect.options(None, _FEWEST_TOKENS, seed)))
            return replies[0].prompt_tokens

        sent_schema = schema_key if schema and dialect.json == "schema" else ""
        self._counts.check(prompt, sent_schema, replies[-1].prompt_tokens, without_schema)
        return _with_tokens_of_all(replies)

    def _learn(self, dialect: Dialect, schema_key: str, about_one_schema: bool) -> None:
        """One schema that is refused says nothing about the next, unless the server takes none."""
        if schema_key and dialect.json == "schema":
            self._takes_schemas = True
        elif schema_key and (about_one_schema or self._takes_schemas):
            self._refused_schemas[schema_key] = dialect.json
        if not schema_key or schema_key in self._refused_schemas:
            dialect = replace(dialect, json=self._dialect.json)
        self._dialect = dialect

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
        refuse_a_cut_prompt(server, messages, reply.prompt_tokens)
        return reply

    @cached_property
    def _connection(self) -> "Connection":
        from legomem_core.models.connection import Connection

        return Connection(self.endpoint, self._timeout, self._retries)


def _read(body: dict[str, Any], endpoint: Endpoint) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    ending = str(choice.get("finish_reason"))
    if ending.startswith("content_filter"):
        reason = one_line(endpoint.quoted(ending))
        raise ModelError(f"{endpoint.label} withheld the reply: its filter stopped it ({reason}).")
    message = choice["message"]
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    if not content.strip() and ending != "length":  # vLLM may take a whole reply for a thought
        content = message.get("reasoning_content") or message.get("reasoning") or content
    read, written = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
    if read:  # Gemini counts thinking in the total alone
        written = max(written, _count(usage.get("total_tokens")) - read)
    return Reply(
        text=endpoint.without_key(content),
        prompt_tokens=read,
        completion_tokens=written,
        cut_off=ending == "length",
    )


def _with_tokens_of_all(replies: Sequence[Reply]) -> Reply:
    read = sum(reply.prompt_tokens for reply in replies)
    written = sum(reply.completion_tokens for reply in replies)
    return replies[-1].model_copy(update={"prompt_tokens": read, "completion_tokens": written})


def _count(tokens: Any) -> int:
    """One that cannot be true is as good as none."""
    try:
        return int(tokens) if 0 <= int(tokens) <= _MOST_TOKENS else 0
    except (ValueError, TypeError, OverflowError):
        return 0
