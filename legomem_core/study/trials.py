"""One run of one task under one arm. Comparisons and studies are made of these."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Self

from legomem_core.bank.queries.search import Search
from legomem_core.extract.values.call_guard import refusal_of
from legomem_core.models.cache import CachedModel, ReplyCache
from legomem_core.models.chat_models import require_chat_model
from legomem_core.records.base import new_id
from legomem_core.records.protocols import ChatModel
from legomem_core.records.recall import Memory, RetrievalOptions, Variant
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.runs.run import LONE, NO_MEMORY, TEAM, Exchange, Limits, Run
from legomem_core.records.runs.suite import SuiteTask
from legomem_core.records.strings import storable
from legomem_core.study.own_agent import OwnAgent
from legomem_core.team.loop import run_team


@dataclass(frozen=True)
class Models:
    orchestrator: ChatModel
    agents: ChatModel
    rewriter: ChatModel

    @classmethod
    def from_settings(cls, agent: str = TEAM) -> Self:
        if agent not in (TEAM, LONE):
            return cls(*[OwnAgent(agent)] * 3)
        return cls(
            require_chat_model("orchestrator"),
            require_chat_model("agents"),
            require_chat_model("rewriter"),
        )

    @property
    def all(self) -> tuple[ChatModel, ChatModel, ChatModel]:
        return self.orchestrator, self.agents, self.rewriter


@dataclass(frozen=True)
class Trial:
    """What is run."""

    task: SuiteTask
    arm: str = NO_MEMORY
    variant: Variant = "vanilla"
    options: RetrievalOptions = field(default_factory=RetrievalOptions)
    seed: int = 0
    agent: str = TEAM


@dataclass(frozen=True)
class Bench:
    """What it is run with."""

    search: Search
    models: Models
    limits: Limits = field(default_factory=Limits)
    cache: ReplyCache | None = None
    stop: Callable[[], bool] = lambda: False

    def run(self, trial: Trial, watch: Callable[[Run], None] = lambda run: None) -> Run:
        """The task never meets a unit that was made from it."""
        left_out = {"without_tasks": [*trial.options.without_tasks, trial.task.id]}
        options = trial.options.model_copy(update=left_out)
        if isinstance(self.models.agents, OwnAgent):
            watch(run := self._run_own(self.models.agents, replace(trial, options=options)))
            return run
        cached = [CachedModel(m, self.cache) for m in self.models.all] if self.cache else []
        models = Models(*cached) if cached else self.models
        task, rewriter = trial.task, _Overheard(models.rewriter)
        with closing(task.open()) as environment:
            memory = None
            if trial.arm != NO_MEMORY:
                memory = self.search.for_run(
                    task.text, trial.variant, options, rewriter, environment
                )
            run = run_team(
                task.text,
                environment,
                models.orchestrator,
                agent_model=models.agents,
                retriever=memory,
                seed=trial.seed,
                limits=self.limits,
                task_id=task.id,
                arm=trial.arm,
                watch=lambda run: watch(rewriter.counted_in(run)),
                stop=self.stop,
                alone_with=refusal_of if trial.agent == LONE else None,
            )
        for model in cached if run.outcome == "error" else ():
            model.forget_last()
        return rewriter.counted_in(run)

    def _run_own(self, agent: OwnAgent, trial: Trial) -> Run:
        def remember(asked: Any) -> Memory:
            if trial.arm == NO_MEMORY:
                return Memory()
            return self.search.retrieve(asked, options=trial.options).memory()

        blank = Run(
            id=new_id("r"),
            task=storable(trial.task.text),
            task_id=trial.task.id,
            arm=trial.arm,
            model=agent.name,
            agent_model=agent.name,
            seed=trial.seed,
        )
        return agent.run(blank, trial.task, remember)


class _Overheard:
    """Keeps QueryRewrite's drafting, whose prompts and tokens are part of that arm's cost."""

    def __init__(self, model: ChatModel) -> None:
        self._model = model
        self.name, self.scripted = model.name, model.scripted
        self._exchanges: list[Exchange] = []

    def complete(self, messages: Sequence[Message], **options: Any) -> Reply:
        reply = self._model.complete(messages, **options)
        exchange = Exchange(role="rewriter", kept=0, added=list(messages), reply=reply, event=1)
        self._exchanges.append(exchange)
        return reply

    def counted_in(self, run: Run) -> Run:
        return run.model_copy(update={"exchanges": [*self._exchanges, *run.exchanges]})
