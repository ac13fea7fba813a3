"""Another version of a unit, kept apart until it is accepted: extracted or distilled again, or
from another bank."""

from collections.abc import Mapping
from itertools import pairwise

from legomem_core.bank.curation.decisions import Change, Curation, Seen
from legomem_core.bank.intake.extraction import Curator, extractor
from legomem_core.bank.intake.recording_terms import RESTRICT, Limits
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.checks.masking import masked_like
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.skills.support import with_runs_of
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.strings import digest, one_line
from legomem_core.records.tools import Meaning, ToolCorrection
from legomem_core.records.unit import LIVE, Effect, Unit
from legomem_core.store.store import Store

EXTRACTED = ("task", "plan", "subtasks", "answer", "reflections", "resolution", "made_by")
_DISTILLED = (*EXTRACTED, "sources", "when", "wordings", "pin")
_ACCEPT = "accept proposal"


class Proposals:
    """At most one other version of each unit."""

    def __init__(self, store: Store, tools: Tools) -> None:
        self._store, self._tools = store, tools

    def extract_again(self, unit_id: str, curator: Curator, chat: ChatModel | None = None) -> None:
        head = self._store.head(unit_id)
        if head.kind != "run":
            raise LegomemError(f"A {head.kind} is not extracted from one run.")
        sources = self._store.trajectories.get_many(head.sources[:1])
        if not sources:
            raise LegomemError("This unit has no source to extract from.")
        fresh = extractor(curator, chat, False, self._tools.table())(sources[0])
        with self._store.lock():
            unit = self._store.head(unit_id).unit  # it may have been purged while the model read
            self._store.documents.proposals.put(unit_id, masked_like(unit, fresh, sources))

    def correct_tool(
        self,
        action: str,
        effect: Effect | None = None,
        replies: Mapping[str, Meaning] | None = None,
        *,
        author: str = "",
    ) -> list[str]:
        """Say what a tool does, or what some of its replies mean. Returns the ids of the units
        that would be extracted otherwise now, each of which gets that as a proposal."""
        with self._store.lock():
            before = self._tools.table()
            if action not in before.rows:
                raise NotFoundError(f"No run of this bank has the tool {one_line(action, 80)}.")
            listed = {reply.text: reply for reply in before.rows[action].replies}
            for text in replies or ():
                if text not in listed:
                    raise NotFoundError(f"{action} has no reply “{one_line(text, 80)}”.")
                if listed[text].known_by == "declared":
                    raise LegomemError(f"The log itself marks “{one_line(text, 80)}” as an error.")
            corrections = self._store.documents.tool_corrections
            earlier = corrections.get(action) or ToolCorrection(action=action)
            meanings = earlier.replies | {digest(text): m for text, m in (replies or {}).items()}
            said = ToolCorrection(
                action=action, effect=effect or earlier.effect, replies=meanings, author=author
            )
            corrections.put(action, said)
            return self._propose_for_callers(action, before)

    def _propose_for_callers(self, action: str, before: ToolTable) -> list[str]:
        after, notes = self._tools.table(), self._tools.notes().values()
        callers = {run.trajectory for run in notes if any(c.action == action for c in run.calls)}
        heads = [h for h in self._store.heads().values() if h.kind == "run" and h.status in LIVE]
        by_run = {h.sources[0]: h for h in heads if h.sources and h.sources[0] in callers}
        proposed = {}
        for run in self._store.trajectories.get_many(by_run):
            if (fresh := extract_by_rules(run, after)) != extract_by_rules(run, before):
                proposed[by_run[run.id].unit_id] = masked_like(by_run[run.id].unit, fresh, [run])
        # A correction that is taken back leaves nothing to propose.
        same = [
            i
            for i, fresh in proposed.items()
            if self._applied(self._store.head(i).unit, fresh) == self._store.head(i).unit
        ]
        self._store.documents.proposals.delete(same)
        self._store.documents.proposals.put_many(
            {i: u for i, u in proposed.items() if i not in same}
        )
        return sorted(proposed.keys() - same)

    def waiting(self) -> list[str]:
        """The ids of the pending and approved units that have a proposal."""
        heads = self._store.heads()
        proposed = self._store.documents.proposals.all()
        return sorted(i for i in proposed if i in heads and heads[i].status in LIVE)

    def of(self, unit: Unit) -> Unit | None:
        """The unit as it would be. Its status, tags and notes stay the curator's."""
        fresh = self._store.documents.proposals.all().get(unit.id)
        return None if fresh is None else self._applied(unit, fresh)

    def accept(self, curation: Curation, unit_id: str, seen: Seen) -> Change:
        return self.accept_many(curation, [unit_id], seen)

    def accept_many(
        self, curation: Curation, unit_ids: list[str], seen: Seen | None = None
    ) -> Change:
        """As one change, which one undo takes back."""
        with self._store.lock():
            proposed = [self.of(self._store.head(unit_id).unit) for unit_id in unit_ids]
            if None in proposed:
                raise NotFoundError("That proposal has been accepted or discarded already.")
            change = curation.save(list(filter(None, proposed)), _ACCEPT, seen=seen)
            self.discard(*unit_ids)
        return change

    def discard(self, *unit_ids: str) -> None:
        self._store.documents.proposals.delete(unit_ids)

    def _applied(self, unit: Unit, fresh: Unit) -> Unit:
        """An edited skill or pitfall keeps the curator's lines, and gains only the runs. The unit
        may have been masked since the proposal was made."""
        if unit.kind != "run" and fresh.sources != unit.sources and self._was_edited(unit.id):
            applied = with_runs_of(unit, fresh)
        else:
            names = EXTRACTED if unit.kind == "run" else _DISTILLED
            applied = unit.model_copy(update={name: getattr(fresh, name) for name in names})
        return Limits(self._store).hold(applied, unit)

    def _was_edited(self, unit_id: str) -> bool:
        return any(
            later.action not in ("distil", _ACCEPT, RESTRICT)
            and earlier.unit.content_digest() != later.unit.content_digest()
            for earlier, later in pairwise(self._store.revisions.history([unit_id]))
        )
