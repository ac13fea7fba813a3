"""What `codex exec --json` prints. It leaves the prompt out, and names its tools by their kind."""

from legomem_core.ingest.accounting.ledger import (
    API_ERROR,
    BOOKKEEPING,
    NotUnderstoodError,
    described,
)
from legomem_core.ingest.formats.sessions.promptless import promptless_run
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.content_parts import result_text
from legomem_core.ingest.messages.loose_values import Json, label, mapping
from legomem_core.ingest.messages.message import Call, Message, Result, passed_over
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run

_ARGUMENT = {"command_execution": "command", "file_change": "changes", "web_search": "query"}
_ARGUMENT |= {"collab_tool_call": "prompt", "mcp_tool_call": "arguments"}
_EVENTS = ("thread.", "turn.", "item.", "error")


def opens(line: Json) -> bool:
    return line.get("type") == "thread.started"


def continues(opening: Json, line: Json) -> bool:
    return label(line.get("type")).startswith(_EVENTS) and not opens(line)


def read(lines: list[Json]) -> Run | None:
    timeline = Timeline(literal=True)
    timeline.ledger.take(lines, lambda line: timeline.add(_message(line)))
    if not timeline.events and not timeline.ledger.not_understood:
        return None
    identity = content_id([line.get("item") for line in lines])
    return promptless_run("codex", identity, timeline, lines)


def _message(line: Json) -> Message:
    if line.get("type") != "item.completed" and label(line.get("type")).startswith(_EVENTS):
        return passed_over(BOOKKEEPING)
    item, message = mapping(line.get("item")), Message("assistant")
    kind, message.continues = label(item.get("type") or item.get("item_type")), True
    if kind in ("todo_list", "error"):
        return passed_over(API_ERROR if kind == "error" else BOOKKEEPING)
    if kind in ("agent_message", "assistant_message") and "text" in item:
        message.text = label(item["text"])
    elif kind in ("reasoning", "plan") and "text" in item:
        message.thought = label(item["text"])
    elif (name := _ARGUMENT.get(kind, "")) and name in item:
        arguments = item[name] if name == "arguments" else {name: item[name]}
        got = item.get("aggregated_output") or mapping(item.get("result")).get("content")
        text = result_text(got or mapping(item.get("error")).get("message"))
        failed = item.get("status") in ("failed", "declined") or label(
            item.get("exit_code")
        ) not in ("", "0")
        message.calls.append(Call("", label(item.get("tool")) or kind, arguments))
        message.results.append(Result("", "", text, failed))
        if kind == "command_execution" and "aggregated_output" not in item:
            message.lost = "a command without its output"
    else:
        raise NotUnderstoodError(described(item or line))
    return message
