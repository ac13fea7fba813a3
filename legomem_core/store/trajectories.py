"""Trajectories, which never change, and the judgements of their outcomes."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

import pyarrow as pa

from legomem_core.records.base import new_id, now
from legomem_core.records.errors import NotFoundError
from legomem_core.records.stored.trajectory_summary import TrajectorySummary
from legomem_core.records.strings import storable
from legomem_core.records.trajectory import JudgedTrajectory, Judgement, Outcome, Trajectory
from legomem_core.store.lance_table import NAMES, TIME, Row, Table, column
from legomem_core.store.place import Place

SEARCHED_CHARACTERS = 4000
"""Text search reads this much of each event."""

_SUMMARY_FIELDS = [
    *(pa.field(name, pa.string()) for name in ("task", "source", "task_id", "trial")),
    pa.field("roles", NAMES),
    pa.field("tools", pa.list_(pa.struct([("role", pa.string()), ("tool", pa.string())]))),
    pa.field("tool_calls", pa.int64()),
    pa.field("errors", pa.int64()),
    pa.field("scripted", pa.bool_()),
    pa.field("added", TIME),
]
_JUDGEMENT_FIELDS = [
    *(pa.field(n, pa.string()) for n in ("trajectory", "outcome", "judge", "author", "reason")),
    pa.field("at", TIME),
]


class Trajectories:
    def __init__(self, place: Place) -> None:
        texts = [pa.field("words", pa.large_string()), pa.field("body", pa.large_string())]
        self._table = Table(place, "trajectories", [*_SUMMARY_FIELDS, *texts])
        self._judgements = Table(place, "judgements", _JUDGEMENT_FIELDS)
        self._summaries: tuple[tuple[str, str], dict[str, TrajectorySummary]] = (("", ""), {})

    def add(self, arrivals: Sequence[JudgedTrajectory]) -> int:
        """Store those that are new, and any new judgement. Returns how many were new."""
        with self._table.lock():
            # Judgements first: one without its trajectory shows nowhere, should we be killed here.
            self.judge_anew([arrival.judgement for arrival in arrivals])
            return self._table.insert([_row(a.trajectory) for a in arrivals])

    def adopt(self, trajectories: Sequence[tuple[Trajectory, datetime]]) -> int:
        """Store those that are new, each with the time when it entered another bank."""
        return self._table.insert([{**_row(t), "added": added} for t, added in trajectories])

    def judge(self, judgements: Sequence[Judgement], *, again: bool = False) -> None:
        """What a log or a checker has already said is not stored, unless it is said `again`."""
        self._judgements.insert(
            [
                {
                    **j.model_dump(),
                    "author": storable(j.author),
                    "reason": storable(j.reason),
                    "key": new_id("j")
                    if again or j.judge == "curator"
                    else f"{j.trajectory} {j.judge} {j.outcome}",
                }
                for j in judgements
            ]
        )

    def judge_anew(self, judgements: Sequence[Judgement]) -> None:
        """A log or a file that goes back to what it said first counts again: the latest does."""
        with self._judgements.lock():
            spoken = {j.trajectory: j for j in judgements if j.outcome != "unknown"}
            again = []
            for run, earlier in self.judgements_of(spoken).items():
                new = spoken[run]
                said = [j for j in earlier if _voice(j) == _voice(new) and j.outcome != "unknown"]
                changed = said and said[-1].outcome != new.outcome and said[-1].at < new.at
                if changed and any(j.outcome == new.outcome for j in said):
                    again.append(new)
            self.judge(judgements)
            self.judge([j for j in again if j.judge != "curator"], again=True)

    def summaries(self) -> Mapping[str, TrajectorySummary]:
        """All trajectories, oldest first. The same object until something changes."""
        stamp = (self._table.stamp(), self._judgements.stamp())
        if stamp != self._summaries[0]:
            rows = self._table.rows(["key", *(field.name for field in _SUMMARY_FIELDS)])
            rows.sort(key=lambda row: row["added"])
            judgements = self._judgements.rows(["trajectory", "outcome", "judge", "at"])
            standing = {j["trajectory"]: j for j in sorted(judgements, key=_weight)}
            self._summaries = stamp, {r["key"]: _summary(r, standing.get(r["key"])) for r in rows}
        return self._summaries[1]

    def get(self, trajectory_id: str) -> Trajectory:
        for trajectory in self.get_many([storable(trajectory_id)]):
            return trajectory
        raise NotFoundError(f"This bank has no trajectory {storable(trajectory_id)}.")

    def get_many(self, ids: Iterable[str]) -> list[Trajectory]:
        """In the order asked for, without those that are not there."""
        wanted = list(dict.fromkeys(ids))
        bodies = {r["key"]: r["body"] for r in self._table.having("key", wanted, ["key", "body"])}
        return [Trajectory.model_validate_json(bodies[i]) for i in wanted if i in bodies]

    def judgements(self, trajectory_id: str) -> list[Judgement]:
        """Oldest first."""
        return self.judgements_of([trajectory_id])[trajectory_id]

    def outcome(self, trajectory_id: str) -> Outcome:
        """As in its summary, without reading all the others."""
        rows = self._judgements.having("trajectory", [trajectory_id])
        outcome: Outcome = max(rows, key=_weight)["outcome"] if rows else "unknown"
        return outcome

    def judgements_of(self, ids: Iterable[str]) -> dict[str, list[Judgement]]:
        found: dict[str, list[Judgement]] = {trajectory_id: [] for trajectory_id in ids}
        for row in sorted(self._judgements.having("trajectory", found), key=lambda row: row["at"]):
            found[row["trajectory"]].append(Judgement.model_validate(row))
        return found

    def judged_by_curators(self) -> list[Judgement]:
        return list(map(Judgement.model_validate, self._judgements.having("judge", ["curator"])))

    def containing(self, text: str) -> set[str]:
        """Ids of the trajectories that hold `text` outside their system prompt, in any case."""
        where = column("words").contains(storable(text).casefold())
        return set(self._table.scan(["key"], where)["key"].to_pylist())

    def destroy(self, ids: Iterable[str], *, rewritten: Sequence[Trajectory] = ()) -> None:
        """Remove `ids`, and replace the trajectories from which purged text has been cut."""
        doomed = list(ids)
        with self._table.lock():
            self._table.put([_row(trajectory) for trajectory in rewritten])
            self._table.delete("key", doomed)
            self._judgements.delete("trajectory", doomed)
            self._table.shred()
            self._judgements.shred()


def _voice(judgement: Judgement) -> tuple[str, str]:
    """All files of outcomes speak as one. A log, and an agent's later report, do not."""
    return judgement.judge, judgement.author if judgement.judge == "log" else ""


