"""Units as they would be with flags fixed or dismissed. Nothing here stores them."""

from collections.abc import Iterable, Sequence

from legomem_core.bank.bank import Bank
from legomem_core.bank.review.source_checks import sources_of
from legomem_core.checks.fixes import apply_fix, fix_all
from legomem_core.checks.masking import mask
from legomem_core.records.flag import Flag
from legomem_core.records.unit import Unit


def with_flag_fixed(bank: Bank, unit: Unit, flag: Flag) -> Unit:
    sources = sources_of(bank.store, [unit])[unit.id]
    return _in_step(unit, apply_fix(unit, flag, sources, bank.tools.table()))


def with_kind_fixed(bank: Bank, units: Sequence[Unit], kind: str) -> list[Unit]:
    sources, known = sources_of(bank.store, units), bank.trajectories.known_tools()
    tools = bank.tools.table()
    return [_in_step(unit, fix_all(unit, kind, sources[unit.id], known, tools)) for unit in units]


def masked(bank: Bank, units: Sequence[Unit]) -> list[Unit]:
    sources = sources_of(bank.store, units)
    return [_in_step(unit, mask(unit, sources[unit.id])) for unit in units]


def with_dismissed(unit: Unit, flags: Iterable[Flag]) -> Unit:
    keys = dict.fromkeys([*unit.dismissed, *(flag.key for flag in flags)])
    return unit.model_copy(update={"dismissed": list(keys)})


def tagged(unit: Unit, tag: str) -> Unit:
    return unit.model_copy(update={"tags": list(dict.fromkeys([*unit.tags, tag]))})


def _in_step(before: Unit, after: Unit) -> Unit:
    """A word that was masked in the task must not live on as a keyword."""
    was, now = before.task.lower(), after.task.lower()
    kept = [word for word in after.keywords if word.lower() in now or word.lower() not in was]
    return after.model_copy(update={"keywords": kept})
