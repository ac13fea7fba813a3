"""A list of messages as events."""

from typing import Any

from legomem_core.ingest.messages.dialects import message_of
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.records.errors import LegomemError


def add_messages(timeline: Timeline, messages: Any) -> str:
    """Returns their dialect, which is empty for OpenAI's chat messages."""
    if not isinstance(messages, list) or not messages:
        raise LegomemError("Its messages are not a list with at least one message.")
    dialect = ""
    for number, fields in enumerate(messages, 1):
        try:
            message = message_of(fields)
            timeline.add(message)
        except LegomemError as error:
            raise LegomemError(f"Message {number} {error}.") from error
        dialect = dialect or message.dialect
    return dialect
