"""A run as numbered lines for a model to read. It holds no memory and no system prompt."""

from legomem_core.extract.moves import Reading
from legomem_core.extract.repeats import cut_short
from legomem_core.extract.result_outline import outline
from legomem_core.extract.speech import gist, speech_acts
from legomem_core.records.strings import compact_json, one_line
from legomem_core.text.user_requests import spoken

_WIDTHS = (2000, 1000, 500, 320, 220, 160, 120, 90, 60)
"""How much of each event to show; the widest that fits the room is taken."""
_WHOLE_MESSAGES_FROM = 1000


def transcript(reading: Reading, room: int) -> str:
    """At most about `room` characters. A line's number is its event's position."""
    kept = {move.position for move in cut_short(list(reading.moves()))}
    lines: list[str] = []
    team = len(reading.trajectory.roles) > 1
    for width in _WIDTHS:
        written = (_line(reading, i, kept, width, team=team) for i in range(len(reading.events)))
        lines = list(filter(None, written))
        if sum(len(line) + 1 for line in lines) <= room:
            return "\n".join(lines)
    return "\n".join(_both_ends(lines, room))


def _line(reading: Reading, position: int, kept: set[int], width: int, *, team: bool) -> str:
    event = reading.events[position]
    who = f"{event.role} " if team else ""
    if event.kind == "call" and (position in kept or reading.failed(position)):
        result = reading.results.get(position)
        got = one_line(outline(result.text, width), width) if result else "no result"
        call = f"{event.tool} {one_line(event.text or compact_json(event.arguments), width)}"
        if reading.failed(position):
            return f"(failed: {who}{call} -> {got})"
        return f"{position}. {who}{call} -> {got}"
    if event.kind in ("message", "answer") and position in kept:
        return f"{position}. {who}says: {one_line(_said(event.text, width), 2 * width)}"
    if event.kind == "user" and spoken(event.text):
        return f"user: {one_line(spoken(event.text), width)}"
    if event.kind == "delegation":
        return f"{event.role} to {event.to}: {one_line(event.text, 2 * width)}"
    if event.kind in ("plan", "report") or (event.kind == "thought" and width > 300):
        return f"{who}{event.kind}: {one_line(event.text, width)}"
    return ""


def _said(message: str, width: int) -> str:
    if width >= _WHOLE_MESSAGES_FROM:
        return message
    return " ".join(text for _, text in speech_acts(message)) or gist(message)


def _both_ends(lines: list[str], room: int) -> list[str]:
    each = max(1, room * len(lines) // sum(map(len, lines)) // 2)
    if 2 * each >= len(lines):
        return lines
    return [*lines[:each], f"({len(lines) - 2 * each} lines left out)", *lines[-each:]]
