"""Retrieval over a bank: keeps the index current, and hands it the bank's embedder."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, get_args

from legomem_core.bank.queries.browsing import TrajectoryReader
from legomem_core.bank.queries.conversations import read_conversation
from legomem_core.bank.queries.embeddings import Embeddings, as_embedder, embedder_for
from legomem_core.bank.search_index.index_keeper import IndexKeeper
from legomem_core.models.embedding.transformers import rerank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import EmbedderUnavailableError, LegomemError, ModelError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import ChatModel, Embedder, Environment, Vectors
from legomem_core.records.read_only import refuse_if_read_only
from legomem_core.records.recall import (
    Ask,
    DraftStep,
    Memory,
    Recall,
    RetrievalOptions,
    RetrieverName,
    Variant,
    WhyNot,
)
from legomem_core.records.revision import Revision
from legomem_core.records.stored.index_header import Level
from legomem_core.records.strings import digest
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import ADVICE, LIVE, Unit
from legomem_core.retrieve.conversation import Conversation, conversation_of
from legomem_core.retrieve.index.unit_index import Index, Links
from legomem_core.retrieve.lone_agent import lone_memory
from legomem_core.retrieve.prompts.held_back import in_trouble
from legomem_core.retrieve.ranking.drafting import draft_steps, one_per_role
from legomem_core.retrieve.ranking.finder import Finder
from legomem_core.retrieve.ranking.methods import METHODS, Method
from legomem_core.retrieve.ranking.scoring import Scorer
from legomem_core.retrieve.ranking.why_not import why_not
from legomem_core.retrieve.request import Request, make_request
from legomem_core.retrieve.retrieval import Retrieval
from legomem_core.retrieve.run_memory import RunMemory
from legomem_core.store.lance_table import DamagedTableError
from legomem_core.store.store import CANNOT_STORE, Store
from legomem_core.text.dates import today_in
from legomem_core.text.plain_verbs import gist

Result = TypeVar("Result")


class Search:
    """Safe to share between threads."""

    def __init__(
        self,
        store: Store,
        embedder: str | Embedder | None = None,
        *,
        snapshot: Iterable[Revision] | None = None,
    ) -> None:
        embedder = embedder or os.environ.get("LEGOMEM_EMBEDDER", "").strip()
        self._store = store
        self._chosen = as_embedder(embedder) if embedder else None
        self._snapshot = None if snapshot is None else {r.unit_id: r for r in snapshot}
        self._latest_embeddings: Embeddings | None = None
        self._expected: dict[str, dict[str, Vectors]] = {}
        self._lock = threading.RLock()
        self._indexes = IndexKeeper(store, self._snapshot)
        self.indexing: Progress = unwatched
        """Told when a search has to build or update a large bank's index first."""

    @property
    def embedder(self) -> Embedder:
        """Raises `EmbedderMismatchError` when the chosen one is not the bank's."""
        return embedder_for(self._store, self._chosen)

    def at(self, snapshot: Iterable[Revision]) -> "Search":
        """A search of these revisions, whatever happens to the bank afterwards."""
        return Search(self._store, self._chosen, snapshot=snapshot)

    def expect(self, tasks: Sequence[str]) -> None:
        """These tasks of the bank's own units will be asked, and their stored vectors will do."""
        embeddings, texts = self._embeddings(), list(map(gist, tasks))
        with suppress(EmbedderUnavailableError):
            self._expected = {
                embeddings.embedder.name: dict(zip(texts, embeddings.stored(texts), strict=True))
            }

    def retrieve(
        self,
        task: str | Iterable[object] | Trajectory,
        variant: Variant | None = None,
        *,
        role: str | None = None,
        subtask: str | None = None,
        options: RetrievalOptions | None = None,
        chat: ChatModel | None = None,
    ) -> Recall:
        """The variant defaults to vanilla, or to Dynamic when a subtask is given."""
        asked, conversation = (
            (task, Conversation()) if isinstance(task, str) else read_conversation(task)
        )
        request = make_request(asked, variant, role, subtask, options or RetrievalOptions())
        request = replace(request, conversation=conversation)
        if chat and request.searches_subtasks and request.steps is None:
            try:
                request = self._drafted(request, chat)
            except ModelError as error:
                request = request.noting(f"No draft was made. {error}")
        return self._recall(request)

    def for_run(
        self,
        task: str,
        variant: Variant = "vanilla",
        options: RetrievalOptions | None = None,
        chat: ChatModel | None = None,
        environment: Environment | None = None,
    ) -> RunMemory:
        """QueryRewrite asks `chat` for its draft when the run first asks for memory."""
        request = make_request(task, variant, None, None, options or RetrievalOptions())
        if environment:
            request = replace(
                request,
                conversation=Conversation(today=today_in(environment.context)),
                team={r.name: frozenset(t.name for t in r.tools) for r in environment.roles},
            )
        if request.options.include_pending:
            raise LegomemError("Pending units can be previewed, but are never given to a run.")
        delegated = request.variant == "dynamic" and request.searches_subtasks

        def before_run() -> Recall:
            if delegated:
                return self._recall(replace(request, steps=[]))
            if chat and request.searches_subtasks and request.steps is None:
                return self._recall(self._drafted(request, chat))
            return self._recall(request)

        def at_delegation(role: str, subtask: str) -> Recall:
            steps = [DraftStep(agent=role, subtask=subtask)]
            return self._recall(replace(request, role=role, steps=steps))

        def in_conversation(events: Sequence[Event]) -> Recall:
            conversation = replace(conversation_of(events), today=request.conversation.today)
            return self._recall(replace(request, conversation=conversation))

        delegating = at_delegation if delegated else None
        return RunMemory(request.options, before_run, delegating, in_conversation)

    def vectors(self, texts: Sequence[str], progress: Progress = unwatched) -> Vectors:
        """For the map: of the bank's tasks and subtask descriptions, whatever their status."""
        embeddings = self._embeddings()
        return embeddings.centred(embeddings.stored(list(map(gist, texts)), progress))

    def query_vector(self, task: str) -> Vectors:
        """For a typed task on the map. Nothing is stored."""
        embeddings = self._embeddings()
        vector: Vectors = embeddings.centred(embeddings.query(gist(task))[None])[0]
        return vector

    def warm(self, progress: Progress = unwatched, retriever: RetrieverName = "default") -> None:
        """Embed ahead whatever is approved or pending, so that no search has to."""
        method = METHODS[retriever]
        if _uses_stored_rows(method) and self._indexes.is_large():
            with self._lock:
                self._indexes.stored(False, self._for_indexing(), get_args(Level), progress)
        elif method.dense:
            texts = self._texts()
            self._embeddings().stored(list(map(gist, texts)) if method.masked else texts, progress)

    def reembed(self, embedder: str | Embedder, progress: Progress = unwatched) -> None:
        """Switch the bank over. Until that is done it keeps its embedder; a rerun resumes."""
        refuse_if_read_only()
        new = as_embedder(embedder)
        embeddings = Embeddings(self._store, new, must_store=True)
        embeddings.query("Is this embedder usable?")
        embeddings.stored(list(map(gist, self._texts())), progress)
        with self._lock, self._store.lock():
            self._store.record_embedder(new.name)
            self._store.vectors.keep_only(embeddings.key)
            if self._chosen or not isinstance(embedder, str):
                self._chosen = new

    @staticmethod
    def hashes_of(unit: Unit) -> set[str]:
        """Every key under which a vector of this revision's texts may be stored."""
        texts = [unit.task, *(subtask.description for subtask in unit.subtasks)]
        texts += [wording.text for wording in unit.wordings]
        return {digest(form) for text in texts for form in (text, gist(text))}

    def _embeddings(self) -> Embeddings:
        embedder, latest = self.embedder, self._latest_embeddings
        if latest is None or latest.embedder is not embedder:
            in_use = self._hashes_in_use if self._snapshot is None else None
            latest = self._latest_embeddings = Embeddings(self._store, embedder, in_use)
        return latest

    def _hashes_in_use(self) -> set[str]:
        return {found for head in self._heads().values() for found in self.hashes_of(head.unit)}

    def _heads(self) -> Mapping[str, Revision]:
        return self._store.heads() if self._snapshot is None else self._snapshot

    def _texts(self) -> list[str]:
        units = (
            r.unit for r in self._heads().values() if r.status in LIVE and r.kind not in ADVICE
        )
        texts: dict[str, None] = {}
        for unit in units:
            own = [unit.task, *(s.description for s in unit.kept_subtasks)]
            texts |= dict.fromkeys([*own, *(wording.text for wording in unit.wordings)])
        return list(texts)

    def _drafted(self, request: Request, chat: ChatModel) -> Request:
        """Outside the lock: a model can take minutes."""
        options = request.options.model_copy(update={"placement": "orchestrator", "cite": False})
        memory, roles = self._with_retrieval(
            replace(request, options=options),
            lambda r: (self._recalled(r).prompt(ORCHESTRATOR), r.finder.index.roles),
        )
        steps = draft_steps(chat, request.task, memory, roles, options.seed) if roles else []
        return replace(
            request,
            steps=one_per_role(steps) if request.variant == "dynamic" else steps,
            steps_by="scripted" if chat.scripted else "model",
        )

    def _recall(self, request: Request) -> Recall:
        return self._with_retrieval(request, self._recalled)

    def _recalled(self, retrieval: Retrieval) -> Recall:
        """What is asked of it later is answered from the bank as it is then."""
        request = retrieval.request

        def explain(asked: str, role: str | None) -> WhyNot:
            return self._with_retrieval(request, lambda r: why_not(r, self._heads(), asked, role))

        def trouble(ask: Ask) -> Memory:
            if not request.options.meets_trouble:
                return Memory()
            return self._with_retrieval(request, lambda r: in_trouble(r, ask))

        return retrieval.recall(
            explain, trouble, lambda: self._with_retrieval(request, lone_memory)
        )

    def _with_retrieval(self, request: Request, use: Callable[[Retrieval], Result]) -> Result:
        """Use a retrieval on the current index; by words alone, if the embedder cannot be had."""
        with self._lock:
            try:
                return self._by_method(request, METHODS[request.options.retriever], use)
            except EmbedderUnavailableError as error:
                if request.options.retriever != "default":
                    raise
                note = f"Searched by words only. {error} Run `legomem prepare` when it can be had."
                return self._by_method(request.noting(note), METHODS["words"], use)

    def _by_method(
        self, request: Request, method: Method, use: Callable[[Retrieval], Result]
    ) -> Result:
        options, embeddings = request.options, self._embeddings()
        name, runs = embeddings.embedder.name, TrajectoryReader(self._store)
        queries = self._expected.get(name) or request.embedded.setdefault(name, {})
        without = [*options.without, *self._runs_of(options.without_tasks)]
        while True:  # again, if another process rewrote the stored index under the search
            index, request = self._index_for(request, method)
            finder = Finder(
                index,
                Scorer(method, embeddings, options.seed, queries),
                rerank if method.reranks else None,
                request.task,
                options,
                without,
                _linker,
                request.conversation,
            )
            try:
                result = use(Retrieval(request, finder, runs.get_many, runs.known_tools))
            except DamagedTableError:
                if self._indexes.is_intact(index):
                    raise
            else:
                if self._indexes.is_intact(index):
                    return result

    def _index_for(self, request: Request, method: Method) -> tuple[Index, Request]:
        """Links and examples of a tool are looked for among all units, so those need them all."""
        options, indexes = request.options, self._indexes
        pending = options.include_pending
        if (
            _uses_stored_rows(method)
            and not (options.links or options.tool_k)
            and indexes.is_large()
        ):
            levels = get_args(Level)[: 1 + request.searches_subtasks]
            try:
                return indexes.stored(pending, self._for_indexing(), levels, self.indexing), request
            except CANNOT_STORE as error:
                request = request.noting(f"Every unit was read, since the index is behind. {error}")
        return indexes.whole(pending, self.embedder.name), request

    def _for_indexing(self) -> Embeddings:
        """It does not stop after every few batches to look for vectors that nothing uses."""
        return Embeddings(self._store, self.embedder, must_store=True)

    def _runs_of(self, task_ids: Sequence[str]) -> list[str]:
        wanted = set(task_ids) - {""}
        summaries = self._store.trajectories.summaries() if wanted else {}
        return [summary.id for summary in summaries.values() if summary.task_id in wanted]


def _uses_stored_rows(method: Method) -> bool:
    """They hold the masked texts' vectors. The baselines and controls score every unit."""
    return method.masked and method.dense


def _linker(units: Iterable[Unit]) -> Links:
    from legomem_core.bank.curation.linking import Linking

    return Linking(units).links
