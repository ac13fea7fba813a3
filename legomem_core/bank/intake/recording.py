"""Runs of a user's own agents, handed over as they finish. They can propose, and never approve."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from legomem_core.bank.intake.extraction import extractor
from legomem_core.bank.intake.given_memory import RecentRecalls
from legomem_core.bank.intake.recording_terms import RESTRICT, Limits, tighten
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.ingest.read import read_run
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Revision
from legomem_core.records.stored.bookkeeping import Terms
from legomem_core.records.strings import one_line, storable
from legomem_core.records.trajectory import Judgement, Outcome, Trajectory
from legomem_core.records.unit import Status, unit_id_for
from legomem_core.store.store import Store

_AUTHOR = "report"
_WITHDRAW, _REINSTATE = "withdraw", "reinstate"
_UNREVIEWED = {("extract", "pending"), (_REINSTATE, "pending")}


@dataclass(frozen=True)
class Recorded:
    id: str
    """The trajectory's."""
    outcome: Outcome
    """As it stands: a curator's judgement outweighs a report."""
    unit: str | None
    """The id of the run's unit, once it has one."""
    status: Status | None


def record_run(
    store: Store,
    tools: Tools,
    recalls: RecentRecalls,
    task: str,
    messages: Iterable[object],
    *,
    success: bool | None = None,
    scope: str = "",
    mask: bool = False,
    source: str = "recorded",
) -> Recorded:
    if not isinstance(task, str):
        raise LegomemError("The task is text, and comes before the messages.")
    if "," in scope:
        raise LegomemError(f"A run belongs to one scope, and {one_line(scope)!r} names several.")
    outcome = None if success is None else _outcome(success)
    read = read_run({"task": task, "messages": _as_json(messages)}, source)
    trajectory = read.trajectory
    terms = Terms(trajectory=trajectory.id, scope=storable(scope).strip(), mask=mask)
    with store.lock():
        if trajectory.id in store.purged():
            raise LegomemError("This run was purged from the bank, so it is not kept again.")
        if terms.scope or mask:
            tighten(store, [terms])
        if (given := recalls.given_to(trajectory)) and trajectory.id not in store.documents.given:
            kept = [pair for pair in given.given if pair[1] in store.heads()]
            store.documents.given.put(trajectory.id, given.model_copy(update={"given": kept}))
        if outcome:
            _judge(store, trajectory.id, outcome, "")
        else:
            store.trajectories.judge([read.judgement])
        store.trajectories.adopt([(trajectory, read.judgement.at)])
        return _settle(store, tools, trajectory)


def report_outcome(
    store: Store, tools: Tools, run_id: str, success: bool, *, reason: str = ""
) -> Recorded:
    outcome = _outcome(success)
    if not isinstance(run_id, str):
        raise LegomemError("Name the run by its id, as in `bank.report(run.id, True)`.")
    with store.lock():
        trajectory = store.trajectories.get(run_id)
        _judge(store, trajectory.id, outcome, reason)
        return _settle(store, tools, trajectory)


def _outcome(success: object) -> Outcome:
    """Any text is true to Python, "failed" included."""
    if success not in (True, False):
        raise LegomemError(f"`success` is True or False, not {one_line(repr(success), 40)}.")
    return "success" if success else "failure"


def _judge(store: Store, run_id: str, outcome: Outcome, reason: str) -> None:
    said = [j for j in store.trajectories.judgements(run_id) if j.judge == "log"]
    if not said or said[-1].outcome != outcome or reason not in ("", said[-1].reason):
        word = Judgement(
            trajectory=run_id, outcome=outcome, judge="log", author=_AUTHOR, reason=reason
        )
        store.trajectories.judge([word], again=any(j.outcome == outcome for j in said))


def _settle(store: Store, tools: Tools, trajectory: Trajectory) -> Recorded:
    """Only a success has a unit, until a curator has a say in it."""
    outcome, head = store.trajectories.outcome(trajectory.id), _head_of(store, trajectory.id)
    commit = store.revisions.commit
    action = _last_action(store, head) if head else ""
    if head is None and outcome == "success" and _is_one_run(store, trajectory.id):
        unit = Limits(store).hold(extractor("rules", None, False, tools.table())(trajectory))
        [head] = commit([unit], action="extract", author=unit.made_by)
    elif head and action == _WITHDRAW and outcome == "success":
        pending = head.unit.model_copy(update={"status": "pending"})
        [head] = commit([pending], action=_REINSTATE, author=_AUTHOR, reason="Its run succeeded")
    elif head and (action, head.status) in _UNREVIEWED and outcome == "failure":
        binned = head.unit.model_copy(update={"status": "deleted"})
        [head] = commit([binned], action=_WITHDRAW, author=_AUTHOR, reason="Its run failed")
    unit_id, status = (head.unit_id, head.status) if head else (None, None)
    return Recorded(trajectory.id, outcome, unit_id, status)


def _is_one_run(store: Store, run_id: str) -> bool:
    """Of a session that is cut, or whose log has grown, `extract` makes the units."""
    kinship = store.trajectories.kinship()
    return kinship.family(run_id) == {run_id} or run_id in kinship.runs


def _last_action(store: Store, head: Revision) -> str:
    """Stricter terms are no curator's word on a unit."""
    history = store.revisions.history([head.unit_id]) if head.action == RESTRICT else [head]
    return next((r.action for r in reversed(history) if r.action != RESTRICT), "")


def _head_of(store: Store, run_id: str) -> Revision | None:
    heads = store.heads()
    if own := heads.get(unit_id_for(run_id)):
        return own
    census = heads.census
    return next(
        iter(heads.many(census.ids_of(census.having(["run"]) & census.citing([run_id])))), None
    )


def _as_json(messages: Iterable[object]) -> Any:
    """The SDKs' own message objects are pydantic models."""

    def dumped(value: Any) -> Any:
        return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else str(value)

    if isinstance(messages, str | bytes | dict) or not isinstance(messages, Iterable):
        raise LegomemError("The messages are a list, with one item for each message.")
    try:
        return json.loads(json.dumps(list(messages), default=dumped))
    except (TypeError, ValueError, RecursionError) as error:
        raise LegomemError(f"The messages cannot be written as JSON: {error}.") from None
