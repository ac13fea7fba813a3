"""Which call of the sources each call of a unit stands for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from legomem_core.checks.flags.argument_values import Comparer
from legomem_core.checks.unit_texts import PlacedStep, all_steps
from legomem_core.extract.moves import Reading
from legomem_core.extract.repeats import MOST_SIMILAR, likeness
from legomem_core.extract.tool_purpose import HARMLESS, purpose_of_step
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import Origin, Unit

Verdict = Literal["faithful", "changed", "failed", "invented"]


@dataclass(eq=False)
class SourceCall:
    reading: Reading
    position: int
    taken: bool = False

    @property
    def event(self) -> Event:
        return self.reading.events[self.position]

    @property
    def failed(self) -> bool:
        return self.reading.failed(self.position)

    @property
    def origin(self) -> Origin:
        return Origin(trajectory=self.reading.trajectory.id, event=self.position)


@dataclass
class Match:
    placed: PlacedStep
    verdict: Verdict = "invented"
    call: SourceCall | None = None
    """For an invented call, what the run did at the step's origin, if that is otherwise lost."""


class Matching:
    """Order plays no part, and origins only help: a curator may reorder, and write steps anew."""

    def __init__(self, unit: Unit, readings: Sequence[Reading], comparer: Comparer) -> None:
        self.comparer = comparer
        self._readings = readings
        self._calls = {(r.trajectory.id, i): SourceCall(r, i) for r in readings for i in r.calls}
        self._by_tool: dict[str, list[SourceCall]] = defaultdict(list)
        for call in self._calls.values():
            self._by_tool[call.event.tool].append(call)
        self.matches = [Match(placed) for placed in all_steps(unit) if placed.step.kind == "call"]
        self._assign("faithful", lambda m: self._equal(m, self._at_origin(m)))
        self._assign("faithful", lambda m: self._equal(m, self._free(m)))
        self._assign("changed", self._at_origin)
        self._assign("faithful", lambda m: self._equal(m, self._repeatable(m)))
        self._assign("changed", self._nearest)
        self._assign(
            "invented", lambda m: [c for c in self._origins(m) if not c.taken and not c.failed]
        )

    def _assign(self, verdict: Verdict, candidates: Callable[[Match], list[SourceCall]]) -> None:
        for match in self.matches:
            if match.call is None and (found := candidates(match)):
                match.call = found[0]
                match.call.taken = True
                match.verdict = "failed" if match.call.failed else verdict

    def _origins(self, match: Match) -> list[SourceCall]:
        keys = ((origin.trajectory, origin.event) for origin in match.placed.step.origins)
        return [self._calls[key] for key in keys if key in self._calls]

    def _at_origin(self, match: Match) -> list[SourceCall]:
        tool = match.placed.step.tool
        return [call for call in self._origins(match) if call.event.tool == tool and not call.taken]

    def _free(self, match: Match) -> list[SourceCall]:
        return [c for c in self._by_tool[match.placed.step.tool] if not c.taken and not c.failed]

    def _repeatable(self, match: Match) -> list[SourceCall]:
        """Looking twice does no harm; paying twice does."""
        calls = self._by_tool[match.placed.step.tool]
        harmless = purpose_of_step(match.placed.step) in HARMLESS
        return [c for c in calls if harmless and not c.failed] + [c for c in calls if c.failed]

    def _equal(self, match: Match, calls: list[SourceCall]) -> list[SourceCall]:
        arguments = match.placed.step.arguments
        equal = (call for call in calls if self.comparer.same(arguments, call.event.arguments))
        return [first] if (first := next(equal, None)) else []

    def _nearest(self, match: Match) -> list[SourceCall]:
        def distance(call: SourceCall) -> int:
            ours = match.placed.step.arguments
            return sum(1 for _ in self.comparer.differences(ours, call.event.arguments))

        calls = self._by_tool[match.placed.step.tool]
        only_failed = calls if all(call.failed for call in calls) else []
        return sorted(self._free(match) or only_failed, key=distance)

    def left_out(self) -> Iterator[SourceCall]:
        """Calls that may have changed something and that no step stands for.

        A merged unit follows one of its sources; of the others it need only have each tool
        that changes something.
        """
        drawn_on = Counter(m.call.reading.trajectory.id for m in self.matches if m.call)
        sources = (reading.trajectory.id for reading in self._readings)
        followed = max(sources, key=drawn_on.__getitem__, default="")
        steps = [match.placed.step for match in self.matches]
        kept = Counter(likeness(step.tool, step.arguments) for step in steps)
        tools = {step.tool for step in steps}
        for (source, position), call in self._calls.items():
            event, purpose = call.event, call.reading.purpose(position)
            if call.taken or call.failed or purpose in HARMLESS:
                continue
            enough = kept[likeness(event.tool, event.arguments)] >= MOST_SIMILAR
            stood_for = source != followed and (purpose == "hand off" or event.tool in tools)
            if call.reading.is_work(position) and not enough and not stood_for:
                yield call
