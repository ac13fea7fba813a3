"""Which units each role is offered, under each variant."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import DraftStep, RetrievalOptions
from legomem_core.records.unit import Link
from legomem_core.retrieve.conversation import Conversation
from legomem_core.retrieve.index.partition import Entry, Flags, Shelf
from legomem_core.retrieve.index.unit_index import Index, Linker, Wanted
from legomem_core.retrieve.ranking.diversity import (
    CANDIDATES,
    Candidate,
    choose,
    near_copies,
    with_one_done,
)
from legomem_core.retrieve.ranking.drafting import MOST_STEPS, clauses, one_per_role
from legomem_core.retrieve.ranking.scoring import Ranking, Reranker, Scorer, reranked
from legomem_core.retrieve.ranking.task_ranking import conversation_scores, rank_for_task

_TURN_SEARCHED = 600
_SPARE_ROWS = 10
"""A stored index orders by meaning or by words alone, so it is asked for more than are needed."""
DEEPEST_RANK = 1000
"""How far a stored index is followed to tell where a unit stands."""


class Finder:
    """One task put to one state of an index."""

    def __init__(
        self,
        index: Index,
        scorer: Scorer,
        reranker: Reranker | None,
        task: str,
        options: RetrievalOptions,
        without: Collection[str],
        linker: Linker,
        conversation: Conversation,
        explained: str = "",
    ) -> None:
        """`explained` is a unit whose score and rank are asked for, however low they are."""
        self._explained = explained
        self.index, self.scorer, self.task, self.options = index, scorer, task, options
        self.left_out = index.with_dependants(without)
        self._reranker, self._linker, self._conversation = reranker, linker, conversation
        method = scorer.method
        self.floor = method.floor if options.floor is None else options.floor
        self.agent_floor = method.floor if options.agent_floor is None else options.agent_floor
        self.diversity = method.diversity if options.diversity is None else options.diversity

    def explaining(self, unit_id: str) -> "Finder":
        if self.index.is_whole:
            return self
        searched = self.index, self.scorer, self._reranker, self.task, self.options
        return Finder(*searched, self.left_out, self._linker, self._conversation, unit_id)

    @cached_property
    def shelf(self) -> Shelf:
        """The full-task units and skills that are scored."""
        return self.index.units_near([self.task, *self._turns], self._wanted(ORCHESTRATOR))

    def eligible(self) -> Flags:
        """Among full-task units."""
        return self.shelf.eligible(None, self._passed_over, self.options.bars)

    def eligible_subtasks(self, shelf: Shelf, role: str | None) -> Flags:
        return self._eligible_subtasks(shelf, role, self._passed_over_in_memory)

    def single_run_subtasks(self, shelf: Shelf, role: str) -> Flags:
        """Whether or not a skill has taken their place."""
        without = self.left_out | self.index.skills.entries.keys()
        return self._eligible_subtasks(shelf, role, without)

    def rank_of(self, found: Candidate, eligible: Flags) -> int | None:
        """None for one that lies deeper than a stored index is followed."""
        rank = found.ranking.rank_of(found.row, eligible)
        return rank if self.index.is_whole or rank <= DEEPEST_RANK else None

    def _eligible_subtasks(self, shelf: Shelf, role: str | None, without: Collection[str]) -> Flags:
        own = (child for i in without for child in self.index.subtask_ids(i))
        return shelf.eligible(role, [*without, *own], self.options.bars)

    def _wanted(self, role: str | None) -> Wanted:
        needed = self.options.k_for(role) + CANDIDATES if role else 1
        return Wanted(
            rows=max(needed, DEEPEST_RANK * bool(self._explained)) + _SPARE_ROWS,
            vector_of=self.scorer.query_vector,
            encoder=self.scorer.encoder,
            bars=self.options.bars,
            skills=frozenset(self.skills),
            left_out=frozenset(self.left_out),
            also=self._explained,
        )

    @cached_property
    def _turns(self) -> list[str]:
        return [said[:_TURN_SEARCHED] for said in self._conversation.latest]

    @cached_property
    def skills(self) -> list[str]:
        """The ids of those that are open to this query."""
        entries = () if self.options.uses_single_runs else self.index.skills.entries.values()
        return [entry.id for entry in entries if self._is_open(entry)]

    @cached_property
    def covered(self) -> dict[str, str]:
        """For each unit whose place a skill takes, that skill."""
        return self.index.skills.covered(frozenset(self.skills), self.shelf)

    @cached_property
    def advice(self) -> list[Entry]:
        """The rules and pitfalls that are open to this query. A control gets none."""
        if self.options.uses_single_runs or self.options.retriever == "random":
            return []
        return [entry for entry in self.index.advice.values() if self._is_open(entry)]

    def _is_open(self, entry: Entry) -> bool:
        return entry.id not in self.left_out and not self.options.bars(entry.standing)

    @cached_property
    def _closed(self) -> set[str]:
        return self.left_out | (self.index.skills.entries.keys() - self.skills)

    @cached_property
    def _passed_over(self) -> set[str]:
        return {*self._closed, *self.covered}

    @cached_property
    def _passed_over_in_memory(self) -> set[str]:
        """A stored index has left its own covered units out already."""
        return {*self._closed, *self.index.skills.covered(frozenset(self.skills), self.index.units)}

    @cached_property
    def unit_ranking(self) -> Ranking:
        def ranked(query: str) -> Ranking:
            return rank_for_task(self.shelf, self.index.skills, self.scorer, query, self.skills)

        ranking, conversation = ranked(self.task), self._conversation
        if (conversation.latest or conversation.called) and self.scorer.method.masked:
            turns = list(map(ranked, self._turns))
            scores = conversation_scores(ranking, turns, conversation, self.floor, self.eligible())
            ranking = replace(ranking, scores=scores)
        if self._reranker:
            return reranked(ranking, self.eligible(), self.floor, self._reranker)
        return ranking

    def subtask_ranking(self, step: DraftStep) -> Ranking:
        ranking = self._subtasks_for(step.subtask, step.agent)
        if self._reranker:
            eligible = self.eligible_subtasks(ranking.shelf, step.agent)
            return reranked(ranking, eligible, self.agent_floor, self._reranker)
        return ranking

    def _subtasks_for(self, query: str, role: str | None) -> Ranking:
        return self.scorer.rank(self.index.subtasks_near(query, role, self._wanted(role)), query)

    @cached_property
    def units(self) -> list[Candidate]:
        count = self.options.k_for(ORCHESTRATOR)
        near = self._near(self.unit_ranking, self.eligible(), count, self.floor)
        chosen = choose(near, count, self.diversity)
        chosen = with_one_done(chosen, near) if self.diversity else chosen
        return chosen + self._linked(chosen) if self.options.links else chosen

    def inherited(self) -> dict[str, list[Candidate]]:
        """Vanilla: the subtasks of the retrieved units, in the order of their parents."""
        by_role: dict[str, list[Candidate]] = {}
        for parent in self.units:
            for child in parent.entry.children:
                if child.id not in self.left_out:
                    found = Candidate(child, parent.ranking, parent.row)
                    by_role.setdefault(child.role, []).append(found)
        return by_role

    def by_parents(self) -> dict[str, list[Candidate]]:
        return {
            role: choose(found, self.options.k_for(role), self.diversity)
            for role, found in self.inherited().items()
        }

    def by_steps(self, steps: Sequence[DraftStep]) -> dict[str, list[Candidate]]:
        """Each step searches its agent's bank; a role's steps take turns at its places."""
        k_for = self.options.k_for
        by_role: dict[str, list[list[Candidate]]] = {}
        for step in steps:
            ranking = self.subtask_ranking(step)
            eligible = self.eligible_subtasks(ranking.shelf, step.agent)
            near = self._near(ranking, eligible, count := k_for(step.agent), self.agent_floor)
            by_role.setdefault(step.agent, []).append(choose(near, count, self.diversity))
        return {role: list(_in_turns(lists))[: k_for(role)] for role, lists in by_role.items()}

    def clauses_as_delegations(self) -> list[DraftStep]:
        """Each clause of the task goes to the role that has the subtask nearest to it."""
        if len(roles := self.index.roles) <= 1:
            return [DraftStep(agent=role, subtask=self.task) for role in roles]
        rankings = [self._subtasks_for(clause, None) for clause in clauses(self.task)]
        return one_per_role(
            [
                DraftStep(agent=ranking.shelf.entries[row].role, subtask=ranking.query)
                for ranking in rankings
                for row in ranking.best(self.eligible_subtasks(ranking.shelf, None), 1)
            ]
        )

    def nearest_plan_as_draft(self) -> list[DraftStep]:
        for parent in self.units:
            if children := [c for c in parent.entry.children if c.id not in self.left_out]:
                return [DraftStep(agent=c.role, subtask=c.text) for c in children[:MOST_STEPS]]
        return []

    def _linked(self, found: list[Candidate]) -> list[Candidate]:
        """One hop on, whatever the floor: the nearest to the task that repeat no given unit."""
        ranking, eligible, shelf = self.unit_ranking, self.eligible(), self.shelf
        eligible[[start.row for start in found]] = False
        reached: dict[int, Candidate] = {}
        for start in found:
            for link in self.index.links(start.entry, self._linker):
                if (row := shelf.row_of.get(link.unit)) is not None and eligible[row]:
                    origin = Link(kind=link.kind, unit=start.entry.id)
                    reached.setdefault(row, Candidate(shelf.entries[row], ranking, row, origin))
        taken: list[Candidate] = []
        for candidate in sorted(reached.values(), key=lambda each: -each.score):
            if not any(near_copies(candidate.entry, other.entry) for other in found + taken):
                taken.append(candidate)
        return taken[: self.options.links]

    def _near(self, ranking: Ranking, eligible: Flags, count: int, floor: float) -> list[Candidate]:
        rows = ranking.best(eligible, count + CANDIDATES * (self.diversity > 0), floor)
        return [Candidate(ranking.shelf.entries[row], ranking, row) for row in rows]


def _in_turns(lists: list[list[Candidate]]) -> Iterator[Candidate]:
    seen: set[str] = set()
    for turn in zip_longest(*lists):
        for candidate in sorted(filter(None, turn), key=lambda found: -found.score):
            if candidate.entry.id not in seen:
                seen.add(candidate.entry.id)
                yield candidate
