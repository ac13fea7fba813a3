"""What a bank's memory lacks: roles and tools that no approved unit shows, and what waits."""

from collections import Counter
from dataclasses import dataclass

from legomem_core.bank.bank import Bank
from legomem_core.bank.review.inspection import Inspection
from legomem_core.records.base import ORCHESTRATOR


@dataclass(frozen=True)
class RoleCoverage:
    role: str
    units: int
    """Approved units with a subtask for this role."""
    skills: int
    tools_without_memory: list[str]


def waiting(bank: Bank) -> Counter[str]:
    """By kind, what is pending. A unit that an approved skill stands for does not wait."""
    census = bank.lookup.census()
    return census.by_kind(census.having(statuses=["pending"]) & ~census.covered)


def coverage(inspection: Inspection) -> list[RoleCoverage]:
    entries = inspection.entries()
    units, skills = (entries.census.having([kind], ["approved"]) for kind in ("run", "skill"))
    remembered = entries.all.only(units | skills).tools()
    in_units, in_skills = entries.census.by_role(units), entries.census.by_role(skills)
    known = {role: tools for role, tools in inspection.known.items() if tools}
    return [
        RoleCoverage(
            role,
            in_units[role],
            in_skills[role],
            sorted(tool for tool in known.get(role, ()) if (role, tool) not in remembered),
        )
        for role in sorted({*known, *in_units, *in_skills} - {ORCHESTRATOR})
    ]
