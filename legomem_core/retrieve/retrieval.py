"""One retrieval, from the search to each role's prompt."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property, partial

from legomem_core.extract.skills.step_sentences import AGREED
from legomem_core.extract.tools.general_tools import tool_of
from legomem_core.extract.values.slot_filling import Told
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import (
    ANY_ROLE,
    BASELINES,
    Advice,
    Ask,
    DraftStep,
    LoneMemory,
    Memory,
    Recall,
    SubtaskHit,
    WhyNot,
)
from legomem_core.retrieve.baselines import awm, synapse
from legomem_core.retrieve.prompts import bound
from legomem_core.retrieve.prompts.advice import advice_block, advice_for
from legomem_core.retrieve.prompts.offers import Offer, bound_offer, offer
from legomem_core.retrieve.prompts.render import SUBTASKS_HEADER, TASKS_HEADER
from legomem_core.retrieve.ranking.diversity import Candidate
from legomem_core.retrieve.ranking.finder import Finder
from legomem_core.retrieve.request import Request

_STAND_INS = {
    "dynamic": "The delegations are stand-ins: the task's own clauses, not a model's.",
    "query-rewrite": "The draft is a stand-in: the nearest unit's subtasks, not a model's plan.",
}
_NOT_ASKED = "These options give the orchestrator no unit."


class Retrieval:
    def __init__(
        self,
        request: Request,
        finder: Finder,
        load: synapse.Trajectories,
        known_tools: Callable[[], Mapping[str, Collection[str]]],
    ) -> None:
        """`known_tools` gives the tools that each role has used."""
        self.request, self.finder, self.load = request, finder, load
        self._options, self._known_tools = request.options, known_tools

    @cached_property
    def binder(self) -> bound.Binder:
        request, conversation = self.request, self.request.conversation
        told = Told(conversation.told or request.task, conversation.today)
        taken = conversation.called | {AGREED} if conversation.agreed else conversation.called
        return bound.Binder(
            told, self._options.thoughts, taken, request.task, conversation.made, request.team
        )

    def advice_by_role(self, given: Mapping[str, list[SubtaskHit]]) -> dict[str, list[Advice]]:
        """A tool's advice goes to the role that is shown the tool, or that has ever used it."""
        entries, placement, only = self.finder.advice, self._options.placement, self.request.role
        if not entries:
            return {}
        known = self.request.team or self._known_tools()
        pins = [pin for entry in entries if (pin := entry.unit.pin)]
        agents = [only] if only else [*given, *known, *(pin.role for pin in pins), ANY_ROLE]
        roles = [ORCHESTRATOR] * (placement != "agents")
        roles += [role for role in agents if role != ORCHESTRATOR and placement != "orchestrator"]
        advice = {}
        for role in dict.fromkeys(roles):
            shown = self.agents[role].candidates[: len(given[role])] if role in given else []
            tools = {
                action: f"A step of {found.entry.id} calls it."
                for found in shown
                for action in sorted(found.entry.actions)
            }
            if role in self.request.team:
                tools = {a: why for a, why in tools.items() if tool_of(a) in known[role]}
            own = (p.tool for p in pins if tool_of(p.tool) in known.get(role, ()))
            tools |= {tool: f"{role} uses it." for tool in own if tool not in tools}
            advice[role] = advice_for(entries, role, tools)
        return {role: own for role, own in advice.items() if own}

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
        return self._offer(self.finder.units, ORCHESTRATOR)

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
        found |= {role: lent for role in self.request.team if (lent := self._lent_to(role))}
        if only is not None:
            found = {only: found.get(only, [])}
        return {role: self._offer(c, role) for role, c in found.items()}

    def _lent_to(self, role: str) -> list[Candidate]:
        """A role that the bank does not know gets what other agents did with its tools, as when
        a lone agent's logs serve a team."""
        team = self.request.team
        if role in self.finder.index.roles:
            return []
        lent = [
            found
            for other, own in self.finder.inherited().items()
            for found in own
            if other not in team and not team[role].isdisjoint(map(tool_of, found.entry.actions))
        ]
        return lent[: self._options.k_for(role)]

    def recall(
        self,
        explain: Callable[[str, str | None], WhyNot],
        in_trouble: Callable[[Ask], Memory],
        for_lone_agent: Callable[[], LoneMemory],
    ) -> Recall:
        request, options = self.request, self._options
        units, prompt = self.orchestrator.for_orchestrator(options.budget_for(ORCHESTRATOR))
        given = {
            role: found.for_agent(options.budget_for(role)) for role, found in self.agents.items()
        }
        no_memory = "" if units else self._why_none()
        steps_by = "stand-in" if request.steps is None else request.steps_by
        advice = self.advice_by_role({role: hits for role, (hits, _) in given.items()})
        prompts = {role: text for role, (_, text) in given.items()} | {ORCHESTRATOR: prompt}
        for role, own in advice.items():
            prompts[role] = f"{prompts.get(role, '')}\n\n{advice_block(own)}".lstrip()
        return Recall(
            task=request.task,
            variant=request.variant,
            options=options,
            searched_as=self.finder.unit_ranking.embedded,
            orchestrator=units,
            agents={
                role: hits for role, (hits, _) in given.items() if hits or role == request.role
            },
            prompts=prompts,
            steps=self.steps,
            steps_by=steps_by if request.searches_subtasks else None,
            notes=[*request.notes, *self._notes(no_memory)],
            explain=explain,
            in_trouble=in_trouble,
            for_lone_agent=for_lone_agent,
            no_memory=no_memory,
            advice=advice,
        )

    @cached_property
    def _clusters(self) -> list[awm.Cluster]:
        return awm.nearest_clusters(self.finder)

    @cached_property
    def _raw_runs(self) -> Offer:
        return synapse.raw_runs(self.finder, self.load)

    def _offer(self, found: list[Candidate], role: str) -> Offer:
        options, plans = self._options, role == ORCHESTRATOR
        form = options.form_for(role)
        if form == "usual" and not options.single_runs:
            header = bound.TASKS_HEADER if plans else bound.SUBTASKS_HEADER
            tools = None if role in self.finder.index.roles else self.request.team.get(role)
            write = self.binder.plan if plans else partial(self.binder.subtask, tools=tools)
            return bound_offer(header, found, write).instructed(options)
        header = TASKS_HEADER if plans else SUBTASKS_HEADER
        return offer(header, found, form, self.binder).instructed(options)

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
        if finder.index.is_empty:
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
