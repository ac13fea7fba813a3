"""A unit as the path that its run took: each thing done once, however often it was repeated."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from legomem_core.extract.tool_purpose import COMMANDS, HARMLESS, closes_run, purpose_of_step
from legomem_core.extract.tools.general_tools import action_of_step, command_of
from legomem_core.extract.values.general_wording import Generaliser
from legomem_core.extract.values.unit_sources import with_current_sources
from legomem_core.extract.values.value_kinds import by_argument
from legomem_core.records.unit import Step, Subtask, Unit


class Key(NamedTuple):
    """Equal for the steps of different runs that do the same."""

    role: str
    action: str
    nth: int
    """Counts the calls of one action that differ in their constants."""


@dataclass
class Visit:
    key: Key
    subtask: Subtask
    calls: list[Step]
    consent: Step | None = None

    @cached_property
    def changes(self) -> bool:
        step = self.calls[0]
        acts = purpose_of_step(step) in ("change", "unknown")
        return acts and not closes_run(step.tool, step.arguments)

    @cached_property
    def looks(self) -> bool:
        return purpose_of_step(self.calls[0]) in HARMLESS

    @property
    def hands_off(self) -> bool:
        return purpose_of_step(self.calls[0]) == "hand off"


@dataclass(eq=False)
class RunPath:
    unit: Unit
    task: str
    """Equal for the trials of one task, which together count as one witness."""
    visits: list[Visit]
    words: Generaliser = field(repr=False)
    is_part: bool = False
    """It is one of several requests in its dialogue."""

    @cached_property
    def changes(self) -> frozenset[str]:
        return frozenset(visit.key.action for visit in self.visits if visit.changes)

    @cached_property
    def look_ups(self) -> frozenset[str]:
        return frozenset(visit.key.action for visit in self.visits if visit.looks)

    @cached_property
    def team(self) -> frozenset[str]:
        """The roles that its plan hands work to. A lone agent's run has none."""
        roles = {subtask.agent for subtask in self.unit.kept_subtasks}
        plan = self.unit.plan
        return frozenset(r for r in roles if any(line.startswith(f"{r}:") for line in plan))

    @cached_property
    def request(self) -> str:
        return self.words.for_search(self.unit.task)

    @cached_property
    def uses_shell(self) -> bool:
        calls = (visit.calls[0] for visit in self.visits)
        commands = (command_of(call.tool, call.arguments) for call in calls)
        # The name of a statement or of a request opens with its verb in capitals.
        return any(c and c.argument in COMMANDS and not c.name[0].isupper() for c in commands)

    @property
    def is_dialogue(self) -> bool:
        return any(step.kind != "call" and step.observation for step in self.unit.steps)

    @property
    def is_lucky(self) -> bool:
        """A value on it came from nowhere."""
        calls = (call for visit in self.visits for call in visit.calls)
        return any(source.kind == "nowhere" for call in calls for source in call.sources)

    def leading_to(self, change: str) -> "RunPath":
        """One change of several, with the look-ups before it. Work in a shell stays whole."""
        if self.uses_shell:
            return self
        last = max(i for i, visit in enumerate(self.visits) if visit.key.action == change)
        visits = [v for v in self.visits[: last + 1] if v.looks or v.key.action == change]
        return replace(self, visits=visits, is_part=True)


def path_of(unit: Unit, task: str = "") -> RunPath:
    unit = with_current_sources(unit)
    return RunPath(unit, task or unit.task, visits_of(unit.kept_subtasks), Generaliser(unit))


def visits_of(subtasks: Iterable[Subtask]) -> list[Visit]:
    visits: dict[tuple[str, str, str], Visit] = {}
    counts: Counter[tuple[str, str]] = Counter()
    consent = None
    for subtask in subtasks:
        for step in subtask.steps:
            if step.kind == "confirm":
                consent = step
            if step.kind != "call":
                continue
            role, action = subtask.agent, action_of_step(step)
            same = (role, action, constants_of(step))
            if same not in visits:
                visits[same] = Visit(Key(role, action, counts[role, action]), subtask, [])
                counts[role, action] += 1
            visit = visits[same]
            visit.calls.append(step)
            if visit.changes:
                visit.consent = visit.consent or consent
    return list(visits.values())


def constants_of(step: Step) -> str:
    """The fixed words and files that the call was passed at its top level."""
    fixed = [s.argument for s in step.sources if s.kind == "constant" and "[]" not in s.argument]
    values = by_argument(step.arguments) if fixed else {}
    return repr(
        [(name, values[name]) for name in sorted(fixed) if isinstance(values[name][0], str)]
    )
