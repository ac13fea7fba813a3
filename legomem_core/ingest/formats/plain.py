"""The plainest log: a task, a list of messages and whether the run succeeded."""

from collections.abc import Callable
from typing import Any

from legomem_core.ingest.accounting.ledger import quoted
from legomem_core.ingest.identity import content_id, messages_id
from legomem_core.ingest.messages.content_parts import result_text
from legomem_core.ingest.messages.dialects import add_messages, is_message, message_of
from legomem_core.ingest.messages.loose_values import Json, objects, parsed
from legomem_core.ingest.messages.message import Message
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError

_LISTS = ("items", "history", "conversation", "contents", "conversations", "all_messages")
_READ = {"messages", "input", "output", "tools", "functions", "system"}


def matches(run: Json) -> bool:
    return "messages" in run or bool(objects(messages_in(run)))


def read(run: Json) -> Run:
    messages = parsed(messages_in(run))
    found = conversation(run, messages, stated_task(run))
    for name, value in run.items() if "messages" not in run else ():
        if value is not messages and name not in _READ and _holds_messages(value):
            found.timeline.ledger.lose(f"the messages in {quoted(name)}")
    return found


def _holds_messages(value: Any) -> bool:
    lists = value.values() if isinstance(value, dict) else [value]
    return any(isinstance(v, list) and any(map(is_message, objects(v[:1]))) for v in lists)


def stated_task(run: Json) -> str:
    task = run.get("task")
    if isinstance(task, dict | list):
        raise LegomemError('Its "task" is not text.')
    return "" if task is None else str(task)


def conversation(
    run: Json,
    messages: Any,
    task: str = "",
    name: str = "",
    read: Callable[[Any], Message] = message_of,
    *,
    acts_in_text: bool = False,
) -> Run:
    timeline = Timeline()
    timeline.acts_in_text = acts_in_text
    if system := run.get("system") or run.get("instructions"):
        timeline.prompt("system", result_text(system))
    dialect = add_messages(timeline, messages, read)
    # `messages_id` knows a chat message's text only under these two names.
    known = task or any(m.get("content") or m.get("parts") for m in objects(messages))
    identity = messages_id(messages, task) if known else content_id([task, messages])
    return Run(name or dialect or "plain", identity, timeline, run, task)


def messages_in(run: Json) -> Any:
    if "messages" in run:
        return run["messages"]
    asked, answered = run.get("input"), run.get("output")
    if isinstance(asked, list) or isinstance(answered, list):  # a call of the Responses API
        return [*_as_items(asked, "user"), *_as_items(answered, "assistant")]
    return next((run[name] for name in _LISTS if isinstance(run.get(name), list)), None)


def _as_items(said: Any, role: str) -> list[Any]:
    return said if isinstance(said, list) else [{"role": role, "content": said}] if said else []
