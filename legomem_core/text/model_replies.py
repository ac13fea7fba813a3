"""Reading a record out of a model's reply, which may wrap it in prose or break off."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from legomem_core.records.errors import ModelError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.strings import one_line, storable

Shape = TypeVar("Shape", bound=BaseModel)

ATTEMPTS = 3
_MOST_OBJECTS = 500
"""Tried in one reply. Each broken one costs as much as the text before it is long."""
_LEADING_THOUGHT = re.compile(
    r"\A\s*<think>.*?(?:</think>|\Z)|\A(?!\s*[{`]).*?\n</think>", re.DOTALL
)
"""It may be cut off, or lack its start, which some chat templates put into the prompt."""
_OBJECT_START = re.compile(r'\{\s*"')


def parse_reply(text: str, shape: type[Shape]) -> Shape:
    """The first JSON object in `text` that fits `shape`."""
    text = _LEADING_THOUGHT.sub("", text)
    decoder = json.JSONDecoder(strict=False)
    problem, position = "it holds no JSON object", 0
    for _ in range(_MOST_OBJECTS):
        if not (start := _OBJECT_START.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
            return shape.model_validate_json(storable(json.dumps(value, ensure_ascii=False)))
        except json.JSONDecodeError as error:
            # Go on after the break, so that a piece of a broken object is not taken for the whole.
            problem = f"its JSON is broken or cut off ({error.msg})"
            position = max(error.pos, start.end())
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"field '{'.'.join(map(str, first['loc']))}': {first['msg']}"
        except (RecursionError, ValueError):
            problem = "its JSON is nested too deeply or holds too long a number"
            break
    raise ModelError(f"The model's reply cannot be used: {problem}. It began: {one_line(text, 80)}")


def ask_for(
    model: ChatModel,
    messages: Sequence[Message],
    shape: type[Shape],
    *,
    schema: dict[str, Any] | None = None,
    max_tokens: int = 512,
    seed: int = 0,
    attempts: int = ATTEMPTS,
    on_reply: Callable[[Sequence[Message], Reply], None] | None = None,
) -> Shape:
    """Ask until the reply fits `shape`. `on_reply` sees every exchange, failed ones too."""
    schema = schema or shape.model_json_schema()
    sent = list(messages)
    while True:
        reply = model.complete(sent, schema=schema, max_tokens=max_tokens, seed=seed)
        if on_reply:
            on_reply(sent, reply)
        try:
            return parse_reply(reply.text, shape)
        except ModelError as error:
            attempts -= 1
            if attempts <= 0:
                raise
            retry = f"{error}\nReply again, more briefly, with one JSON object and nothing else."
            sent = _with_correction(messages, retry)


def _with_correction(messages: Sequence[Message], correction: str) -> list[Message]:
    """Some chat templates refuse two user messages in a row."""
    *earlier, last = messages
    if last.role != "user":
        return [*messages, Message(role="user", content=correction)]
    return [*earlier, Message(role="user", content=f"{last.content}\n\n{correction}")]
