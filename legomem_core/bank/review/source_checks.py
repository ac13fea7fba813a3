"""Checking many units against their sources, without doing the same work on each start."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from legomem_core.bank.intake.tool_knowledge import reading_version
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.flag import Flag
from legomem_core.records.stored.caches import CheckedUnit
from legomem_core.records.strings import digest
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit
from legomem_core.store.store import CANNOT_STORE, Store

Known = Mapping[str, set[str]]

_WORTH_STORING = 100


def sources_of(store: Store, units: Sequence[Unit]) -> dict[str, list[Trajectory]]:
    """A skill or a pitfall is checked by itself: it is no account of any one run."""
    wanted = {unit.id: unit.sources if unit.kind == "run" else [] for unit in units}
    found = {
        t.id: t for t in store.trajectories.get_many(s for ids in wanted.values() for s in ids)
    }
    return {unit: [found[s] for s in ids if s in found] for unit, ids in wanted.items()}


def basis(unit: Unit) -> str:
    """Changes with anything in a unit that a check may read."""
    return digest(unit.model_copy(update={"status": "pending"}).to_json())


def check_units(
    store: Store, units: Sequence[Unit], bases: Mapping[str, str], known: Known, tools: ToolTable
) -> dict[str, list[Flag]]:
    """The flags of each unit, taken from the bank where those still hold."""
    roles = sorted((role, sorted(used)) for role, used in known.items())
    context = digest(f"{reading_version()} {tools.fingerprint} {roles}")
    reading = store.trajectories.summaries().reading
    bases = {u.id: f"{bases[u.id]} {context}{''.join(map(reading, u.sources[:1]))}" for u in units}
    earlier = store.documents.flags.many(bases) if len(units) >= _WORTH_STORING else {}
    flags = {each.unit: each.flags for each in earlier.values() if each.basis == bases[each.unit]}
    due = [unit for unit in units if unit.id not in flags]
    sources = sources_of(store, due)
    flags |= {unit.id: check_unit(unit, sources[unit.id], known, tools) for unit in due}
    if len(due) >= _WORTH_STORING:
        with suppress(*CANNOT_STORE), store.readers_lock():
            heads = store.heads()
            unpurged = [unit.id for unit in due if unit.id in heads]
            store.documents.flags.put_many(
                {i: CheckedUnit(unit=i, basis=bases[i], flags=flags[i]) for i in unpurged}
            )
    return flags
