"""Which line of a plan stands for which subtask."""

import re

from legomem_core.records.unit import Subtask, Unit

_ALIKE = 0.5
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]|\w{4,}")


def plan_lines(unit: Unit) -> dict[str, int]:
    """By subtask id, the position of its line. A subtask that the plan does not name has none."""
    for subtasks in (unit.subtasks, unit.kept_subtasks):
        if _a_line_each(unit.plan, subtasks):
            return {subtask.id: place for place, subtask in enumerate(subtasks)}
    lines = list(map(_telling_words, unit.plan))
    pairs = [
        (-likeness, abs(number - place), number, place)
        for number, words in enumerate(_telling_words(s.description) for s in unit.subtasks)
        for place, line in enumerate(lines)
        if len(words & line) >= _ALIKE * min(len(words), len(line))
        and (likeness := len(words & line) / max(len(words | line), 1))
    ]
    found: dict[str, int] = {}
    for *_, number, place in sorted(pairs):
        if place not in found.values():
            found.setdefault(unit.subtasks[number].id, place)
    return found


def _telling_words(text: str) -> set[str]:
    """The longer words, and each character of a script that has no spaces."""
    return set(_WORD.findall(text.casefold()))


def _a_line_each(plan: list[str], subtasks: list[Subtask]) -> bool:
    return len(plan) == len(subtasks) and all(
        line.startswith(f"{subtask.agent}:") for line, subtask in zip(plan, subtasks, strict=True)
    )
