"""SWE-agent's `.traj` files. That a patch was submitted says nothing of the outcome."""

from typing import Any

from legomem_core.ingest.formats.plain import conversation, stated_task
from legomem_core.ingest.messages.dialects import message_of
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.message import Message
from legomem_core.ingest.messages.text_actions import shell_action
from legomem_core.ingest.parsed_run import Run


def matches(run: Json) -> bool:
    return "trajectory" in run and "messages" not in run and bool(objects(run.get("history")))


def read(run: Json) -> Run:
    history = run["history"]
    in_text = not any(turn.get("tool_calls") for turn in objects(history))
    return conversation(run, history, stated_task(run), "swe-agent", _turn, acts_in_text=in_text)


def _turn(fields: Any) -> Message:
    """Without function calling, the harness logs the command that it found in the reply."""
    message = message_of(fields)
    action = label(mapping(fields).get("action"))
    if message.role == "assistant" and action and not message.calls:
        message.text, message.calls = label(fields.get("thought")), [shell_action(action)]
    return message
