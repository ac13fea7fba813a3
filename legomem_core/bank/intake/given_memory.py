"""Which units a recorded run was given, found by the memory that its messages hold."""

import json
from collections import deque

from legomem_core.records.recall import Recall
from legomem_core.records.stored.bookkeeping import GivenTo
from legomem_core.records.trajectory import Trajectory

_KEPT = 256


class RecentRecalls:
    """The latest of this process. Safe to share between threads."""

    def __init__(self) -> None:
        self._recalls: deque[Recall] = deque(maxlen=_KEPT)

    def add(self, recall: Recall) -> Recall:
        self._recalls.append(recall)
        return recall

    def given_to(self, run: Trajectory) -> GivenTo | None:
        """Only memory that is in the run counts: what was retrieved may never have been used."""
        shown = "\n\n".join(event.text for event in run.events if event.kind == "memory")
        given = {
            (each.role, each.unit): None
            for recall in (self._recalls.copy() if shown else ())
            for memory in recall.memories_made()
            if memory.text and _is_in(memory.text, shown)
            for each in memory.given
        }
        return GivenTo(trajectory=run.id, given=list(given)) if given else None


def _is_in(text: str, shown: str) -> bool:
    """As it is, or within the JSON of a tool's result."""
    escaped = (json.dumps(text, ensure_ascii=ascii_only)[1:-1] for ascii_only in (False, True))
    return text in shown or any(form in shown for form in escaped)
