"""A bank's units into pending skills, and its failures into pending pitfalls."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from legomem_core.bank.intake.extraction import extract_successes
from legomem_core.bank.intake.recording_terms import Limits
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.extract.moves import Reading
from legomem_core.extract.skills.alignment import MADE_BY
from legomem_core.extract.skills.distillation import distil_skills
from legomem_core.extract.skills.pitfalls import find_pitfalls
from legomem_core.extract.skills.run_paths import RunPath, path_of
from legomem_core.extract.skills.unit_refresh import is_outdated, refreshed
from legomem_core.records.errors import ModelError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import ChatModel
from legomem_core.records.revision import UNDO, Revision, in_force
from legomem_core.records.strings import counted
from legomem_core.records.tools import RunNotes
from legomem_core.records.unit import LIVE, Unit
from legomem_core.store.store import Store

_BATCH = 500


@dataclass
class DistilReport:
    skills: list[str] = field(default_factory=list)
    """Ids of the pending skills that are new or changed. So too for `pitfalls`."""
    pitfalls: list[str] = field(default_factory=list)
    proposals: list[str] = field(default_factory=list)
    """Skills and pitfalls that a curator has had a say in, and whose runs have changed."""
    withdrawn: list[str] = field(default_factory=list)
    """Pending ones that nobody had touched, and that the runs no longer bear out."""
    extracted: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why the chat model did not reword each of these skills."""

    def __str__(self) -> str:
        made = f"{counted(len(self.skills), 'skill')} and {counted(len(self.pitfalls), 'pitfall')}"
        proposals = counted(len(self.proposals), "proposal")
        said = {
            f"Extracted {counted(self.extracted, 'unit')} first.": self.extracted,
            f"Distilled {made}.": self.skills or self.pitfalls,
            f"Made {proposals} for those already reviewed.": self.proposals,
            f"Withdrew {len(self.withdrawn):,} that the runs no longer bear out.": self.withdrawn,
            "Nothing new to distil. A skill takes two passed runs that do the same.": not (
                self.skills or self.pitfalls or self.proposals or self.withdrawn
            ),
        }
        return " ".join(sentence for sentence, holds in said.items() if holds)


def distil(store: Store, tools: Tools, chat: ChatModel | None, progress: Progress) -> DistilReport:
    """What no curator has touched is made anew. Anything else can only get a proposal."""
    report = DistilReport(extracted=len(extract_successes(store, tools, progress=progress).units))
    heads = store.heads()
    paths: dict[str, list[RunPath]] = defaultdict(list)
    for path in run_paths(store, tools, heads, progress):
        paths[path.unit.scope].append(path)
    skills = (head for head in heads.values() if head.kind == "skill")
    settled = [head.unit for head in skills if _is_settled(store, head)]
    taken = {*store.purged(), *(skill.id for skill in settled)}
    # A curator may have moved a skill to another scope than that of its runs.
    made = [
        skill for own in paths.values() for skill in distil_skills(own, _among(settled, own), taken)
    ]
    made = [_worded(store, skill, heads.get(skill.id), chat, report) for skill in made]
    made += _pitfalls(store, tools, heads)
    with store.lock():
        _store(store, made, report)
    return report


def _is_settled(store: Store, head: Revision) -> bool:
    """Undoing a distillation is no word on the skills that it made."""
    if (head.action, head.status) != (UNDO, "deleted"):
        return head.action != MADE_BY
    standing = in_force(store.revisions.history([head.unit_id]))[head.id]
    return standing is not None and standing.action != MADE_BY


def _among(skills: Sequence[Unit], paths: Sequence[RunPath]) -> list[Unit]:
    runs = {source for path in paths for source in path.unit.sources}
    return [skill for skill in skills if not runs.isdisjoint(skill.sources)]


def run_paths(
    store: Store, tools: Tools, heads: Mapping[str, Revision], progress: Progress = unwatched
) -> Iterator[RunPath]:
    """Of the pending and approved units whose runs passed, as today's table of tools reads them."""
    table, notes, runs = tools.table(), tools.notes(), store.trajectories.summaries()
    notes = {**notes, **{run: notes[same] for run, same in runs.same_as.items() if same in notes}}
    passed = {run for run in notes if run in runs and runs[run].outcome == "success"}
    live = [h for h in heads.values() if h.kind == "run" and h.status in LIVE and h.sources]
    live = [head for head in live if passed.issuperset(head.sources)]
    for start in range(0, len(live), _BATCH):
        progress(start, len(live))
        units = [head.unit for head in live[start : start + _BATCH]]
        due = (
            unit.sources[0] for unit in units if is_outdated(unit, notes[unit.sources[0]], table)
        )
        readings = {run.id: Reading(run, table) for run in store.trajectories.get_many(due)}
        for unit in units:
            reading = readings.get(unit.sources[0])
            yield path_of(
                refreshed(unit, reading) if reading else unit, notes[unit.sources[0]].task
            )


def _worded(
    store: Store, skill: Unit, head: Revision | None, chat: ChatModel | None, report: DistilReport
) -> Unit:
    """A model's wording stays for as long as the steps do."""
    if head and (old := head.unit).made_by != MADE_BY and old.plan == skill.plan:
        return skill.model_copy(update={"task": old.task, "when": old.when, "made_by": old.made_by})
    if chat is None or (head and _is_settled(store, head)):
        return skill
    from legomem_core.extract.skills.rewording import reworded

    try:
        return reworded(skill, chat)
    except ModelError as error:
        report.failures[skill.id] = str(error)
        return skill


def _pitfalls(store: Store, tools: Tools, heads: Mapping[str, Revision]) -> Iterator[Unit]:
    runs = store.trajectories.summaries().runs
    limits, scopes = Limits(store), dict[str, str]()
    for head in heads.values():
        if head.kind == "run" and (scope := Unit.standing_in(head.body).scope):
            scopes |= dict.fromkeys(head.sources, scope)
    by_scope: dict[str, list[RunNotes]] = defaultdict(list)
    for run, notes in sorted(tools.notes().items()):
        if run in runs:
            by_scope[scopes.get(run) or limits.scope_of(run)].append(notes)
    outcomes = {run: summary.outcome for run, summary in runs.items()}
    for scope, own in by_scope.items():
        yield from find_pitfalls(own, outcomes, tools.table(), scope)


def _store(store: Store, made: Sequence[Unit], report: DistilReport) -> None:
    """Against the bank as it is now: a curator or a purge may have come between."""
    heads, purged = store.heads(), store.purged().keys()
    written, proposed = [], {}
    for unit in map(Limits(store).hold, made):
        head = heads.get(unit.id)
        if not purged.isdisjoint([unit.id, *unit.sources]):
            continue
        if head is None or not _is_settled(store, head):
            if head is None or head.unit != unit:
                written.append(unit)
                (report.skills if unit.kind == "skill" else report.pitfalls).append(unit.id)
        elif head.status in LIVE and set(head.sources) != set(unit.sources):
            proposed[unit.id] = unit
    kept = {unit.id for unit in made}
    for head in heads.values():
        if head.action == MADE_BY and head.status == "pending" and head.unit_id not in kept:
            written.append(head.unit.model_copy(update={"status": "deleted"}))
            report.withdrawn.append(head.unit_id)
    if proposed:
        store.documents.proposals.put_many(proposed)
        report.proposals = sorted(proposed)
    if written:
        store.revisions.commit(written, action=MADE_BY, author=MADE_BY)
