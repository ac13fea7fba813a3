"""A unit checked against the runs that it came from."""

from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType

from legomem_core.checks.flags.argument_values import Comparer
from legomem_core.checks.flags.call_matching import Matching
from legomem_core.checks.flags.calls import call_flags
from legomem_core.checks.flags.exposure import exposure_flags
from legomem_core.checks.flags.partial_logs import reading_flags
from legomem_core.checks.flags.plan_mismatch import plan_flags
from legomem_core.checks.flags.prompt_injection import order_flags
from legomem_core.checks.flags.structure import Known, role_flags, step_flags, tool_flags
from legomem_core.checks.privacy.detail_finder import Finder, source_texts
from legomem_core.checks.unit_texts import taught_texts
from legomem_core.extract.moves import Reading
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.flag import SEVERITY_RANK, Flag
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import ADVICE, Unit

NOTHING_KNOWN: Known = MappingProxyType({})


class Evidence:
    """What the checks and the fixes work out about a unit and its sources."""

    def __init__(
        self, unit: Unit, sources: Sequence[Trajectory], tools: ToolTable | None = None
    ) -> None:
        self._unit = unit
        self.sources = sources
        self.readings = [Reading(source, tools) for source in sources]

    @cached_property
    def finder(self) -> Finder:
        finder = Finder(source_texts(self.sources))
        finder.learn(text for _, text in taught_texts(self._unit))
        return finder

    @cached_property
    def matching(self) -> Matching:
        return Matching(self._unit, self.readings, Comparer(lambda: self.finder.known))


def check_unit(
    unit: Unit,
    sources: Sequence[Trajectory],
    known: Known = NOTHING_KNOWN,
    tools: ToolTable | None = None,
) -> list[Flag]:
    """Worst first, without the dismissed. `known` gives the tools of each role in the bank."""
    evidence = Evidence(unit, sources, tools)
    readings = evidence.readings
    flags = [
        *(() if unit.kind in ADVICE else step_flags(unit, readings)),
        *(call_flags(evidence.matching) if sources else ()),
        *reading_flags(unit, sources),
        *order_flags(unit, readings),
        *exposure_flags(unit, sources, evidence.finder),
        *role_flags(unit, readings, known),
        *tool_flags(unit, readings, known),
        *plan_flags(unit, {*known, *(role for source in sources for role in source.roles)}),
    ]
    distinct: dict[str, Flag] = {}
    for flag in sorted(flags, key=lambda flag: SEVERITY_RANK[flag.severity]):
        if flag.key not in unit.dismissed:
            distinct.setdefault(flag.key, flag)
    return list(distinct.values())
