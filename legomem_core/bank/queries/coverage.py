"""Which roles and tools of a bank's trajectories no approved unit shows."""

from collections import Counter
from dataclasses import dataclass

from legomem_core.bank.curation.inspection import Inspection
from legomem_core.records.base import ORCHESTRATOR


@dataclass(frozen=True)
class RoleCoverage:
    role: str
    units: int
    """Approved units with a subtask for this role."""
    tools_without_memory: list[str]


def coverage(inspection: Inspection) -> list[RoleCoverage]:
    approved = [e for e in inspection.entries().values() if e.head.status == "approved"]
    remembered = {use for entry in approved for use in entry.tools}
    units = Counter(role for entry in approved for role in entry.head.roles)
    known = {role: tools for role, tools in inspection.known.items() if tools}
    return [
        RoleCoverage(
            role, units[role], sorted(t for t in known.get(role, ()) if (role, t) not in remembered)
        )
        for role in sorted((known.keys() | units.keys()) - {ORCHESTRATOR})
    ]
