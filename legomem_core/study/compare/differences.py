"""The changes that one run of a task made and the other did not. Look-ups are no changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from legomem_core.extract.tools.general_tools import action_of
from legomem_core.extract.values.value_kinds import leaves
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import compact_json
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import Effect
from legomem_core.text.particulars import LONGEST, particulars
from legomem_core.text.sentences import topics

Effects = Callable[[str], Effect]
"""What an action does. One of which nothing is known may be a change."""


@dataclass(frozen=True)
class Act:
    """A call with its result, or a run's answer."""

    position: int
    event: Event
    result: Event | None = None

    @cached_property
    def action(self) -> str:
        """Empty for an answer."""
        return action_of(self.event.tool, self.event.arguments)

    @property
    def refused(self) -> bool:
        return self.result is not None and self.result.error

    @property
    def reply(self) -> str:
        return self.result.text if self.result else ""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {name: v for name, v in self.event.arguments.items() if v not in ("", None)}

    @cached_property
    def gist(self) -> tuple[str, dict[str, str], str]:
        """Equal whatever the case, the order of the arguments and the role that called."""
        values = {name: spelling(value) for name, value in self.arguments.items()}
        return self.action, values, self.event.text.casefold()

    @cached_property
    def said(self) -> str:
        return " ".join([*(str(value) for _, value in leaves(self.arguments)), self.event.text])

    @cached_property
    def terms(self) -> set[str]:
        tool = self.action.replace("_", " ").replace(".", " ")
        return terms_of(f"{tool} {self.said}") | terms_of(self.reply)


@dataclass(frozen=True)
class Difference:
    sides: tuple[Act | None, Act | None]
    """None for a run that made no such change."""

    @property
    def terms(self) -> set[str]:
        """What only one side has."""
        first, second = (act.terms if act else set() for act in self.sides)
        return first ^ second

    @property
    def answered_alike(self) -> bool:
        """The tool may have taken two spellings for the same."""
        first, second = self.sides
        return first is not None and second is not None and first.reply == second.reply


def terms_of(text: str) -> set[str]:
    """Its names, files, dates and numbers, and the stems of its other telling words."""
    return {value.casefold() for value in particulars(text)} | topics(text[:LONGEST])


def spelling(value: Any) -> str:
    return (value if isinstance(value, str) else compact_json(value)).casefold()


def calls_of(run: Run) -> list[Act]:
    results = {event.call: event for event in run.events if event.kind == "result"}
    return [Act(at, e, results.get(at)) for at, e in enumerate(run.events) if e.kind == "call"]


def answer_of(run: Run) -> Act | None:
    return next((Act(at, e) for at, e in enumerate(run.events) if e.kind == "answer"), None)


def changes_of(run: Run, effects: Effects) -> list[Act]:
    calls = (act for act in calls_of(run) if not act.refused)
    return [act for act in calls if effects(act.action) in ("changes", "unknown")]


def differences(first: Run, second: Run, effects: Effects) -> list[Difference]:
    """In the first run's order, then those that it lacks. Calls of one action are paired."""
    theirs, own = changes_of(second, effects), []
    for act in changes_of(first, effects):
        if twin := next((other for other in theirs if other.gist == act.gist), None):
            theirs.remove(twin)
        else:
            own.append(act)
    pairs = [(act, other) for act in own for other in theirs if act.action == other.action]
    partners: dict[int, Act] = {}
    for act, other in sorted(pairs, key=lambda pair: len(pair[0].terms ^ pair[1].terms)):
        if act.position not in partners and other in theirs:
            partners[act.position] = other
            theirs.remove(other)
    paired = [Difference((act, partners.get(act.position))) for act in own]
    return paired + [Difference((None, other)) for other in theirs]
