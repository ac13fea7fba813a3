"""The memory of a study, fixed when it starts, so that the study can be rerun anywhere."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.bank.intake.extraction import extractor
from legomem_core.bank.queries.search import Search
from legomem_core.extract.moves import Reading
from legomem_core.extract.skills.distillation import distil_skills
from legomem_core.extract.skills.pitfalls import find_pitfalls
from legomem_core.extract.skills.run_paths import path_of
from legomem_core.extract.tools.tool_table import Tally
from legomem_core.office.catalog import load_task
from legomem_core.records.base import Record
from legomem_core.records.protocols import ChatModel
from legomem_core.records.revision import Revision, next_revision
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import counted, digest
from legomem_core.records.trajectory import JudgedTrajectory, Judgement, Trajectory
from legomem_core.records.unit import Pin, Unit
from legomem_core.store.store import Store
from legomem_core.study.compare.provenance import origin_of
from legomem_core.study.experiment.study_file import MemoryPlan
from legomem_core.study.reference_runs import play, reference_id

REFERENCES = (
    "scripted, model-written reference solutions of training tasks, which stand in for a strong "
    "teacher and are not the model's own runs"
)


class Frozen(Record):
    origin: str
    embedder: str
    revisions: list[Revision]
    trajectories: list[Trajectory]
    """The units' sources."""

    def joined(self, more: "Frozen") -> "Frozen":
        revisions, runs = self.revisions + more.revisions, self.trajectories + more.trajectories
        return self.model_copy(update={"revisions": revisions, "trajectories": runs})

    @property
    def digest(self) -> str:
        return digest(" ".join(sorted(r.unit.content_digest() for r in self.revisions)))


def from_bank(bank: Bank, snapshot: str) -> Frozen:
    revisions = bank.snapshots.revisions(snapshot)
    place = f"the snapshot {snapshot}" if snapshot else "the bank's approved units"
    return Frozen(
        origin=f"{place} (source: {origin_of(bank, revisions)})",
        embedder=bank.search.embedder.name,
        revisions=revisions,
        trajectories=bank.trajectories.get_many(s for r in revisions for s in r.sources),
    )


def reference_runs(task_ids: Iterable[str]) -> list[Run]:
    """Named after their tasks, so that their units have the same ids every time."""
    return [
        play(task, task.reference).model_copy(update={"id": reference_id(task.id)})
        for task in map(load_task, task_ids)
        if task.reference
    ]


def from_runs(runs: Sequence[Run], plan: MemoryPlan, chat: ChatModel, embedder: str) -> Frozen:
    """What a bank would make of the runs, approved unseen: a unit of each success, their skills,
    and the pitfalls of the failures. A stream grows by units alone. No bank gets these."""
    judged = [run.judged("study") for run in runs]
    outcomes = {each.trajectory.id: each.judgement.outcome for each in judged if each.judgement}
    trajectories = [each.trajectory for each in judged]
    passed = [run for run in trajectories if outcomes[run.id] == "success"]
    own = f"{counted(len(passed), 'success', 'successes')} among the team's own {len(runs)} runs"
    units = list(map(extractor(plan.curator, chat, mask=False), passed))
    if not plan.stream:
        notes = [Reading(trajectory).notes for trajectory in trajectories]
        paths = (path_of(unit, run.task_id) for unit, run in zip(units, passed, strict=True))
        units += [*distil_skills(paths), *find_pitfalls(notes, outcomes, Tally(notes).table(), "")]
    sources = {source for unit in units for source in unit.sources}
    return Frozen(
        origin=REFERENCES if plan.source == "references" else f"{own} of training tasks",
        embedder=embedder,
        revisions=list(map(_approved, units)),
        trajectories=[trajectory for trajectory in trajectories if trajectory.id in sources],
    )


def from_rules(rules: Sequence[str], embedder: str) -> Frozen:
    units = (Unit(id=f"rule-{n:03}{digest(t)[:9]}", task=t, pin=Pin()) for n, t in enumerate(rules))
    revisions = list(map(_approved, units))
    return Frozen(origin="an arm's rules", embedder=embedder, revisions=revisions, trajectories=[])


def _approved(unit: Unit) -> Revision:
    approved = unit.model_copy(update={"status": "approved"})
    return next_revision(approved, None, action="extract", author="study")


@contextmanager
def searching(memory: Frozen, bank: Bank | None = None) -> Iterator[Search]:
    """With the vectors of `bank` where the units are its own; otherwise in a throwaway bank."""
    if bank and bank.store.embedder == memory.embedder and _holds(bank, memory):
        yield bank.search.at(memory.revisions)
        return
    with tempfile.TemporaryDirectory(prefix="legomem-study-") as folder:
        store = Store(Path(folder))
        store.trajectories.add([_passed(trajectory) for trajectory in memory.trajectories])
        yield Search(store, memory.embedder, snapshot=memory.revisions)


def _holds(bank: Bank, memory: Frozen) -> bool:
    heads, runs = bank.store.heads(), bank.store.trajectories.summaries()
    own = any(revision.unit_id in heads for revision in memory.revisions)
    return own and all(trajectory.id in runs for trajectory in memory.trajectories)


def _passed(trajectory: Trajectory) -> JudgedTrajectory:
    judgement = Judgement(trajectory=trajectory.id, outcome="success", judge="checker")
    return JudgedTrajectory(trajectory=trajectory, judgement=judgement)
