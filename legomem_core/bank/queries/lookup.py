"""Finding a few units among very many, by words or by an id."""

from itertools import islice
from typing import NamedTuple

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.revision import Revision
from legomem_core.store.store import Store


class Described(NamedTuple):
    unit: str
    role: str
    text: str


def find_units(store: Store, text: str, limit: int) -> list[Revision]:
    """Units of any status that hold every word: in their task, or failing that anywhere."""
    heads, words = store.heads(), text.lower().split()
    if named := heads.get(text.strip()) or heads.get(text.strip().rpartition(".")[0]):
        return [named]

    def holds_all(searched: str) -> bool:
        lowered = searched.lower()
        return all(word in lowered for word in words)

    in_task = list(islice((head for head in heads.values() if holds_all(head.task)), limit))
    return in_task or list(islice((head for head in heads.values() if holds_all(head.body)), limit))


def describe(store: Store, unit_or_subtask: str) -> Described | None:
    heads = store.heads()
    if head := heads.get(unit_or_subtask):
        return Described(head.unit_id, ORCHESTRATOR, head.task)
    if head := heads.get(unit_or_subtask.rpartition(".")[0]):
        for subtask in head.unit.subtasks:
            if subtask.id == unit_or_subtask:
                return Described(head.unit_id, subtask.agent, subtask.description)
    return None
