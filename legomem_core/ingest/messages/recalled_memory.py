"""Memory that retrieval put into a prompt, which must never be extracted again.

It is known by the wording of `Recall.prompt`. Memory in another wording counts as the user's words,
unless it is in a system message.
"""

import re

from legomem_core.records.trajectory import Event, Trajectory

RETRIEVE, RECORD, REPORT = MEMORY_TOOLS = ("legomem_retrieve", "legomem_record", "legomem_report")
"""Of `legomem mcp`."""

_LINES = r"(?:\r?\n\r?\n{first}.*(?:\n{later}.*)*)+"
_LABELS = r"(?:Subtasks|Outcome|Lesson|Result|When|Steps|Exception|Step \d+(?: \([\w ,;]+\))?)"
_ADVICE = "Rules and pitfalls from memory:"
_MEMORY = re.compile(
    r"Similar (?:sub)?tasks solved before\..{0,1000}+"
    + _LINES.format(first="Past (?:sub)?task: ", later=rf"""(?:\{{"|… |{_LABELS}: )""")
    + r"|(?:Records of similar tasks solved|Workflows that solved similar tasks) before\..{0,1000}+"
    + _LINES.format(first=r"(?:Past task: |Workflow from \d)", later=r"[^\r\n<`]")
    + rf"|{_ADVICE}(?:\r?\n(?:Rule:|Rule for|Pitfall of) .*)+"
)
"""The text of `Recall.prompt`: of the variants, and of the two baselines."""
_QUOTED = re.compile(
    r"tasks solved before\. (?:Their names|Follow )[^\\]{0,300}(?:\\+n){2}Past (?:sub)?task: "
    rf"|{_ADVICE}\\+n(?:Rule|Pitfall)"
)


def split_memory(text: str) -> tuple[list[str], str]:
    """The blocks of memory in a text, and the text without them."""
    if not _may_hold_memory(text) or not (blocks := _MEMORY.findall(text)):
        return [], text
    return blocks, _MEMORY.sub("", text).strip()


def is_recall(result: str) -> bool:
    """A tool's result that holds memory, as text or within JSON."""
    return _may_hold_memory(result) and bool(_MEMORY.search(result) or _QUOTED.search(result))


def _may_hold_memory(text: str) -> bool:
    return "imilar " in text or _ADVICE in text


def without_memory_calls(trajectory: Trajectory) -> Trajectory:
    """An agent's calls of this bank are no part of its procedure, and what it got is memory."""
    if not any(tool.endswith(MEMORY_TOOLS) for tool in {e.tool for e in trajectory.events}):
        return trajectory
    events: list[Event] = []
    moved: dict[int | None, int] = {}
    for position, event in enumerate(trajectory.events):
        if not event.tool.endswith(MEMORY_TOOLS):  # clients put the server's name first
            moved[position] = len(events)
            events.append(event.model_copy(update={"call": moved.get(event.call)}))
        elif event.kind == "result" and event.tool.endswith(RETRIEVE):
            events.append(Event(kind="memory", role=event.role, text=event.text))
    return trajectory.model_copy(update={"events": events})
