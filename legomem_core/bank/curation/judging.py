"""A curator's word on how runs ended, and taking it back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from legomem_core.records.base import now
from legomem_core.records.errors import NotFoundError, StaleEditError
from legomem_core.records.strings import storable
from legomem_core.records.trajectory import Judgement, Outcome
from legomem_core.store.store import Store

Verdicts = Mapping[str, tuple[Outcome, str]]
"""For each trajectory, its outcome and the reason."""


@dataclass(frozen=True)
class Judged:
    """Outcomes that were set together."""

    at: datetime
    earlier: dict[str, Outcome]
    """What each trajectory's outcome was before."""
    left_alone: dict[str, str] = field(default_factory=dict)
    """The trajectories that an undo skipped, each with who has judged it since."""


def judge(
    store: Store, author: str, verdicts: Verdicts, seen: Mapping[str, Outcome] | None = None
) -> Judged:
    with store.lock():
        known, at = store.trajectories.summaries(), now()
        if missing := [i for i in verdicts if i not in known]:
            raise NotFoundError(f"This bank has no trajectory {storable(missing[0])}.")
        earlier = {i: known[i].outcome for i in verdicts}
        for i, outcome in earlier.items():
            if seen and seen.get(i, outcome) != outcome:
                raise StaleEditError(
                    f"The outcome of {i} was set to {outcome} meanwhile, so nothing was saved."
                )
        store.trajectories.judge(
            [
                Judgement(
                    trajectory=i, outcome=outcome, judge="curator", author=author, reason=why, at=at
                )
                for i, (outcome, why) in verdicts.items()
            ]
        )
        return Judged(at, earlier)


def undo_judgement(
    store: Store, author: str, judged: Judged, cancelled: Collection[datetime] = ()
) -> Judged:
    with store.lock():
        known = store.trajectories.summaries()
        present = [i for i in judged.earlier if i in known]
        left_alone = {
            i: judgement.author or f"the {judgement.judge}"
            for i, judgements in store.trajectories.judgements_within(present).items()
            for judgement in judgements
            if judgement.at > judged.at and judgement.at not in cancelled
        }
        back = {i: (judged.earlier[i], "Undo") for i in present if i not in left_alone}
        undone = judge(store, author, back)
        return Judged(undone.at, undone.earlier, left_alone)
