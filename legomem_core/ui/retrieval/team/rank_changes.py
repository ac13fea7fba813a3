"""How the result for a task has moved since the last one that was different."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Recall, Variant

Ranks = dict[tuple[Variant, str, str], int]


@dataclass
class Moves:
    task: str = ""
    now: Ranks = field(default_factory=dict)
    before: Ranks | None = None

    def see(self, task: str, recalls: Mapping[Variant, Recall]) -> None:
        ranks = {
            (variant, role, given.subtask or given.unit): rank
            for variant, recall in recalls.items()
            for role in [ORCHESTRATOR, *recall.agents]
            for rank, given in enumerate(recall.memory(role).given, 1)
        }
        if task != self.task:
            self.before = None
        elif ranks != self.now:
            self.before = self.now
        self.task, self.now = task, ranks

    def of(self, variant: Variant, role: str, unit_id: str) -> str:
        """Empty for a unit that stayed where it was."""
        key = variant, role, unit_id
        if self.before is None or self.before.get(key) == self.now[key]:
            return ""
        if key not in self.before:
            return "new"
        return f"{'↑' if self.now[key] < self.before[key] else '↓'} was {self.before[key]}"
