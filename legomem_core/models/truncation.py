"""Ollama drops what does not fit and says nothing, but its count of tokens gives it away."""

import re
import threading
from collections.abc import Callable, Sequence
from itertools import accumulate

from legomem_core.models.dialect import RefusedError
from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message

_SMALLEST_CONTEXT = 1024
_PROMPTS_KEPT = 4096
_ADVICE = "Raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH)."


def refuse_a_cut_prompt(server: str, messages: Sequence[Message], read: int) -> None:
    """By one request alone."""
    if read < _SMALLEST_CONTEXT:
        return
    characters = sum(len(" ".join(message.content.split())) for message in messages)
    filled_a_context = read.bit_count() == 1 and read > _SMALLEST_CONTEXT
    if _words(messages) > read or (filled_a_context and characters > 4.5 * read):
        raise ModelError(f"{server} read only {read:,} tokens of a longer prompt. {_ADVICE}")


class PromptCounts:
    """What a server counted in recent prompts. One that continues another must count for more."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._guard = threading.Lock()
        self._counts: dict[int, tuple[int, str]] = {}
        self._counts_schemas: bool | None = None

    def check(
        self, messages: Sequence[Message], schema: str, read: int, without_schema: Callable[[], int]
    ) -> None:
        """Raise when the oldest messages were dropped. `schema` names the one that was sent.

        OpenAI counts the schema too, so there a count falls with a smaller schema. To learn
        whether this server does, it is asked once for the count `without_schema`.
        """
        if not (read and messages):
            return
        keys = list(accumulate(messages, lambda key, m: hash((key, m.role, m.content)), initial=0))
        for length, key in enumerate(keys[:-1]):
            before, its_schema = self._counts.get(key, (0, ""))
            if _grew_too_little(before, read, messages[length:]) and (
                its_schema in ("", schema) or not self._schemas_count(schema, read, without_schema)
            ):
                raise ModelError(
                    f"{self._server} dropped the start of the conversation: it read {before:,} "
                    f"tokens, and then {read:,} of a longer prompt. {_ADVICE}"
                )
        with self._guard:
            self._counts[keys[-1]] = read, schema
            if len(self._counts) > _PROMPTS_KEPT:
                del self._counts[next(iter(self._counts))]

    def _schemas_count(self, schema: str, read: int, without_schema: Callable[[], int]) -> bool:
        if self._counts_schemas is None and schema:
            try:
                self._counts_schemas = without_schema() != read
            except RefusedError:
                self._counts_schemas = True
        return self._counts_schemas is not False


def _grew_too_little(before: int, read: int, added: Sequence[Message]) -> bool:
    """A word is at least a token. A template may leave out the thoughts in a model's own turns."""
    if before >= _SMALLEST_CONTEXT and read > before:
        return read < before + _words([message for message in added if message.role == "user"])
    return read < before


def _words(messages: Sequence[Message]) -> int:
    return sum(len(re.findall(r"[^\W_]+", message.content)) for message in messages)
