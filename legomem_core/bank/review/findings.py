"""All that the checks find in a bank, as `legomem check` lists it and Review sums it up."""

from typing import NamedTuple

from legomem_core.bank.review.entries import Entries, Selection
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


def findings(entries: Entries) -> list[Finding]:
    """Worst first."""
    listed = entries.named(sorted(entries))
    own = [
        Finding(entry.head.unit_id, flag.kind, flag.severity, flag.message, [entry.head.unit_id])
        for entry in listed.only(entries.flags > 0)
        for flag in entry.flags
    ]
    return sorted(own, key=lambda found: SEVERITY_RANK[found.severity]) + bank_findings(listed)


def bank_findings(among: Selection) -> list[Finding]:
    """One for each kind of flag that is told once for the bank."""
    flagged = among.entries.with_flag
    units = {kind: among.only(flagged(kind, common=True)).ids for kind in _FOR_THE_BANK}
    return [
        Finding(
            ids[0], kind, "low", _FOR_THE_BANK[kind].format(units=counted(len(ids), "unit")), ids
        )
        for kind, ids in units.items()
        if ids
    ]
