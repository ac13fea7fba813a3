"""A bank's memory as it would be had it never seen some tasks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property

from legomem_core.bank.intake.distilling import run_paths
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.extract.skills.distillation import distil_skills
from legomem_core.extract.skills.run_paths import RunPath
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Revision, next_revision
from legomem_core.records.stored.trajectory_summary import TrajectorySummary
from legomem_core.records.strings import digest
from legomem_core.records.unit import ADVICE, Status
from legomem_core.retrieve.index.partition import normal
from legomem_core.store.store import Store


def trials_by_task(summaries: Iterable[TrajectorySummary]) -> list[set[str]]:
    """Runs are of one task when they share its id or its text. The order is that of a lottery."""
    task_of: dict[tuple[str, str], set[str]] = {}
    keys_of: dict[str, list[tuple[str, str]]] = {}
    for run in summaries:
        keys_of[run.id] = [("text", normal(run.task)), ("id", run.task_id or run.id)]
        joined = {run.id}.union(*(task_of.get(key, ()) for key in keys_of[run.id]))
        task_of |= {key: joined for member in joined for key in keys_of[member]}
    tasks = {min(trials): trials for trials in task_of.values()}
    return [tasks[first] for first in sorted(tasks, key=digest)]


class HeldOutMemory:
    """The approved units and skills; or the pending ones, while none is approved."""

    def __init__(self, store: Store, tools: Tools) -> None:
        self._store, self._tools = store, tools
        self._heads = store.heads()
        heads = [head for head in self._heads.values() if head.kind not in ADVICE]
        approved = any(head.status == "approved" for head in heads)
        self.status: Status = "approved" if approved else "pending"
        self.revisions = [head for head in heads if head.status == self.status]
        if not self.revisions:
            raise LegomemError("The bank has no memory to test yet. `distil` or `extract` first.")

    @property
    def has_skills(self) -> bool:
        return any(head.kind == "skill" and head.sources for head in self.revisions)

    def without(self, runs: Set[str]) -> list[Revision]:
        """Skills are distilled again from the rest of their runs, so a curator's edits are lost."""
        kept = [
            head
            for head in self.revisions
            if not head.sources or (head.kind == "run" and runs.isdisjoint(head.sources))
        ]
        for paths in self._paths.values():
            for skill in distil_skills(p for p in paths if runs.isdisjoint(p.unit.sources)):
                skill = skill.model_copy(update={"status": self.status})
                kept.append(next_revision(skill, None, action="distil", author="backtest"))
        return kept

    @cached_property
    def _paths(self) -> Mapping[str, Sequence[RunPath]]:
        """By scope, of the runs that the skills were made from."""
        sources = {run for head in self.revisions if head.kind == "skill" for run in head.sources}
        units = {i: head for i, head in self._heads.items() if not sources.isdisjoint(head.sources)}
        paths: dict[str, list[RunPath]] = defaultdict(list)
        for path in run_paths(self._store, self._tools, units):
            paths[path.unit.scope].append(path)
        return paths
