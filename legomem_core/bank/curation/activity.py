"""Who did what in a bank, newest first."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from legomem_core.bank.bank import Bank
from legomem_core.store.store import Store


@dataclass(frozen=True)
class Activity:
    at: datetime
    author: str
    action: str
    reason: str
    subjects: list[str]
    """Ids of the units or trajectories concerned."""
    change: str = ""
    """What to hand to `undo`, where this can be undone."""


def recent_activity(bank: Bank, limit: int) -> list[Activity]:
    found = [*_changes(bank.store, limit), *_judgements(bank.store), *_purges(bank.store)]
    found += [Activity(s.at, s.author, "snapshot", s.name, []) for s in bank.snapshots.all()]
    return sorted(found, key=lambda activity: activity.at, reverse=True)[:limit]


def _changes(store: Store, limit: int) -> list[Activity]:
    shared = ["at", "author", "action", "reason", "change"]
    rows = store.revisions.columns([*shared, "unit_id"])
    grouped = rows.group_by(shared).aggregate([("unit_id", "list")])
    return [
        Activity(subjects=row.pop("unit_id_list"), **row)
        for row in grouped.sort_by([("at", "descending")]).slice(0, limit).to_pylist()
    ]


def _judgements(store: Store) -> list[Activity]:
    together: dict[tuple[datetime, str, str, str], list[str]] = defaultdict(list)
    for j in store.trajectories.judged_by_curators():
        together[j.at, j.author, f"judge as {j.outcome}", j.reason].append(j.trajectory)
    return [Activity(*shared, subjects) for shared, subjects in together.items()]


def _purges(store: Store) -> list[Activity]:
    together: dict[tuple[datetime, str], list[str]] = defaultdict(list)
    for purged_id, stone in store.purged().items():
        together[stone.at, stone.author].append(purged_id)
    return [Activity(at, author, "purge", "", ids) for (at, author), ids in together.items()]
