"""Units as Markdown, for people to read or to keep beside an agent's instructions."""

import re
from collections.abc import Iterable, Iterator

from legomem_core.bank.exchange.paper import kept_plan
from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.records.unit import Step, Unit

_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_LIKE_A_LIST = re.compile(r"^(\d+)([.)])")


def playbooks(units: Iterable[Unit]) -> Iterator[str]:
    yield "# Playbooks\n\nNames, dates and values are those of past runs, and only examples.\n"
    for unit in units:
        yield "".join(f"\n{block}\n" for block in _blocks(unit))


def _blocks(unit: Unit) -> Iterator[str]:
    yield f"## {as_typed(unit.task)}"
    facts = [unit.id, unit.status, unit.resolution, unit.scope, *unit.tags]
    yield as_typed(" · ".join(filter(None, facts)))
    if unit.when:
        yield as_typed(unit.when)
    if plan := kept_plan(unit):
        yield "\n".join(f"{number}. {as_typed(line)}" for number, line in enumerate(plan, 1))
    for subtask in unit.kept_subtasks:
        yield f"### {as_typed(subtask.agent)}: {as_typed(subtask.description)}"
        if unit.kind == "skill":
            own = (i for i, step in enumerate(unit.steps) if step in subtask.steps)
            yield "\n".join(f"- {as_typed(StepWriter(unit.steps).line(i))}" for i in own)
        elif subtask.steps:
            yield "\n".join(f"{n}. {_step(step)}" for n, step in enumerate(subtask.steps, 1))
        if subtask.observations:
            yield f"Result: {as_typed(subtask.observations)}"
    for label, text in (("Answer", unit.answer), ("Lesson", unit.reflections)):
        if text:
            yield f"**{label}:** {as_typed(text)}"


def _step(step: Step) -> str:
    action = _code(step.action) if step.kind == "call" else as_typed(step.action)
    return f"{as_typed(step.thought)} {action}".lstrip()


def as_typed(text: str) -> str:
    """On one line, and shown as typed."""
    return _LIKE_A_LIST.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if "`" in text else ""
    return f"{fence}{space}{' '.join(text.splitlines())}{space}{fence}"
