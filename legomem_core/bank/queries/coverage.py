"""What a bank's memory lacks: roles and tools that no approved unit shows, and what waits."""

from collections import Counter
from dataclasses import dataclass

from legomem_core.bank.bank import Bank
from legomem_core.bank.curation.inspection import Inspection
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.unit import ADVICE


@dataclass(frozen=True)
class RoleCoverage:
    role: str
    units: int
    """Approved units with a subtask for this role."""
    skills: int
    tools_without_memory: list[str]


def waiting(bank: Bank) -> Counter[str]:
    """By kind, what is pending. A unit that an approved skill stands for does not wait."""
    covered, heads = bank.lookup.covered(), bank.lookup.heads().values()
    return Counter(h.kind for h in heads if h.status == "pending" and h.unit_id not in covered)


def coverage(inspection: Inspection) -> list[RoleCoverage]:
    approved = [e for e in inspection.entries().values() if e.head.status == "approved"]
    approved = [entry for entry in approved if entry.head.kind not in ADVICE]
    remembered = {use for entry in approved for use in entry.tools}
    kinds = Counter((role, entry.head.kind) for entry in approved for role in entry.head.roles)
    known = {role: tools for role, tools in inspection.known.items() if tools}
    return [
        RoleCoverage(
            role,
            kinds[role, "run"],
            kinds[role, "skill"],
            sorted(tool for tool in known.get(role, ()) if (role, tool) not in remembered),
        )
        for role in sorted({*known, *(role for role, _ in kinds)} - {ORCHESTRATOR})
    ]
