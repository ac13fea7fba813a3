"""One retrieval, from the search to each role's prompt."""

from collections.abc import Callable
from functools import cached_property

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import DraftStep, Recall, WhyNot
from legomem_core.retrieve import awm, synapse
from legomem_core.retrieve.finder import Finder
from legomem_core.retrieve.offers import Offer, offer
from legomem_core.retrieve.render import SUBTASKS_HEADER, TASKS_HEADER
from legomem_core.retrieve.request import BASELINES, Request

_STAND_INS = {
    "dynamic": "The delegations are stand-ins: the task's own clauses, not a model's.",
    "query-rewrite": "The draft is a stand-in: the nearest unit's subtasks, not a model's plan.",
}


class Retrieval:
    def __init__(self, request: Request, finder: Finder, load: synapse.Trajectories) -> None:
        self.request, self.finder, self._load = request, finder, load
        self._options = request.options

    @cached_property
    def steps(self) -> list[DraftStep]:
        request = self.request
        if not request.searches_subtasks:
            return []
        if request.steps is not None:
            steps = request.steps
        elif request.variant == "query-rewrite":
            steps = self.finder.nearest_plan_as_draft()
        else:
            steps = self.finder.clauses_as_delegations()
        if request.role is None:
            return steps
        own = [step for step in steps if step.agent == request.role]
        if own or request.steps is not None:
            return own
        return [DraftStep(agent=request.role, subtask=request.task)]

    @cached_property
    def orchestrator(self) -> Offer:
        options = self._options
        if options.placement == "agents":
            return Offer("", [], [])
        if options.retriever == "synapse":
            return synapse.raw_runs(self.finder, self._load, options.k)
        if options.retriever == "awm":
            return awm.workflows(self._clusters, None, options.k)
        return offer(TASKS_HEADER, self.finder.units, options.thoughts)

    @cached_property
    def agents(self) -> dict[str, Offer]:
        options, only = self._options, self.request.role
        if options.placement == "orchestrator":
            return {}
        if options.retriever in BASELINES:
            return self._baseline_for([only] if only else self.finder.index.roles)
        searched = self.request.searches_subtasks
        found = self.finder.by_steps(self.steps) if searched else self.finder.by_parents()
        if only is not None:
            found = {only: found.get(only, [])}
        return {role: offer(SUBTASKS_HEADER, c, options.thoughts) for role, c in found.items()}

    def recall(self, explain: Callable[[str, str | None], WhyNot]) -> Recall:
        request, options = self.request, self._options
        units, prompt = self.orchestrator.for_orchestrator(options.budget)
        given = {role: found.for_agent(options.agent_budget) for role, found in self.agents.items()}
        steps_by = "stand-in" if request.steps is None else request.steps_by
        return Recall(
            task=request.task,
            variant=request.variant,
            options=options,
            searched_as=self.finder.unit_ranking.embedded,
            orchestrator=units,
            agents={
                role: hits for role, (hits, _) in given.items() if hits or role == request.role
            },
            prompts={role: text for role, (_, text) in given.items()} | {ORCHESTRATOR: prompt},
            steps=self.steps,
            steps_by=steps_by if request.searches_subtasks else None,
            notes=[*request.notes, *self._notes()],
            explain=explain,
        )

    @cached_property
    def _clusters(self) -> list[awm.Cluster]:
        return awm.nearest_clusters(self.finder)

    def _baseline_for(self, roles: list[str]) -> dict[str, Offer]:
        count = self._options.agent_k
        if self._options.retriever == "awm":
            return {role: awm.workflows(self._clusters, role, count) for role in roles}
        return dict.fromkeys(roles, synapse.raw_runs(self.finder, self._load, count))

    def _notes(self) -> list[str]:
        request, finder = self.request, self.finder
        notes = []
        if self._options.include_pending:
            notes.append("A preview: pending units are included. No agent is given them.")
        if not finder.index.units.row_of:
            notes.append("The bank has no approved unit yet.")
        elif self._options.k and not finder.units and finder.eligible().any():
            notes.append(f"No past task is near enough: none scores {finder.floor:g}, the floor.")
        if request.searches_subtasks and request.steps is None:
            notes.append(_STAND_INS[request.variant])
        if self._options.retriever == "random":
            notes.append("A control: the units are drawn by lot, and the scores are the lots.")
        if request.role is not None and request.role not in finder.index.roles:
            known = ", ".join(finder.index.roles) or "none"
            notes.append(
                f"No approved subtask belongs to {request.role}. Roles with some: {known}."
            )
        return notes
