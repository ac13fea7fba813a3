"""The public face of a bank."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from legomem_core.bank.backtest.backtesting import Backtests
from legomem_core.bank.curation.amendments import Amendments
from legomem_core.bank.curation.decisions import Curation
from legomem_core.bank.curation.proposals import Proposals
from legomem_core.bank.curation.snapshots import Snapshots
from legomem_core.bank.curation.suggestions import Suggestions
from legomem_core.bank.demo import load_demo
from legomem_core.bank.exchange.dataframes import dataframe
from legomem_core.bank.exchange.exporting import Exports
from legomem_core.bank.intake.distilling import DistilReport, distil
from legomem_core.bank.intake.extraction import Curator, ExtractReport, extract_successes
from legomem_core.bank.intake.given_memory import RecentRecalls
from legomem_core.bank.intake.import_findings import ImportReport
from legomem_core.bank.intake.importing import import_paths, import_sources
from legomem_core.bank.intake.recording import Recorded, record_run, report_outcome
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.bank.locations import DEMO_NAME, bank_folder, named_bank, user_path
from legomem_core.bank.queries.browsing import TrajectoryReader
from legomem_core.bank.queries.lookup import Lookup
from legomem_core.bank.queries.search import Search
from legomem_core.bank.upkeep.maintenance import Upkeep
from legomem_core.ingest.files.sources import Source
from legomem_core.models.cluster import Cluster
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import ChatModel, Embedder
from legomem_core.records.recall import Recall, RetrievalOptions, Variant
from legomem_core.records.revision import Revision
from legomem_core.records.stored.backtest import Backtest
from legomem_core.records.trajectory import Outcome
from legomem_core.records.unit import ADVICE, Pin, Status, Unit
from legomem_core.store.last_asked import LastAsked
from legomem_core.store.store import Store

if TYPE_CHECKING:
    import pandas


class Bank:
    """Trajectories, and the units made from them, in one folder.

    The methods that docs/library.md lists are public. The attributes may change in any release.
    Pages and commands use all of them but `store`.
    """

    def __init__(self, store: Store, embedder: str | Embedder | None = None) -> None:
        self.store = store
        self.search = Search(store, embedder)
        self.lookup = Lookup(store)
        self.trajectories = TrajectoryReader(store)
        self.curation = Curation(store)
        self.suggestions = Suggestions(store)
        self.tools = Tools(store)
        self.proposals = Proposals(store, self.tools)
        self.amendments = Amendments(store)
        self.snapshots = Snapshots(store)
        self.backtests = Backtests(store, self.tools, self.search)
        self.exports = Exports(store, self.search, self.lookup)
        self.last_asked = LastAsked(store.folder)
        self._recalls = RecentRecalls()
        self.upkeep = Upkeep(store, self.search)

    @classmethod
    def open(
        cls, folder: str | os.PathLike[str] | None = None, *, embedder: str | Embedder | None = None
    ) -> Self:
        """Open a bank. A new folder becomes an empty one.

        Without a folder this opens `LEGOMEM_BANK`, or else the default bank with the demo in it.
        """
        bank = cls(Store(bank_folder(folder)), embedder)
        if bank.is_demo and not bank.store.heads():
            load_demo(bank.store)
        return bank

    @property
    def folder(self) -> Path:
        return self.store.folder

    @property
    def is_demo(self) -> bool:
        return self.folder == named_bank(DEMO_NAME)

    def import_logs(
        self,
        *paths: str | os.PathLike[str],
        outcomes: str | os.PathLike[str] | None = None,
        success_if: str = "",
        reread: bool = False,
        progress: Progress = unwatched,
    ) -> ImportReport:
        """Import files and folders. What cannot be read is named in the report's `problems`.

        `outcomes` is a CSV or JSON file that says, by id, how the runs ended. `success_if` says
        what its column means, as in "exit_code=0". With `reread`, a run that the bank holds takes
        today's reading of its log.
        """
        return import_paths(
            self.store, paths, outcomes, progress, success_if=success_if, reread=reread
        )

    @staticmethod
    def import_uploads(
        target: "Callable[[], Bank] | None",
        logs: Iterable[Source],
        outcomes: Source | None,
        progress: Progress,
        *,
        success_if: str = "",
        reread: bool = False,
    ) -> ImportReport:
        """`target` is called when there is something to write. Without one, nothing is written."""
        store = (lambda: target().store) if target else None
        return import_sources(store, logs, outcomes, progress, success_if=success_if, reread=reread)

    def extract(
        self,
        curator: Curator = "rules",
        *,
        chat: ChatModel | None = None,
        mask: bool = False,
        only: Iterable[str] | None = None,
        progress: Progress = unwatched,
        cluster: Cluster | None = None,
    ) -> ExtractReport:
        """Make a pending unit of every success that has none. `mask` hides personal data."""
        return extract_successes(
            self.store,
            self.tools,
            curator,
            chat=chat,
            mask=mask,
            only=only,
            progress=progress,
            cluster=cluster,
        )

    def distil(
        self, *, chat: ChatModel | None = None, progress: Progress = unwatched
    ) -> DistilReport:
        """Make pending skills of the successes that do the same, and pitfalls of what went wrong.

        Successes that have no unit are extracted first. `chat` may reword a skill's title.
        """
        return distil(self.store, self.tools, chat, progress)

    def units(self, status: Status | None = None) -> list[Unit]:
        """All units and skills, or those of one status, in the order of their ids."""
        return self.lookup.units(("run", "skill"), status)

    def advice(self, status: Status | None = None) -> list[Unit]:
        """The pitfalls and the rules, which are decided and edited as units are."""
        return self.lookup.units(ADVICE, status)

    def add_rule(self, text: str, *, role: str = "", tool: str = "", scope: str = "") -> str:
        """Write a pending rule and return its id. Without a role or a tool it is for everyone."""
        return self.curation.write_rule(text, Pin(role=role, tool=tool), scope)

    def history(self, unit_id: str) -> list[Revision]:
        """A unit's revisions, oldest first. The last is the unit as it is."""
        return self.store.revisions.history([self.store.head(unit_id).unit_id])

    def edit(self, unit: Unit, *, base: str, reason: str = "") -> None:
        """Save a changed unit. `base` is the id of the revision that the edit started from."""
        self.curation.edit(unit, base, reason=reason)

    def approve(self, *ids: str, reason: str = "") -> None:
        self.curation.decide(ids, "approved", reason=reason)

    def reject(self, *ids: str, reason: str = "") -> None:
        """Reject units, or single subtasks by their ids."""
        self.curation.decide(ids, "rejected", reason=reason)

    def delete(self, *ids: str, reason: str = "") -> None:
        """Move units to the bin."""
        self.curation.decide(ids, "deleted", reason=reason)

    def restore(self, *ids: str, reason: str = "") -> None:
        """Make units pending again, or take back the rejection of subtasks."""
        self.curation.decide(ids, "pending", reason=reason)

    def purge(self, *ids: str) -> None:
        """Destroy units or trajectories, and all that holds their text. There is no undo."""
        with self.store.lock():
            self.upkeep.purge(self.upkeep.plan_purge(ids), self.curation.author)

    def retrieve(
        self,
        task: str | Iterable[object],
        variant: Variant | None = None,
        *,
        role: str | None = None,
        subtask: str | None = None,
        options: RetrievalOptions | None = None,
        chat: ChatModel | None = None,
    ) -> Recall:
        """What the orchestrator and each agent would be given for `task`.

        A lone agent passes its messages so far, in any shape that a log may have, and reads
        `prompt()`.
        The variant is vanilla unless one is named, or Dynamic when `role` and `subtask` are.
        It counts as an agent's asking, so the product's own searches go to `search.retrieve`.
        """
        recall = self.search.retrieve(
            task, variant, role=role, subtask=subtask, options=options, chat=chat
        )
        self.last_asked.note()
        return self._recalls.add(recall)

    def backtest(self, *, progress: Progress = unwatched) -> Backtest:
        """How often memory from other tasks names every action of a passed run. Asks no model."""
        return self.backtests.run(progress)

    def record(
        self,
        task: str,
        messages: Iterable[object],
        *,
        success: bool | None = None,
        scope: str = "",
        mask: bool = False,
        source: str = "recorded",
    ) -> Recorded:
        """Keep a finished run of your own agents. A success becomes a pending unit."""
        return record_run(
            self.store,
            self.tools,
            self._recalls,
            task,
            messages,
            success=success,
            scope=scope,
            mask=mask,
            source=source,
        )

    def report(self, run_id: str, success: bool, *, reason: str = "") -> Recorded:
        """Say how a run ended. The latest report counts, unless a curator has judged the run."""
        return report_outcome(self.store, self.tools, run_id, success, reason=reason)

    def export(
        self, file: str | os.PathLike[str], form: str | None = None, *, status: str | None = None
    ) -> None:
        """Write the whole bank, or its units. Without a `form`, the file's suffix decides."""
        self.exports.to_file(user_path(file), form, status)

    def dataframe(self, rows: str = "units") -> "pandas.DataFrame":
        """A row for each of the `units`, `subtasks` or `trajectories`, of any status."""
        return dataframe(self.store, rows)

    def reembed(self, embedder: str | Embedder) -> None:
        """Switch the bank to another embedder."""
        self.search.reembed(embedder)

    def stats(self) -> dict[str, Any]:
        runs, census = self.trajectories.census(), self.lookup.census()
        return {
            "trajectories": {outcome: runs.trajectories[outcome] for outcome in get_args(Outcome)},
            "tool_calls": runs.tool_calls,
            "units": {
                status: census.count(("run", "skill"), [status]) for status in get_args(Status)
            },
        }
