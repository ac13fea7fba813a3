"""The scope and masking that a run was recorded with, which hold for whoever extracts it."""

from legomem_core.records.base import Record
from legomem_core.records.unit import Unit
from legomem_core.store.store import Store

TERMS = "terms"


class Terms(Record):
    """How a run's unit is to be made, whenever its success is reported."""

    trajectory: str
    scope: str = ""
    mask: bool = False


def on_its_terms(store: Store, unit: Unit) -> Unit:
    """A newly extracted unit with the scope and the masking that its run was recorded with."""
    body = store.documents.all(TERMS).get(unit.sources[0])
    if body is None:
        return unit
    terms = Terms.model_validate_json(body)
    if terms.mask:
        from legomem_core.checks.masking import mask

        unit = mask(unit, store.trajectories.get_many(unit.sources))
    return unit.model_copy(update={"scope": terms.scope})
