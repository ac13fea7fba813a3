"""All that the checks find in a bank, as `legomem check` lists it and Review sums it up."""

from collections.abc import Iterable
from typing import NamedTuple

from legomem_core.bank.curation.inspection import Entry
from legomem_core.records.flag import SEVERITY_RANK, Severity
from legomem_core.records.strings import counted

_FOR_THE_BANK = {
    "near-duplicate": "Near-duplicates: {units}. Distilling makes one skill of each group, which "
    "takes their place.",
    "personal-data": "Personal data: {units}. Prompts leave it out, unless single runs are asked "
    "for. Mask it before you share the bank.",
}


class Finding(NamedTuple):
    unit: str
    """For a finding about the bank, the first of `units`."""
    kind: str
    severity: Severity
    message: str
    units: list[str]


def findings(entries: Iterable[Entry]) -> list[Finding]:
    """Worst first."""
    listed = sorted(entries, key=lambda entry: entry.head.unit_id)
    own = [
        Finding(entry.head.unit_id, flag.kind, flag.severity, flag.message, [entry.head.unit_id])
        for entry in listed
        for flag in entry.flags
    ]
    return sorted(own, key=lambda found: SEVERITY_RANK[found.severity]) + bank_findings(listed)


def bank_findings(entries: Iterable[Entry]) -> list[Finding]:
    """One for each kind of flag that is told once for the bank."""
    units: dict[str, list[str]] = {kind: [] for kind in _FOR_THE_BANK}
    for entry in entries:
        for flag in entry.common_flags:
            units[flag.kind].append(entry.head.unit_id)
    return [
        Finding(
            ids[0], kind, "low", _FOR_THE_BANK[kind].format(units=counted(len(ids), "unit")), ids
        )
        for kind, ids in units.items()
        if ids
    ]
