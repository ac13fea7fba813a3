"""A unit extracted again, or its version in another bank, kept apart until it is accepted."""

from legomem_core.bank.curation.decisions import Change, Curation, Seen
from legomem_core.bank.intake.extraction import Curator, extractor
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.unit import Unit
from legomem_core.store.store import Store

EXTRACTED = ("task", "plan", "subtasks", "answer", "reflections", "resolution", "made_by")


class Proposals:
    """At most one other version of each unit."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def extract_again(self, unit_id: str, curator: Curator, chat: ChatModel | None = None) -> None:
        sources = self._store.trajectories.get_many(self._store.head(unit_id).sources[:1])
        if not sources:
            raise LegomemError("This unit has no source to extract from.")
        fresh = extractor(curator, chat, mask=False)(sources[0])
        with self._store.lock():
            self._store.head(unit_id)  # it may have been purged while the model read
            self._store.documents.proposals.put(unit_id, fresh)

    def of(self, unit: Unit) -> Unit | None:
        """The unit as it would be. Its status, sources, tags and notes stay the curator's."""
        fresh = self._store.documents.proposals.all().get(unit.id)
        if fresh is None:
            return None
        return unit.model_copy(update={name: getattr(fresh, name) for name in EXTRACTED})

    def accept(self, curation: Curation, unit_id: str, seen: Seen) -> Change:
        with self._store.lock():
            proposed = self.of(self._store.head(unit_id).unit)
            if proposed is None:
                raise NotFoundError("That proposal has been accepted or discarded already.")
            change = curation.save([proposed], "accept proposal", seen=seen)
            self.discard(unit_id)
        return change

    def discard(self, unit_id: str) -> None:
        self._store.documents.proposals.delete([unit_id])
