"""The plainest log: a task, a list of messages and whether the run succeeded."""

from typing import Any

from legomem_core.ingest.identity import messages_id
from legomem_core.ingest.messages.chat_events import add_messages
from legomem_core.ingest.messages.loose_values import Json, first, objects, parsed
from legomem_core.ingest.messages.message import result_text
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError

_LISTS = ("items", "history", "conversation", "contents")


def matches(run: Json) -> bool:
    return "messages" in run or bool(objects(_messages(run)))


def read(run: Json) -> Run:
    task = run.get("task")
    if isinstance(task, dict | list):
        raise LegomemError('Its "task" is not text.')
    return conversation(run, parsed(_messages(run)), "" if task is None else str(task))


def conversation(run: Json, messages: Any, task: str = "", name: str = "") -> Run:
    timeline = Timeline()
    timeline.prompt("system", result_text(first(run, "system", "instructions")))
    dialect = add_messages(timeline, messages)
    return Run(name or dialect or "plain", messages_id(messages, task), timeline, run, task)


def _messages(run: Json) -> Any:
    if "messages" in run:
        return run["messages"]
    asked, answered = run.get("input"), run.get("output")
    if isinstance(asked, list) or isinstance(answered, list):  # a call of the Responses API
        return [*_as_items(asked, "user"), *_as_items(answered, "assistant")]
    return next((run[name] for name in _LISTS if isinstance(run.get(name), list)), None)


def _as_items(said: Any, role: str) -> list[Any]:
    return said if isinstance(said, list) else [{"role": role, "content": said}] if said else []
