"""A unit extracted again, or its version in another bank, kept apart until it is accepted."""

from legomem_core.bank.curation.decisions import Change, Curation, Seen
from legomem_core.bank.intake.extraction import Curator, extractor
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.unit import Unit
from legomem_core.store.store import Store

EXTRACTED = ("task", "plan", "subtasks", "answer", "reflections", "resolution", "made_by")


def propose_extraction(
    store: Store, unit_id: str, curator: Curator, chat: ChatModel | None = None
) -> None:
    sources = store.trajectories.get_many(store.head(unit_id).sources[:1])
    if not sources:
        raise LegomemError("This unit has no source to extract from.")
    fresh = extractor(curator, chat, mask=False)(sources[0])
    with store.lock():
        store.head(unit_id)  # it may have been purged while the model read
        store.documents.proposals.put(unit_id, fresh)


def proposal_for(store: Store, unit: Unit) -> Unit | None:
    """The unit as it would be. Its status, sources, tags and notes stay the curator's."""
    fresh = store.documents.proposals.all().get(unit.id)
    if fresh is None:
        return None
    return unit.model_copy(update={name: getattr(fresh, name) for name in EXTRACTED})


def accept_proposal(store: Store, curation: Curation, unit_id: str, seen: Seen) -> Change:
    with store.lock():
        proposed = proposal_for(store, store.head(unit_id).unit)
        if proposed is None:
            raise NotFoundError("That proposal has been accepted or discarded already.")
        change = curation.save([proposed], "accept proposal", seen=seen)
        discard_proposal(store, unit_id)
    return change


def discard_proposal(store: Store, unit_id: str) -> None:
    store.documents.proposals.delete([unit_id])
