"""What a run gives back to the bank: a pending unit if it passed, corrections if it failed.

A correction renames an argument that failed under the unit's name for it, or else adds a lesson.
What the checker said is shown to the curator, and never goes into the unit.
"""

from collections.abc import Iterator

from legomem_core.bank.bank import Bank
from legomem_core.bank.intake.recording_terms import Limits, strictest
from legomem_core.bank.queries.leaks import copied_particulars
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.tool_purpose import purpose_of
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.runs.run import Run
from legomem_core.records.stored.amendment import Amendment
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import Link, Unit
from legomem_core.store.store import Store
from legomem_core.text.particulars import generalised

SOURCE = "team"


def unit_of_run(run: Run, scope: str = "") -> Unit:
    """Pending, on the checker's authority, and linked to the units that the run relied on."""
    if run.outcome != "success":
        raise LegomemError(
            f"Only a run that a checker passed becomes a unit; this is {run.outcome}."
        )
    cited = [unit for event in run.events for unit in event.cites]
    causes = [g.unit for g in run.given if (g.subtask or g.unit) in cited]
    nearest = [given.unit for given in run.given[:1]]
    links = [Link(kind="caused by", unit=unit) for unit in dict.fromkeys(causes or nearest)]
    fields = {"authority": "checker", "vouched_by": run.id, "links": links, "scope": scope}
    return extract_by_rules(run.judged(SOURCE).trajectory).model_copy(update=fields)


def keep_run(bank: Bank, run: Run) -> Unit:
    """Store a verified run and its pending unit. A run that has a unit already gives that one.

    What a run made of scoped memory may hold that memory's details, so the unit takes the scope.
    """
    with bank.store.lock():
        heads, purged = bank.store.heads(), bank.store.purged()
        if made := next(
            (head for head in heads.values() if head.kind == "run" and run.id in head.sources), None
        ):
            return made.unit
        unit = unit_of_run(run, _scope_of(bank.store, run))
        if any(i in purged for i in (run.id, unit.id, *(given.unit for given in run.given))):
            raise NotFoundError("This run, or a unit that it was given, has been purged.")
        bank.store.trajectories.add([run.judged(SOURCE)])
        if bank.store.trajectories.summaries()[run.id].outcome != "success":
            raise LegomemError("A curator has judged that this run was no success.")
        unit = Limits(bank.store).hold(unit)
        bank.store.revisions.commit([unit], action="extract", author=unit.made_by)
    return unit


def propose_correction(bank: Bank, run: Run, unit_id: str) -> Amendment | None:
    """None when the unit says this already, or a curator has discarded the same."""
    if run.outcome != "failure":
        raise LegomemError(f"A correction is made from a failed run; this one is {run.outcome}.")
    if unit_id not in {given.unit for given in run.given}:
        raise LegomemError(f"Run {run.id} was not given unit {one_line(unit_id, 40)}.")
    unit = bank.store.head(unit_id).unit
    renamed = list(dict.fromkeys(_renamed(run, unit)))
    lessons = [] if renamed else list(dict.fromkeys(_lessons(run, unit)))[:2]
    if not renamed and not lessons:
        lessons = [f"This did not work for: {one_line(generalised(run.task), 140).rstrip('.')}."]
    # What the checker said is for the curator alone: no agent may learn it.
    said = " ".join(run.verdict.reasons if run.verdict else [])
    reason = f"Run {run.id} was given it and failed. {one_line(said, 300)}".strip()
    amendment = Amendment(
        kind="correction", unit=unit_id, reason=reason, lesson=" ".join(lessons), renamed=renamed
    )
    return next(iter(bank.amendments.propose([amendment])), None)


def suspects(run: Run) -> list[str]:
    """The units of a run, first those that it copied from or cited. That is no proof of blame."""
    cited = {unit for event in run.events for unit in event.cites}
    copied = [unit for found in copied_particulars(run) for unit in found.units]
    relied_on = [given.unit for given in run.given if (given.subtask or given.unit) in cited]
    return list(dict.fromkeys([*copied, *relied_on, *(given.unit for given in run.given)]))


def _scope_of(store: Store, run: Run) -> str:
    given = store.revisions.by_id({given.revision for given in run.given})
    now = (head for g in run.given if (head := store.heads().get(g.unit)))
    return strictest(revision.unit.scope for revision in (*given, *now))


def _calls(run: Run) -> list[tuple[Event, Event]]:
    results = (event for event in run.events if event.kind == "result")
    return [(run.events[result.call], result) for result in results if result.call is not None]


def _renamed(run: Run, unit: Unit) -> Iterator[tuple[str, str, str]]:
    """Arguments that failed under the unit's name for them, and then worked under another."""
    taught = {(t.tool, name) for s in unit.kept_subtasks for t in s.steps for name in t.arguments}
    calls = _calls(run)
    for place, (failed, result) in enumerate(calls):
        later = (c for c, r in calls[place:] if c.tool == failed.tool and not r.error)
        if result.error and (mended := next(later, None)):
            new = {n: v for n, v in mended.arguments.items() if n not in failed.arguments}
            for old, value in failed.arguments.items():
                if old not in mended.arguments and (failed.tool, old) in taught:
                    yield from [(failed.tool, old, n) for n, v in new.items() if v == value][:1]


def _lessons(run: Run, unit: Unit) -> Iterator[str]:
    tools = dict.fromkeys(t.tool for s in unit.kept_subtasks for t in s.steps if t.kind == "call")
    calls = _calls(run)
    copied = (c.tool or "the answer" for c in copied_particulars(run) if unit.id in c.units)
    if where := " and ".join(dict.fromkeys(copied)):  # naming a value would show it once more
        yield f"Take the values for {where} from your own task, never from here."
    for call, result in calls:
        if result.error and call.tool in tools:
            yield f"{call.tool} failed with “{one_line(result.text, 120).rstrip('.')}”."
    worked = {call.tool for call, result in calls if not result.error}
    for tool in tools:
        if purpose_of(tool) == "change" and tool not in worked:
            yield f"A run that left out {tool} failed."
