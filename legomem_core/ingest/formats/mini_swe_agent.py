"""mini-swe-agent's `.traj.json` files, of versions 1 and 2. It does not judge its runs."""

from typing import Any

from legomem_core.ingest.accounting.ledger import BOOKKEEPING
from legomem_core.ingest.formats.plain import conversation, stated_task
from legomem_core.ingest.messages.dialects import message_of
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.message import Message, in_turn, passed_over
from legomem_core.ingest.messages.text_actions import shell_action, written_actions
from legomem_core.ingest.parsed_run import Run

_NEW_TASK, _INTERRUPTED = "The user added a new task: ", "Interrupted by user: "


def matches(run: Json) -> bool:
    return "messages" in run and label(run.get("trajectory_format")).startswith("mini-swe-agent")


def read(run: Json) -> Run:
    model = mapping(mapping(mapping(run.get("info")).get("config")).get("model"))
    fields = {"model": model.get("model_name"), "task_id": run.get("instance_id"), **run}
    turns, task = _Turns().read, stated_task(run)
    return conversation(fields, run["messages"], task, "mini-swe-agent", turns, acts_in_text=True)


class _Turns:
    def __init__(self) -> None:
        self._asked = self._acted = False

    def read(self, written: Any) -> Message:
        fields = mapping(written)
        if fields.get("role") == "exit":
            return passed_over(BOOKKEEPING)
        if fields.get("object") == "response":  # a whole reply of the Responses API
            return in_turn([message_of(item) for item in objects(fields.get("output"))])
        message, extra = message_of(written), mapping(fields.get("extra"))
        if message.role == "assistant" and not message.calls:
            said, found = written_actions(message.text)
            logged = [shell_action(label(a.get("command"))) for a in objects(extra.get("actions"))]
            message.text, message.calls = said, logged or found
        elif message.role == "user":
            message = self._heard(message)
        self._acted = any(call.written for call in message.calls)
        return message

    def _heard(self, message: Message) -> Message:
        """After the task, the user's turn is the harness's, unless it says that the user typed."""
        text, asked, self._asked = message.text, self._asked, True
        if text.startswith(_NEW_TASK):
            message.typed = text.removeprefix(_NEW_TASK)
        elif text.startswith(_INTERRUPTED):
            message.role, message.mark = "system", "interrupted"
            message.later = [Message("user", text=text.removeprefix(_INTERRUPTED))]
        elif asked and not self._acted:
            message.role = "system"
        return message
