"""Which line of a plan stands for which subtask."""

from legomem_core.records.unit import Subtask, Unit
from legomem_core.text.sentences import words

_ALIKE = 0.5


def plan_lines(unit: Unit) -> dict[str, int]:
    """By subtask id, the position of its line. A subtask that the plan does not name has none."""
    for subtasks in (unit.subtasks, unit.kept_subtasks):
        if _a_line_each(unit.plan, subtasks):
            return {subtask.id: place for place, subtask in enumerate(subtasks)}
    lines = list(map(_telling_words, unit.plan))
    pairs = [
        (-likeness, abs(number - place), number, place)
        for number, said in enumerate(_telling_words(s.description) for s in unit.subtasks)
        for place, line in enumerate(lines)
        if len(said & line) >= _ALIKE * min(len(said), len(line))
        and (likeness := len(said & line) / max(len(said | line), 1))
    ]
    found: dict[str, int] = {}
    for *_, number, place in sorted(pairs):
        if place not in found.values():
            found.setdefault(unit.subtasks[number].id, place)
    return found


def _telling_words(text: str) -> set[str]:
    """Without the short words of English."""
    return {word for word in words(text.casefold()) if len(word) > 3 or not word.isascii()}


def _a_line_each(plan: list[str], subtasks: list[Subtask]) -> bool:
    return len(plan) == len(subtasks) and all(
        line.startswith(f"{subtask.agent}:") for line, subtask in zip(plan, subtasks, strict=True)
    )
