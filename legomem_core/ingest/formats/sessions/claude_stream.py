"""What `claude -p --output-format stream-json` prints. It leaves the prompt out."""

from legomem_core.ingest.formats.sessions.claude_code import LineReader
from legomem_core.ingest.formats.sessions.promptless import promptless_run
from legomem_core.ingest.formats.sessions.session_tree import Session, is_turn
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.loose_values import Json, is_true, label, mapping
from legomem_core.ingest.parsed_run import Run


def opens(line: Json) -> bool:
    starts = line.get("type") == "system" and "subtype" in line and "session_id" in line
    speaks = is_turn(line) and "role" in mapping(line["message"])
    return "sessionId" not in line and (speaks or (starts and "content" not in line))


def continues(opening: Json, line: Json) -> bool:
    own, known = line.get("session_id"), opening.get("session_id")
    if "sessionId" in line or "type" not in line:
        return False
    return own == known or not known if own else is_turn(line)


def read(written: list[Json]) -> Run | None:
    lines = [{**line, "startedBy": line.get("parent_tool_use_id")} for line in written]
    session = Session(lines, LineReader().read)
    if not (timeline := session.timeline()):
        return None
    ends = [line for line in lines if line.get("type") == "result"]
    unanswered = all(event["kind"] != "message" for event in timeline.events[-1:])
    if ends and unanswered and not is_true(ends[-1].get("is_error")):
        timeline.say("message", timeline.role, label(ends[-1].get("result")))
    said = [mapping(line["message"]).get("content") for line in lines if is_turn(line)]
    return promptless_run("claude-code", content_id(said), timeline, written)
