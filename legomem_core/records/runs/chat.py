"""What is said to a chat model, and what it says back."""

from typing import Literal

from legomem_core.records.base import Record


class Message(Record):
    role: Literal["system", "user", "assistant"]
    content: str


class Reply(Record):
    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cut_off: bool = False
    """The model reached its limit of tokens."""
    cached: bool = False
