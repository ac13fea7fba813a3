"""Rules and pitfalls. They go by their pin, and never compete on similarity."""

from collections.abc import Iterable, Sequence

from legomem_core.extract.tools.general_tools import tool_of
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Advice
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import Pin
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.budget import estimate_tokens

HEADER = "Rules and pitfalls from memory:"
PITFALL_BUDGET = 130
"""Tokens. A rule is always given, and whole."""
_PITFALL_LIMIT = 320


def advice_for(entries: Iterable[Entry], role: str | None, tools: dict[str, str]) -> list[Advice]:
    """Rules, then the pitfalls that fit. `tools` are the actions in play, the most pressing first,
    each with the reason. `role` is None for a lone agent, which has every role but the
    orchestrator's."""
    order = {action: place for place, action in enumerate(tools)}
    reached: list[tuple[tuple[bool, int, int, str], Advice]] = []
    for entry in entries:
        pin = entry.unit.pin or Pin()
        action = next((a for a in tools if pin.tool in (a, tool_of(a))), None)
        if not _reaches(pin, role) or (pin.tool and not action):
            continue
        kind = entry.revision.kind
        place = (
            kind != "rule",
            order.get(action or "", -1),
            -len(entry.revision.sources),
            entry.id,
        )
        reached.append((place, _advice(entry, pin, tools.get(action or "", ""))))
    given, room = [], PITFALL_BUDGET
    for _, advice in sorted(reached, key=lambda pair: pair[0]):
        cost = estimate_tokens(advice.text) if advice.kind == "pitfall" else 0
        if cost <= room:
            given.append(advice)
            room -= cost
    return given


def advice_block(given: Sequence[Advice]) -> str:
    return "\n".join([HEADER, *(advice.text for advice in given)]) if given else ""


def _reaches(pin: Pin, role: str | None) -> bool:
    return pin.role != ORCHESTRATOR if role is None else pin.role in ("", role)


def _advice(entry: Entry, pin: Pin, in_play: str) -> Advice:
    unit = entry.unit
    said = " ".join(f"{unit.task} {unit.reflections}".split())
    if unit.kind == "rule":
        text = f"Rule{f' for {one_line(pin.tool, 200)}' * bool(pin.tool)}: {said}"
        why = f"A curator pinned it: {pin}."
    else:
        remedy = one_line(unit.reflections, _PITFALL_LIMIT)
        text = (
            f"Pitfall of {one_line(pin.tool, 200)}: {one_line(unit.task, _PITFALL_LIMIT)} {remedy}"
        )
        why = f"It was seen in {counted(len(unit.sources), 'run')} with {pin.tool}."
    return Advice(
        id=unit.id,
        kind=unit.kind,
        revision=entry.revision.id,
        content_digest=entry.content_digest,
        text=text.strip(),
        why=f"{why} {in_play}".strip(),
    )
