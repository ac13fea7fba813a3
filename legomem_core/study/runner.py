"""Runs a comparison. The page and the command both call this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from legomem_core.bank.bank import Bank
from legomem_core.bank.search import Search
from legomem_core.bank.snapshots import snapshot_revisions
from legomem_core.models.chat import require_chat_model
from legomem_core.office.environment import Office
from legomem_core.records.base import new_id
from legomem_core.records.chat import Message, Reply
from legomem_core.records.protocols import ChatModel, Retriever
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.run import NO_MEMORY, Exchange, Limits, Run
from legomem_core.study.comparison import Comparison, Setup
from legomem_core.study.fit import misfit
from legomem_core.study.provenance import memory_source
from legomem_core.team.loop import run_team


@dataclass(frozen=True)
class Models:
    orchestrator: ChatModel
    agents: ChatModel
    rewriter: ChatModel

    @classmethod
    def from_settings(cls) -> Self:
        return cls(
            require_chat_model("orchestrator"),
            require_chat_model("agents"),
            require_chat_model("rewriter"),
        )


def compare(
    bank: Bank,
    setup: Setup,
    models: Models,
    *,
    limits: Limits | None = None,
    watch: Callable[[Comparison], None] = lambda comparison: None,
    stop: Callable[[], bool] = lambda: False,
) -> Comparison:
    """Run the task without memory, then with it, each in a fresh workspace.

    One after the other, so that neither side's time holds a wait for the other.
    """
    task = setup.office_task()
    search, options = _search(bank, setup), _options(setup)
    rewriter = _Overheard(models.rewriter)
    retriever = search.for_run(task.text, setup.variant, options, rewriter)
    # Ahead of both runs: a bank that cannot be searched is refused before minutes are spent,
    # and loading the embedder is not counted as the team's time.
    notes = search.retrieve(task.text, "vanilla", options=options).notes
    notes = [*notes, *filter(None, [misfit(bank.store, setup.snapshot)])]
    comparison = Comparison(id=new_id("c"), setup=setup, notes=notes)

    def show(run: Run) -> None:
        nonlocal comparison
        change = {"without_memory": run}
        if run.arm != NO_MEMORY:
            exchanges = [*rewriter.exchanges, *run.exchanges]
            change = {"with_memory": run.model_copy(update={"exchanges": exchanges})}
        comparison = comparison.model_copy(update=change)
        watch(comparison)

    def run_arm(arm: str, memory: Retriever | None) -> Run:
        with Office(task) as office:
            return run_team(
                task.text,
                office,
                models.orchestrator,
                agent_model=models.agents,
                retriever=memory,
                seed=setup.seed,
                limits=limits,
                task_id=setup.task_key,
                arm=arm,
                watch=show,
                stop=stop,
            )

    run_arm(NO_MEMORY, None)
    if stop():
        return comparison
    given = run_arm(setup.variant, retriever).given
    return comparison.model_copy(update={"memory_source": memory_source(bank.store, given)})


def _search(bank: Bank, setup: Setup) -> Search:
    if setup.snapshot:
        return bank.search.at(snapshot_revisions(bank.store, setup.snapshot))
    return bank.search


def _options(setup: Setup) -> RetrievalOptions:
    left_out = [*setup.options.without_tasks, setup.task_key]
    return setup.options.model_copy(update={"without_tasks": left_out})


class _Overheard:
    """Keeps QueryRewrite's drafting, whose prompts and tokens are part of that arm's cost."""

    def __init__(self, model: ChatModel) -> None:
        self._model = model
        self.name, self.scripted = model.name, model.scripted
        self.exchanges: list[Exchange] = []

    def complete(self, messages: Sequence[Message], **options: Any) -> Reply:
        reply = self._model.complete(messages, **options)
        exchange = Exchange(role="rewriter", kept=0, added=list(messages), reply=reply, event=1)
        self.exchanges.append(exchange)
        return reply
