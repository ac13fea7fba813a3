"""A logged run so far, as a prompt that asks for its next step."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from legomem_core.extract.tools.general_tools import tool_of
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.runs.chat import Message
from legomem_core.records.runs.environment import Tool
from legomem_core.records.strings import compact_json, one_line, shorten
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.team.prompts import signature

_EVENT_CHARACTERS, _SYSTEM_CHARACTERS, _HISTORY_CHARACTERS = 2000, 8000, 16_000
_FORM = (
    "Take the next step. To call a tool, with a very short thought: "
    '{"next": {"thought": "...", "tool": "...", "arguments": {...}}}\n'
    'To ask or tell the user something: {"next": {"report": "...", "done": false}}'
)


def tools_for(run: Trajectory, table: ToolTable) -> list[Tool]:
    """Those that the run declares. If it declares none, all that the bank has seen."""
    if run.tools:
        return [
            Tool(name=t.name, description=t.description, parameters=_object(t.parameters))
            for t in run.tools
        ]
    arguments: dict[str, dict[str, Any]] = {}
    for row in table.rows.values():
        arguments.setdefault(tool_of(row.action), {}).update({name: {} for name in row.arguments})
    about = {tool_of(row.action): row.description for row in table.rows.values()}
    return [
        Tool(name=name, description=about[name], parameters=_object({"properties": own}))
        for name, own in arguments.items()
    ]


def step_prompt(so_far: Trajectory, tools: Sequence[Tool], memory: str) -> list[Message]:
    """Memory that the logged agent was given is left out, so that one side has none."""
    told = dict.fromkeys(event.text for event in so_far.events if event.kind == "system")
    listed = "\n".join(
        f"- {signature(tool)} {one_line(tool.description, 300)}".rstrip() for tool in tools
    )
    system = [shorten("\n\n".join(told), _SYSTEM_CHARACTERS), f"Your tools:\n{listed}", _FORM]
    history = [message for event in so_far.events for message in _messages(event)]
    if not any(event.kind == "user" for event in so_far.events):
        history.insert(0, Message(role="user", content=so_far.task))
    request, *rest = history[next(i for i, m in enumerate(history) if m.role == "user") :]
    messages = [Message(role="user", content=memory), request, *_latest(rest)]
    if messages[-1].role != "user":
        messages.append(Message(role="user", content="Go on."))
    return _joined([*(Message(role="system", content=part) for part in system), *messages])


def _object(schema: dict[str, Any]) -> dict[str, Any]:
    """A log's schema may be of any shape."""
    found, required = schema.get("properties"), schema.get("required")
    listed = found.items() if isinstance(found, dict) else ()
    properties = {name: own if isinstance(own, dict) else {} for name, own in listed}
    needed = [name for name in properties if isinstance(required, list) and name in required]
    return schema | {"type": "object", "properties": properties, "required": needed}


def _messages(event: Event) -> Iterator[Message]:
    text = shorten(event.text, _EVENT_CHARACTERS)
    if event.kind == "user":
        yield Message(role="user", content=shorten(event.text, _HISTORY_CHARACTERS))
    elif event.kind in ("result", "report"):
        lead = "The call failed" if event.error else "Result"
        yield Message(role="user", content=f"{lead}: {text}")
    elif event.kind == "call" or (event.kind == "message" and event.tool):
        call = compact_json({"next": {"tool": event.tool, "arguments": event.arguments}})
        yield Message(role="assistant", content=shorten(call, _EVENT_CHARACTERS))
    elif event.kind in ("message", "answer"):
        said = {"report": text, "done": event.kind == "answer"}
        yield Message(role="assistant", content=compact_json({"next": said}))
    elif event.kind == "delegation":
        yield Message(role="user", content=f"Subtask: {text}")


def _latest(messages: Sequence[Message]) -> list[Message]:
    kept: list[Message] = []
    room = _HISTORY_CHARACTERS
    for message in reversed(messages):
        room -= len(message.content)
        if room < 0 and kept:
            return [Message(role="user", content="(Earlier steps are left out.)"), *kept]
        kept.insert(0, message)
    return kept


def _joined(messages: Sequence[Message]) -> list[Message]:
    """Some chat templates refuse two messages of one role in a row."""
    return [
        Message(role=role, content="\n\n".join(m.content for m in same if m.content))
        for role, same in groupby(messages, lambda message: message.role)
    ]
