"""Where a run's memory came from, and what has become of it."""

from collections.abc import Sequence

from legomem_core.bank.bank import Bank
from legomem_core.records.recall import Given
from legomem_core.records.revision import Revision
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import ADVICE

UNCHANGED = "unchanged"
ABSENT = "not in this bank"


def memory_source(bank: Bank, given: Sequence[Given]) -> str:
    """As in '5 units from scripted runs in demo'."""
    heads = bank.store.heads()
    units = [heads[unit] for unit in dict.fromkeys(g.unit for g in given) if unit in heads]
    units = [unit for unit in units if unit.kind not in ADVICE]
    return f"{counted(len(units), 'unit')} from {origin_of(bank, units)}" if units else ""


def origin_of(bank: Bank, units: Sequence[Revision]) -> str:
    summaries = bank.store.trajectories.summaries()
    runs = [summaries[source] for unit in units for source in unit.sources if source in summaries]
    origins = {f"{'scripted ' * run.scripted}runs in {run.source or 'a log'}" for run in runs}
    if not all(unit.sources for unit in units):
        origins.add("a curator")
    return one_line(" and ".join(sorted(origins)), 300) or "lost runs"


def state_now(bank: Bank, given: Given) -> str:
    """What the unit is today, against what the run received."""
    head = bank.store.heads().get(given.unit)
    if head is None:
        return ABSENT
    if head.status != "approved":
        return f"now {head.status}"
    return UNCHANGED if head.unit.content_digest() == given.content_digest else "edited since"


def changes_since(bank: Bank, given: Sequence[Given]) -> str:
    """One sentence on all of a run's units."""
    states = list({g.unit: state_now(bank, g) for g in given}.values())
    if not states:
        return "No unit was given."
    if set(states) == {UNCHANGED}:
        return "None has changed since."
    others = sorted(set(states) - {UNCHANGED})
    return "Of those: " + ", ".join(f"{states.count(state)} {state}" for state in others) + "."
