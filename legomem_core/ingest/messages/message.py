"""One message, in the shape of any of the common APIs and frameworks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from legomem_core.ingest.accounting.ledger import EMPTY
from legomem_core.records.trajectory import Mark

ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}


class Call(NamedTuple):
    id: str
    tool: str
    arguments: Any
    lost: str = ""
    """What of it was not understood."""
    written: str = ""
    """For an action that is a step but no tool call, the text that the agent wrote out."""


class Result(NamedTuple):
    id: str
    tool: str
    text: str
    failed: bool = False
    lost: str = ""


class Message:
    thought = ""
    dialect = ""
    continues = False
    """Its calls were made in one turn with the text before it."""
    typed: str | None = None
    """What the user typed of its text, where the log says so."""
    mark: Mark = ""
    lost = ""
    """What of it was not understood."""
    passed = EMPTY
    """The reason, should it lead to no event."""
    later: Sequence["Message"] = ()
    """Where one item of the log holds several turns, the others."""

    def __init__(self, role: str, name: str = "", text: str = "") -> None:
        self.role, self.name, self.text = role, name, text
        self.calls: list[Call] = []
        self.results: list[Result] = []


def role_of(written: str) -> str:
    """`system`, `user`, `assistant` or `tool`; empty for any other."""
    return ROLES.get(written.strip().lower(), "")


def passed_over(reason: str) -> Message:
    message = Message("system")
    message.passed = reason
    return message


def not_understood(what: str) -> Message:
    message = Message("system")
    message.lost = what
    return message


def interruption(text: str) -> Message:
    message = Message("system", text=text)
    message.mark = "interrupted"
    return message


def in_turn(messages: Sequence[Message]) -> Message:
    """The parts of one item, in their order."""
    whole = Message("system")
    whole.later = messages
    for message in messages:
        message.continues = True
    return whole


def flattened(message: Message) -> list[Message]:
    later, message.later = message.later, ()
    return [message, *later]
