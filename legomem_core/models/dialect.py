"""Which form of request a server takes, learnt from what it refuses.

These cases come from the servers' documents and their users' reports, and are tested on mocks:

- OpenAI's reasoning models refuse `max_tokens`, `temperature` or `seed`. The limit is renamed, or
  the field is left out.
- Models at Gemini, Groq and Azure may think until the limit is reached. They are asked once more,
  with an allowance for thinking, and both replies count in the cost.
- vLLM and Groq may refuse so large a limit. The allowance is halved until it is taken.
- DeepSeek refuses a JSON schema, and gets JSON mode. The sentence that this adds to the first
  message is not in the recorded prompt.

What is learnt is kept until the process ends.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from legomem_core.models.schemas import response_format
from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message

REASONING_TOKENS = 8192
"""A reasoning model's hidden thoughts count against the limit on its reply."""

JsonMode = Literal["schema", "object", "none"]

_SMALLEST_ALLOWANCE = 128
_ASK_FOR_JSON = "Reply with one JSON object."
_ABOUT_JSON = re.compile(r"response_format|schema|json_object|json mode|grammar")
_ABOUT_ONE_SCHEMA = re.compile(r"(invalid|provided|expected)( json)? schema", re.IGNORECASE)
_ABOUT_SIZE = re.compile(r"token|context")
_LIMIT_REACHED = re.compile(r"json_validate_failed|output limit was reached", re.IGNORECASE)


class RefusedError(ModelError):
    """The server would not take the request in this form."""

    def __init__(self, message: str, complaint: str = "") -> None:
        super().__init__(message)
        self.complaint = complaint

    @property
    def limit_reached(self) -> bool:
        """How Groq and Azure say that the reply was cut off."""
        return bool(_LIMIT_REACHED.search(self.complaint))

    @property
    def about_one_schema(self) -> bool:
        return bool(_ABOUT_ONE_SCHEMA.search(self.complaint))


def temperature_for(seed: int) -> float:
    """Seed 0 takes the likeliest reply, so two runs differ only by their prompts. Others sample."""
    return 0.3 if seed else 0.0


@dataclass(frozen=True)
class Dialect:
    limit_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    allowance: int = 0
    """Tokens for thinking, over those of the reply."""
    takes_temperature: bool = True
    takes_seed: bool = True
    json: JsonMode = "schema"

    def prompt(self, messages: Sequence[Message], schema: dict[str, Any] | None) -> list[Message]:
        """JSON mode is refused unless the prompt says "JSON"."""
        if not (schema and messages and self.json == "object"):
            return list(messages)
        first, *rest = messages
        return [Message(role=first.role, content=f"{first.content}\n\n{_ASK_FOR_JSON}"), *rest]

    def options(self, schema: dict[str, Any] | None, max_tokens: int, seed: int) -> dict[str, Any]:
        options: dict[str, Any] = {self.limit_name: max_tokens + self.allowance}
        if self.takes_temperature:
            options["temperature"] = temperature_for(seed)
        if self.takes_seed:
            options["seed"] = seed
        if schema and self.json == "schema":
            options["response_format"] = response_format(schema)
        elif schema and self.json == "object":
            options["response_format"] = {"type": "json_object"}
        return options

    def after_refusal(self, refusal: RefusedError) -> "Dialect":
        """Without what the server complained of. Unchanged when that was nothing we can drop."""
        complaint = refusal.complaint.lower()
        if self.limit_name == "max_tokens" and _wants_other_limit(complaint):
            return replace(self, limit_name="max_completion_tokens", allowance=REASONING_TOKENS)
        if self.takes_temperature and "temperature" in complaint:
            return replace(self, takes_temperature=False)
        if self.takes_seed and re.search(r"\bseed\b", complaint):
            return replace(self, takes_seed=False)
        if _ABOUT_JSON.search(complaint):
            return replace(self, json="object" if self.json == "schema" else "none")
        if _ABOUT_SIZE.search(complaint) and not refusal.limit_reached:
            half = self.allowance // 2
            return replace(self, allowance=half if half >= _SMALLEST_ALLOWANCE else 0)
        return self


def _wants_other_limit(complaint: str) -> bool:
    """vLLM names both limits when a prompt is too long, and Ollama ignores the newer one."""
    refused = re.search(r"unsupported|not supported|instead|deprecated|unknown", complaint)
    return "max_tokens" in complaint and bool(refused)
