"""What the three variants give each role for one task."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Hit, Recall, Variant
from legomem_core.records.strings import counted
from legomem_core.ui.colours import GOOD, chip
from legomem_core.ui.retrieval.team.rank_changes import Moves

Row = dict[Variant, Hit]
"""One unit, under each variant that gives it."""
_MOVED = "#3b82f6"


@dataclass(frozen=True)
class Results:
    recalls: Mapping[Variant, Recall]
    moves: Moves
    expected: Collection[str] = ()
    """What the saved query with this task should find."""

    @property
    def agents(self) -> list[str]:
        """Those that any variant gives a unit or a step. First those for which they differ."""
        recalls = self.recalls.values()
        stepped = [step.agent for recall in recalls for step in recall.steps]
        roles = {*stepped, *(role for r in recalls for role in r.agents)} - {ORCHESTRATOR}
        searched = set(stepped)
        return sorted(roles, key=lambda role: (self.agree(role), role not in searched, role))

    @property
    def varies(self) -> bool:
        """False under a baseline, and where the agents get no memory."""
        return any(recall.steps_by for recall in self.recalls.values())

    def hits(self, variant: Variant, role: str) -> Sequence[Hit]:
        recall = self.recalls[variant]
        return recall.orchestrator if role == ORCHESTRATOR else recall.agents.get(role, [])

    def rows(self, role: str) -> list[Row]:
        """First the units that some variant does not give."""
        by_id: dict[str, Row] = {}
        for variant in self.recalls:
            for hit in self.hits(variant, role):
                by_id.setdefault(hit.id, {})[variant] = hit
        return sorted(
            by_id.values(), key=lambda row: (self.is_shared(row), min(h.rank for h in row.values()))
        )

    def is_shared(self, row: Row) -> bool:
        return len(row) == len(self.recalls)

    def agree(self, role: str) -> bool:
        """All give the role the same units in the same order."""
        return len({tuple(hit.id for hit in self.hits(v, role)) for v in self.recalls}) == 1

    def finding(self, role: str) -> str:
        rows = self.rows(role)
        differing = sum(not self.is_shared(row) for row in rows)
        if differing:
            return f"The variants differ on {differing} of {counted(len(rows), 'subtask')}."
        if not rows:
            return "No variant finds it a subtask."
        order = "" if self.agree(role) else ", in another order"
        return f"Every variant gives the same {counted(len(rows), 'subtask')}{order}."

    def marks(self, variant: Variant, role: str, hit: Hit) -> list[str]:
        move = self.moves.of(variant, role, hit.id)
        return [chip(move, _MOVED)] * bool(move)

    def expectation(self, hit: Hit) -> list[str]:
        return [chip("expected", GOOD)] * (hit.id in self.expected)
