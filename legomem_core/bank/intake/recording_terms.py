"""The scope and masking that a run was recorded with, which hold for whoever extracts it."""

from legomem_core.records.unit import Unit
from legomem_core.store.store import Store


def on_its_terms(store: Store, unit: Unit) -> Unit:
    """A newly extracted unit with the scope and the masking that its run was recorded with."""
    terms = store.documents.terms.all().get(unit.sources[0])
    if terms is None:
        return unit
    if terms.mask:
        from legomem_core.checks.masking import mask

        unit = mask(unit, store.trajectories.get_many(unit.sources))
    return unit.model_copy(update={"scope": terms.scope})
