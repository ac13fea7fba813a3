"""A chat model on OpenAI, or on any server that speaks its protocol."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from legomem_core.models.dialect import Dialect
from legomem_core.models.endpoint import OPENAI_URL, Endpoint
from legomem_core.records.chat import Message, Reply
from legomem_core.records.errors import ModelError
from legomem_core.records.text import one_line, storable

if TYPE_CHECKING:
    import openai

TIMEOUT = 120.0
RETRIES = 2
_CONNECT_TIMEOUT = 5.0
_SMALLEST_CONTEXT = 1024
_ADVICE = {
    401: "Check the API key.",
    403: "Check the API key.",
    404: "Check the model's name, and that the URL ends in /v1.",
    429: "It is busy, or the account is out of quota.",
}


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
        """One request with exactly these options, repeated on 429, 5xx and silence."""
        import openai

        sent: list[Any] = [{"role": m.role, "content": storable(m.content)} for m in messages]
        server, tries = f"The model server at {self.endpoint.host}", self._retries + 1
        # `from None` throughout: the client's own errors quote the server, which may quote the key.
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.name, messages=sent, extra_body=options
            )
        except openai.APITimeoutError:
            raise ModelError(
                f"{server} gave no answer within {self._timeout:g} s (tries: {tries})."
            ) from None
        except openai.APIConnectionError:
            raise ModelError(f"{server} cannot be reached. Is it running?") from None
        except openai.APIStatusError as error:
            complaint = self._without_key(_complaint(error.body))
            status = error.status_code
            text = (
                f"{server} answered {status}: {one_line(complaint, 300)} {_ADVICE.get(status, '')}"
            )
            if status in (400, 422):
                raise RefusedError(text.strip(), complaint) from None
            raise ModelError(text.strip()) from None
        try:
            reply = _read(response.http_response.json())
        except (ValueError, LookupError, TypeError, AttributeError):
            began = one_line(self._without_key(response.http_response.text), 120)
            raise ModelError(f"{server} sent something that is no chat reply: {began}") from None
        if _prompt_was_cut(messages, reply.prompt_tokens):
            raise ModelError(
                f"{server} read only {reply.prompt_tokens:,} tokens of a longer prompt. "
                "Raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        return reply

    def _without_key(self, text: str) -> str:
        key = self.endpoint.key_to_send
        text = re.sub(r"\bsk-[\w*-]{6,}", "[key]", text)
        return storable(text.replace(key, "[key]") if key else text)

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        key = self.endpoint.key_to_send or "none"
        headers: dict[str, Any] = {}
        if self.endpoint.url != OPENAI_URL:
            headers = dict.fromkeys(_ambient_headers(), openai.omit)
        on_this_machine = urlsplit(self.endpoint.url).hostname in ("127.0.0.1", "localhost", "::1")
        return openai.OpenAI(
            base_url=self.endpoint.url,
            api_key=key,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_TIMEOUT)),
            max_retries=self._retries,
            http_client=openai.DefaultHttpxClient(
                trust_env=not on_this_machine, follow_redirects=False
            ),
        )


class RefusedError(ModelError):
    """The server would not take the request in this form."""

    def __init__(self, message: str, complaint: str = "") -> None:
        super().__init__(message)
        self.complaint = complaint


def _ambient_headers() -> list[str]:
    """What the client takes from the environment, which was meant for OpenAI."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    names = [name for name in names if name.lower() != "authorization"]
    return ["OpenAI-Organization", "OpenAI-Project", *names]


def _complaint(body: object) -> str:
    return str(body.get("message") or body if isinstance(body, dict) else body or "")


def _read(body: dict[str, Any]) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    content = choice["message"].get("content") or choice["message"].get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    return Reply(
        text=storable(content),
        prompt_tokens=usage.get("prompt_tokens") or 0,
        completion_tokens=usage.get("completion_tokens") or 0,
        cut_off=choice.get("finish_reason") == "length",
    )


def _prompt_was_cut(messages: Sequence[Message], tokens_read: int) -> bool:
    """Ollama drops what does not fit and says nothing, but its count of tokens gives it away."""
    if tokens_read < _SMALLEST_CONTEXT:
        return False
    words = sum(len(re.findall(r"[^\W_]+", message.content)) for message in messages)
    characters = sum(len(" ".join(message.content.split())) for message in messages)
    filled_a_context = tokens_read.bit_count() == 1 and tokens_read > _SMALLEST_CONTEXT
    return words > tokens_read or (filled_a_context and characters > 4.5 * tokens_read)