def _weight(judgement: Row) -> tuple[bool, bool, bool, datetime]:
    """A curator outweighs a checker and that a log; silence outweighs nothing; else the latest."""
    judge = judgement["judge"]
    spoke = judge == "curator" or judgement["outcome"] != "unknown"
    return judge == "curator", spoke, judge == "checker", judgement["at"]


def _summary(row: Row, judgement: Row | None) -> TrajectorySummary:
    columns = {**row, "tools": [(used["role"], used["tool"]) for used in row["tools"]]}
    return TrajectorySummary(
        id=columns.pop("key"),
        outcome=judgement["outcome"] if judgement else "unknown",
        judge=judgement["judge"] if judgement else "log",
        **columns,
    )


def _row(trajectory: Trajectory) -> Row:
    body = trajectory.to_json()
    if "\ufffd" in body:
        trajectory = Trajectory.model_validate_json(body)
    failed = {position for position, result in trajectory.results().items() if result.error}
    tools = dict.fromkeys(
        (event.role, event.tool)
        for position, event in enumerate(trajectory.events)
        if event.kind == "call" and position not in failed
    )
    words = [
        f"{e.tool} {e.text[:SEARCHED_CHARACTERS]} {str(e.arguments or '')[:SEARCHED_CHARACTERS]}"
        for e in trajectory.events
        if e.kind not in ("system", "memory")
    ]
    return {
        "key": trajectory.id,
        "task": trajectory.task,
        "source": trajectory.source,
        "task_id": trajectory.task_id,
        "trial": trajectory.trial,
        "roles": trajectory.roles,
        "tools": [{"role": role, "tool": tool} for role, tool in tools],
        "tool_calls": trajectory.tool_calls,
        "errors": len(failed),
        "scripted": trajectory.scripted,
        "added": now(),
        "words": "\n".join([trajectory.id, trajectory.task, *words]).casefold(),
        "body": body,
    }
