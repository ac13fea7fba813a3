"""Queries saved with the units that they should find, and how well a retriever finds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, get_args

from legomem_core.bank.bank import Bank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.recall import Recall, RetrievalOptions, StepsBy, Variant
from legomem_core.records.stored.saved_query import SavedQuery
from legomem_core.records.strings import digest, storable
from legomem_core.retrieve.index.partition import normal

VARIANTS: tuple[Variant, ...] = get_args(Variant)


@dataclass(frozen=True)
class Score:
    right_first: float
    """Of one query: 1 when each role that should be given something has an expected unit first."""
    recall: float
    """The share of the expected units that are given."""


@dataclass(frozen=True)
class ScoredQuery:
    query: SavedQuery
    scores: dict[Variant, Score]
    misses: dict[Variant, dict[str, str]]
    """Why each expected unit that is not given is not."""


@dataclass(frozen=True)
class Scorecard:
    queries: list[ScoredQuery]
    notes: list[str]

    def mean(self, variant: Variant) -> Score:
        scores = [scored.scores[variant] for scored in self.queries]
        return Score(fmean(s.right_first for s in scores), fmean(s.recall for s in scores))

    def as_dict(self) -> dict[str, Any]:
        return {
            "variants": {v: vars(self.mean(v)) for v in VARIANTS if self.queries},
            "queries": [
                {
                    **scored.query.model_dump(include={"id", "task", "expected"}),
                    "variants": {
                        v: {**vars(scored.scores[v]), "misses": scored.misses[v]} for v in VARIANTS
                    },
                }
                for scored in self.queries
            ],
            "notes": self.notes,
        }


def query_id(task: str) -> str:
    return f"q-{digest(normal(storable(task)))[:8]}"


def saved_queries(bank: Bank) -> dict[str, SavedQuery]:
    return dict(bank.store.documents.queries.all())


def save_query(
    bank: Bank,
    task: str,
    expected: Sequence[str],
    options: RetrievalOptions | None = None,
    by: dict[Variant, dict[str, StepsBy]] | None = None,
) -> SavedQuery:
    """Replaces an earlier query with the same task. Of `options`, the steps are kept."""
    if not expected:
        raise LegomemError("Name at least one unit that the query should find.")
    options = options or RetrievalOptions()
    nearest = bank.search.retrieve(task, options=options).orchestrator
    query = SavedQuery(
        id=query_id(task),
        task=storable(task).strip(),
        expected=list(dict.fromkeys(expected)),
        delegations=options.delegations,
        draft=options.draft,
        by=by or {},
        quotes=[hit.id for hit in nearest if options.draft or hit.parts.exact],
    )
    with bank.store.lock():
        for unit_or_subtask in query.expected:
            bank.curation.unit_id_of(unit_or_subtask)
        bank.store.documents.queries.put(query.id, query)
    return query


def remove_queries(bank: Bank, ids: Sequence[str]) -> None:
    known = bank.store.documents.queries.all()
    if missing := [i for i in ids if i not in known]:
        raise NotFoundError(f"This bank has no saved query {storable(missing[0])}.")
    bank.store.documents.queries.delete(ids)


def restore_query(bank: Bank, query: SavedQuery) -> None:
    """Undo its removal."""
    with bank.store.lock():
        if query.id in bank.store.documents.queries.all():
            raise LegomemError("A query with that task has been saved since.")
        units = {
            i
            for given in (*query.expected, *query.quotes)
            for i in (given, given.rpartition(".")[0])
        }
        if not units.isdisjoint(bank.store.purged()):
            raise LegomemError("A unit that it names has been purged since.")
        bank.store.documents.queries.put(query.id, query)


def score_queries(
    bank: Bank, options: RetrievalOptions | None = None, progress: Progress = unwatched
) -> Scorecard:
    """An expected unit that has since been withdrawn counts as missed."""
    queries = list(saved_queries(bank).values())
    scored: list[ScoredQuery] = []
    notes: dict[str, None] = {}
    for query in queries:
        progress(len(scored), len(queries))
        roles = {i: _role_of(bank, i) for i in query.expected}
        asked = query.asked_with(options or RetrievalOptions())
        recalls = dict.fromkeys(VARIANTS, bank.search.retrieve(query.task, options=asked))
        if set(roles.values()) != {ORCHESTRATOR}:  # the orchestrator's units never vary
            recalls |= {v: bank.search.retrieve(query.task, v, options=asked) for v in VARIANTS[1:]}
        notes |= dict.fromkeys(general_notes(recalls["vanilla"]))
        scores = {variant: _score(recall, roles) for variant, recall in recalls.items()}
        misses = {variant: _misses(recall, roles) for variant, recall in recalls.items()}
        scored.append(ScoredQuery(query, scores, misses))
    return Scorecard(scored, list(notes))


def general_notes(recall: Recall) -> list[str]:
    """Those that hold for any task."""
    return [note for note in recall.notes if not note.startswith("No past task")]


def _role_of(bank: Bank, expected: str) -> str:
    """Empty for a subtask that an edit has removed."""
    found = bank.lookup.describe(expected)
    return found.role if found else ""


def _given(recall: Recall, role: str) -> list[str]:
    hits = recall.orchestrator if role == ORCHESTRATOR else recall.agents.get(role, [])
    return [hit.id for hit in hits]


def _score(recall: Recall, roles: dict[str, str]) -> Score:
    firsts = [next(iter(_given(recall, role)), None) for role in set(roles.values())]
    found = [expected in _given(recall, role) for expected, role in roles.items()]
    return Score(float(all(first in roles for first in firsts)), fmean(found))


def _misses(recall: Recall, roles: dict[str, str]) -> dict[str, str]:
    return {
        expected: recall.why_not(expected).message if role else "It is no longer in the bank."
        for expected, role in roles.items()
        if expected not in _given(recall, role)
    }
