"""Which units each role is offered, under each variant."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import DraftStep, RetrievalOptions
from legomem_core.records.unit import Link
from legomem_core.retrieve.conversation import Conversation
from legomem_core.retrieve.index.partition import Entry, Flags
from legomem_core.retrieve.index.unit_index import Index, Linker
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
    ) -> None:
        self.index, self.scorer, self.task, self.options = index, scorer, task, options
        self.left_out = index.with_dependants(without)
        self._reranker, self._linker, self._conversation = reranker, linker, conversation
        method = scorer.method
        self.floor = method.floor if options.floor is None else options.floor
        self.agent_floor = method.floor if options.agent_floor is None else options.agent_floor
        self.diversity = method.diversity if options.diversity is None else options.diversity

    def eligible(self, role: str | None = None) -> Flags:
        """Among full-task units, or among one role's subtask units."""
        if role is None:
            return self.index.units.eligible(None, self._passed_over, self.options.bars)
        return self._eligible_subtasks(role, self._passed_over)

    def single_run_subtasks(self, role: str) -> Flags:
        """Whether or not a skill has taken their place."""
        return self._eligible_subtasks(role, self.left_out | self.index.skills.entries.keys())

    def _eligible_subtasks(self, role: str | None, without: Collection[str]) -> Flags:
        shelf = self.index.subtasks
        own = (child for i in without for child in self.index.subtask_ids(i))
        return shelf.eligible(role, [*without, *own], self.options.bars)

    @cached_property
    def skills(self) -> list[str]:
        """The ids of those that are open to this query."""
        entries = () if self.options.uses_single_runs else self.index.skills.entries.values()
        return [entry.id for entry in entries if self._is_open(entry)]

    @cached_property
    def covered(self) -> dict[str, str]:
        """For each unit whose place a skill takes, that skill."""
        return self.index.skills.covered(frozenset(self.skills), self.index.units)

    @cached_property
    def advice(self) -> list[Entry]:
        """The rules and pitfalls that are open to this query. A control gets none."""
        if self.options.uses_single_runs or self.options.retriever == "random":
            return []
        return [entry for entry in self.index.advice.values() if self._is_open(entry)]

    def _is_open(self, entry: Entry) -> bool:
        return entry.id not in self.left_out and not self.options.bars(entry.standing)

    @cached_property
    def _passed_over(self) -> set[str]:
        closed = self.index.skills.entries.keys() - self.skills
        return {*self.left_out, *closed, *self.covered}

    @cached_property
    def unit_ranking(self) -> Ranking:
        index, scorer, conversation = self.index, self.scorer, self._conversation
        ranking = rank_for_task(index, scorer, self.task, self.skills)
        if (conversation.latest or conversation.called) and scorer.method.masked:
            turns = [
                rank_for_task(index, scorer, said[:_TURN_SEARCHED], self.skills)
                for said in conversation.latest
            ]
            scores = conversation_scores(ranking, turns, conversation, self.floor, self.eligible())
            ranking = replace(ranking, scores=scores)
        if self._reranker:
            return reranked(ranking, self.eligible(), self.floor, self._reranker)
        return ranking

    def subtask_ranking(self, step: DraftStep) -> Ranking:
        ranking = self.scorer.rank(self.index.subtasks, step.subtask)
        if self._reranker:
            return reranked(ranking, self.eligible(step.agent), self.agent_floor, self._reranker)
        return ranking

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
            ranking, eligible = self.subtask_ranking(step), self.eligible(step.agent)
            near = self._near(ranking, eligible, count := k_for(step.agent), self.agent_floor)
            by_role.setdefault(step.agent, []).append(choose(near, count, self.diversity))
        return {role: list(_in_turns(lists))[: k_for(role)] for role, lists in by_role.items()}

    def clauses_as_delegations(self) -> list[DraftStep]:
        """Each clause of the task goes to the role that has the subtask nearest to it."""
        shelf = self.index.subtasks
        if len(roles := self.index.roles) <= 1:
            return [DraftStep(agent=role, subtask=self.task) for role in roles]
        anyone = self._eligible_subtasks(None, self._passed_over)
        return one_per_role(
            [
                DraftStep(agent=shelf.entries[row].role, subtask=clause)
                for clause in clauses(self.task)
                for row in self.scorer.rank(shelf, clause).best(anyone, 1)
            ]
        )

    def nearest_plan_as_draft(self) -> list[DraftStep]:
        for parent in self.units:
            if children := [c for c in parent.entry.children if c.id not in self.left_out]:
                return [DraftStep(agent=c.role, subtask=c.text) for c in children[:MOST_STEPS]]
        return []

    def _linked(self, found: list[Candidate]) -> list[Candidate]:
        """One hop on, whatever the floor: the nearest to the task that repeat no given unit."""
        ranking, eligible, shelf = self.unit_ranking, self.eligible(), self.index.units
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
