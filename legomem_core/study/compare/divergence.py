"""Where two runs of one task first do different things."""

import json
from dataclasses import dataclass
from typing import Any

from legomem_core.records.runs.run import Run
from legomem_core.records.strings import compact_json, one_line
from legomem_core.records.trajectory import Event

_MOVES = ("delegation", "call", "stall", "answer")


@dataclass(frozen=True)
class Turn:
    """What one run did where they diverge."""

    event: int | None
    """None when the run had ended by then."""
    text: str


def divergence(first: Run, second: Run) -> tuple[Turn, Turn] | None:
    """Another agent, tool or argument, a stall or an early answer; wording alone is none.

    None while the runs agree as far as both have come.
    """
    runs = (first, second)
    moves = [[at for at, event in enumerate(run.events) if event.kind in _MOVES] for run in runs]
    for one, other in zip(*moves, strict=False):
        if _gist(first.events[one]) != _gist(second.events[other]):
            return _turn(first, one), _turn(second, other)
    shared = min(map(len, moves))
    behind = [run for run, made in zip(runs, moves, strict=True) if len(made) == shared]
    if len(behind) == 2 or behind[0].ending == "running":
        return None
    left, right = (made[shared] if len(made) > shared else None for made in moves)
    return _turn(first, left), _turn(second, right)


def _gist(event: Event) -> tuple[str, ...]:
    arguments = json.dumps(_filled(event), sort_keys=True, ensure_ascii=False).casefold()
    return event.kind, event.role, event.to, event.tool, arguments


def _filled(event: Event) -> dict[str, Any]:
    return {name: value for name, value in event.arguments.items() if value not in ("", None)}


def _turn(run: Run, at: int | None) -> Turn:
    if at is None:
        return Turn(None, f"ends ({run.ending})")
    event = run.events[at]
    texts = {
        "delegation": f"asks {event.to}",
        "call": f"calls {event.tool} {one_line(compact_json(_filled(event)), 90)}",
        "stall": "stalls",
        "answer": "answers",
    }
    return Turn(at, texts[event.kind])
