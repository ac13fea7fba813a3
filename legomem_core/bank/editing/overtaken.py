"""An edit whose unit somebody else has changed meanwhile."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from legomem_core.bank.bank import Bank
from legomem_core.bank.editing.editing import on_top_of
from legomem_core.bank.editing.three_way import Conflict
from legomem_core.checks.masking import masked_like
from legomem_core.checks.privacy.detail import PLACEHOLDER
from legomem_core.records.unit import Unit


class Combined(NamedTuple):
    unit: Unit
    conflicts: list[Conflict]


def combine(
    bank: Bank, theirs: Unit, mine: Unit, base: Unit, keeps_mine: Mapping[Conflict, bool]
) -> Combined:
    """Both edits, with each conflict settled as `keeps_mine` says, or else for theirs.

    If they have masked the unit, my edit is masked too, so that no choice lays bare what they hid.
    """
    if _placeholders(theirs) - _placeholders(base):
        sources = bank.trajectories.get_many(theirs.sources)
        mine, base = (masked_like(theirs, unit, sources) for unit in (mine, base))
    conflicts = []

    def choose(conflict: Conflict) -> bool:
        conflicts.append(conflict)
        return keeps_mine.get(conflict, False)

    unit = on_top_of(theirs, mine, base, choose)
    return Combined(unit, list(dict.fromkeys(conflicts)))


def _placeholders(unit: Unit) -> Counter[tuple[str, str]]:
    return Counter(PLACEHOLDER.findall(unit.to_json()))
