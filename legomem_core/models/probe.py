"""The connection test."""

import time

from pydantic import BaseModel

from legomem_core.records.protocols import ChatModel
from legomem_core.records.runs.chat import Message
from legomem_core.text.model_replies import ask_for


class _Ready(BaseModel):
    ready: bool


def seconds_to_answer(model: ChatModel) -> float:
    """Ask for a small JSON object, as every job does. Raise `ModelError` when none comes."""
    started = time.monotonic()
    question = Message(role="user", content='Reply with this JSON object: {"ready": true}')
    ask_for(model, [question], _Ready, max_tokens=32, attempts=2)
    return time.monotonic() - started
