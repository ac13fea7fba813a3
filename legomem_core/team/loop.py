"""The orchestrator's loop: plan, delegate, notice a stall, plan again, answer."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from legomem_core.records.base import ORCHESTRATOR, new_id
from legomem_core.records.errors import ModelError
from legomem_core.records.protocols import ChatModel, Environment, Retriever
from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import NO_MEMORY, Ending, Limits, Run
from legomem_core.records.strings import storable
from legomem_core.records.trajectory import Event
from legomem_core.team.agent import Agent, Finding
from legomem_core.team.conversation import Conversation
from legomem_core.team.lone_loop import Guard, LoneAgent
from legomem_core.team.prompts import render
from legomem_core.team.recorder import Recorder, RunEnded
from legomem_core.team.reply_schemas import (
    Answer,
    Decision,
    Delegation,
    Plan,
    decision_schema,
    plan_schema,
)


def run_team(
    task: str,
    environment: Environment,
    model: ChatModel,
    *,
    retriever: Retriever | None = None,
    agent_model: ChatModel | None = None,
    seed: int = 0,
    limits: Limits | None = None,
    task_id: str = "",
    arm: str = NO_MEMORY,
    watch: Callable[[Run], None] | None = None,
    stop: Callable[[], bool] | None = None,
    alone_with: Guard | None = None,
) -> Run:
    """Run a task to its end. `watch` sees the run after each event; `stop` is asked before each
    request and step. A run that was stopped, or whose model failed, gets no verdict.

    Given a guard in `alone_with`, a lone agent on `agent_model` takes the team's place.
    """
    agent_model = agent_model or model
    run = Run(
        id=new_id("r"),
        task=storable(task),
        task_id=task_id,
        arm=arm,
        model=model.name,
        agent_model=agent_model.name,
        scripted=model.scripted or agent_model.scripted,
        seed=seed,
        limits=limits or Limits(),
    )
    recorder = Recorder(run, watch, stop)
    recorder.add(Event(kind="user", role="user", text=run.task))
    ending: Ending = "answered"
    error = ""
    try:
        if alone_with:
            LoneAgent(environment, agent_model, retriever, recorder, alone_with).work()
        else:
            _Orchestrator(environment, model, agent_model, retriever, recorder).lead()
    except RunEnded as ended:
        ending = ended.ending
    except ModelError as failure:
        ending, error = "error", storable(str(failure))
    verdict = None if ending in ("stopped", "error") else environment.verdict(recorder.run.answer)
    if ending == "ran away":
        verdict = Verdict(passed=False, reasons=["The model never ended its reply."])
    recorder.update(ending=ending, error=error, verdict=verdict, changes=environment.changes())
    return recorder.run


class _Orchestrator:
    def __init__(
        self,
        environment: Environment,
        model: ChatModel,
        agent_model: ChatModel,
        retriever: Retriever | None,
        recorder: Recorder,
    ) -> None:
        self._environment = environment
        self._recorder = recorder
        roles, context = environment.roles, environment.context
        examples = [example for role in roles for example in role.examples.items()]
        system = render("orchestrator", roles=roles, examples=examples, context=context)
        self._conversation = Conversation(ORCHESTRATOR, system, model, retriever, recorder)
        self._agents = {}
        for role in roles:
            system = render("agent", role=role, context=context)
            conversation = Conversation(role.name, system, agent_model, retriever, recorder)
            self._agents[role.name] = Agent(role, conversation, environment, recorder)
        self._findings: list[Finding] = []
        self._delegated: set[tuple[str, ...]] = set()

    def lead(self) -> None:
        memory = self._conversation.recall("plan")
        task = self._recorder.run.task
        plan = self._plan(render("plan", memory=memory, task=task))
        plans = 1
        while problem := self._follow(plan):
            self._recorder.add(Event(kind="stall", role=ORCHESTRATOR, text=problem))
            if plans >= self._recorder.run.limits.plans:
                self._wind_up(problem)
                raise RunEnded("stalled")
            plans += 1
            memory = self._conversation.recall("stall")
            plan = self._plan(render("replan", memory=memory, problem=problem, task=task))
            if not plan:
                self._wind_up("")
                return

    def _plan(self, prompt: str) -> list[str]:
        reply = self._conversation.ask(prompt, Plan, plan_schema(self._environment.roles))
        steps, cites = reply.plan, self._conversation.cited(reply)
        lines = "\n".join(" ".join(step.split()) for step in steps)
        self._recorder.add(Event(kind="plan", role=ORCHESTRATOR, text=lines, cites=cites))
        return steps

    def _wind_up(self, problem: str) -> None:
        """Ask for the answer and offer nothing else: a small model would delegate again."""
        prompt = render("answer", problem=problem)
        decision = self._conversation.ask(prompt, Decision, decision_schema([])).next
        if isinstance(decision, Delegation):
            raise RunEnded("stalled")
        self._recorder.add(Event(kind="answer", role=ORCHESTRATOR, text=decision.answer))

    def _follow(self, plan: list[str]) -> str:
        """Delegate until the task is answered, or return why the run has stalled."""
        finding, steps = None, _by_agent(plan)
        while True:
            planned = next(steps, "")
            concluding = finding is not None and not planned
            prompt = render(
                "decide",
                memory=self._conversation.recall("delegation"),
                report=finding,
                planned=planned,
                concluding=concluding,
                task=self._recorder.run.task,
            )
            schema = decision_schema([] if concluding else self._environment.roles)
            decision = self._conversation.ask(prompt, Decision, schema).next
            if isinstance(decision, Answer) and concluding and not decision.done:
                finding = None
                continue
            if isinstance(decision, Answer):
                self._recorder.add(Event(kind="answer", role=ORCHESTRATOR, text=decision.answer))
                return ""
            decision = self._as_addressed(decision)
            if refusal := self._refusal(decision):
                return refusal
            finding = self._delegate(decision)
            if finding.stuck:
                return f"{finding.agent} is stuck: {finding.text}"

    def _as_addressed(self, delegation: Delegation) -> Delegation:
        """A small model copies "agent: step" from its plan, and may fill in another agent."""
        named, _, step = delegation.subtask.partition(":")
        if named.strip() in self._agents and step.strip():
            return delegation.model_copy(update={"agent": named.strip(), "subtask": step.strip()})
        return delegation

    def _refusal(self, delegation: Delegation) -> str:
        if delegation.agent not in self._agents:
            return f"There is no agent '{delegation.agent}'. Agents: {', '.join(self._agents)}."
        if _gist(delegation) in self._delegated:
            return f"{delegation.agent} was already given this subtask: {delegation.subtask}"
        return ""

    def _delegate(self, delegation: Delegation) -> Finding:
        self._recorder.before_step()
        self._delegated.add(_gist(delegation))
        agent, subtask = delegation.agent, delegation.subtask
        cites = self._conversation.cited(delegation)
        self._recorder.add(
            Event(kind="delegation", role=ORCHESTRATOR, to=agent, text=subtask, cites=cites)
        )
        finding = self._agents[agent].work(delegation, self._findings)
        self._findings.append(finding)
        return finding


def _by_agent(plan: list[str]) -> Iterator[str]:
    """An agent's steps in a row are one subtask. A small model would do the same work for each."""
    for agent, steps in groupby(plan, lambda step: step.partition(": ")[0]):
        first, *more = steps
        rest = (step.removeprefix(f"{agent}: ") for step in more)
        yield " and ".join([first, *(step[:1].lower() + step[1:] for step in rest)])


def _gist(delegation: Delegation) -> tuple[str, ...]:
    return (delegation.agent, delegation.access, *re.findall(r"\w+", delegation.subtask.casefold()))
