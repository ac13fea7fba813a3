"""One retrieval, from the search to each role's prompt."""

from collections.abc import Callable
from functools import cached_property

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Ask, DraftStep, Memory, Recall, WhyNot
from legomem_core.retrieve.baselines import awm, synapse
from legomem_core.retrieve.prompts.offers import Offer, offer
from legomem_core.retrieve.prompts.render import SUBTASKS_HEADER, TASKS_HEADER
from legomem_core.retrieve.ranking.diversity import Candidate
from legomem_core.retrieve.ranking.finder import Finder
from legomem_core.retrieve.request import BASELINES, Request

_STAND_INS = {
    "dynamic": "The delegations are stand-ins: the task's own clauses, not a model's.",
    "query-rewrite": "The draft is a stand-in: the nearest unit's subtasks, not a model's plan.",
}
_NOT_ASKED = "These options give the orchestrator no unit."


class Retrieval:
    def __init__(self, request: Request, finder: Finder, load: synapse.Trajectories) -> None:
        self.request, self.finder, self.load = request, finder, load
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
        if options.retriever in BASELINES:
            return self._baseline_for(None)
        return self._offer(TASKS_HEADER, self.finder.units, ORCHESTRATOR)

    @cached_property
    def agents(self) -> dict[str, Offer]:
        options, only = self._options, self.request.role
        if options.placement == "orchestrator":
            return {}
        if options.retriever in BASELINES:
            roles = [only] if only else self.finder.index.roles
            return {role: self._baseline_for(role) for role in roles}
        searched = self.request.searches_subtasks
        found = self.finder.by_steps(self.steps) if searched else self.finder.by_parents()
        if only is not None:
            found = {only: found.get(only, [])}
        return {role: self._offer(SUBTASKS_HEADER, c, role) for role, c in found.items()}

    def recall(
        self, explain: Callable[[str, str | None], WhyNot], in_trouble: Callable[[Ask], Memory]
    ) -> Recall:
        request, options = self.request, self._options
        units, prompt = self.orchestrator.for_orchestrator(options.budget_for(ORCHESTRATOR))
        given = {
            role: found.for_agent(options.budget_for(role)) for role, found in self.agents.items()
        }
        no_memory = "" if units else self._why_none()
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
            notes=[*request.notes, *self._notes(no_memory)],
            explain=explain,
            in_trouble=in_trouble,
            no_memory=no_memory,
        )

    @cached_property
    def _clusters(self) -> list[awm.Cluster]:
        return awm.nearest_clusters(self.finder)

    @cached_property
    def _raw_runs(self) -> Offer:
        return synapse.raw_runs(self.finder, self.load)

    def _offer(self, header: str, found: list[Candidate], role: str) -> Offer:
        options = self._options
        return offer(header, found, options.thoughts, options.form_for(role)).instructed(options)

    def _baseline_for(self, agent: str | None) -> Offer:
        options = self._options
        count = options.k_for(agent or ORCHESTRATOR)
        if options.retriever == "awm":
            return awm.workflows(self._clusters, agent, count).instructed(options)
        count += 0 if agent else options.links
        runs = self._raw_runs
        first = Offer(runs.header, runs.candidates[:count], runs.renderings[:count])
        return first.instructed(options)

    def _why_none(self) -> str:
        finder, options = self.finder, self._options
        if not finder.index.units.row_of:
            return "The bank has no approved unit yet."
        if not options.k_for(ORCHESTRATOR):
            return _NOT_ASKED
        if not (nearest := finder.unit_ranking.best(finder.eligible(), 1)):
            return "No past task is open to this query: each is out of its scope or left out."
        if not finder.units:
            return (
                f"No past task is near enough: the nearest scores "
                f"{finder.unit_ranking.score(nearest[0]):.3f}, under the floor of {finder.floor:g}."
            )
        if options.placement == "agents":
            return _NOT_ASKED
        if not self.orchestrator.candidates:
            return "No past task that is near enough has a stored run to show."
        return f"No past task fits in {options.budget_for(ORCHESTRATOR):,} tokens."

    def _notes(self, no_memory: str) -> list[str]:
        request, finder = self.request, self.finder
        notes = []
        if self._options.include_pending:
            notes.append("A preview: pending units are included. No agent is given them.")
        if no_memory not in ("", _NOT_ASKED):
            notes.append(no_memory)
        if self._options.retriever in BASELINES and self._options.rewords:
            notes.append("A baseline has its own wording: forms, tiers and examples do not apply.")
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
