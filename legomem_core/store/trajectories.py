"""Trajectories, which never change, and the judgements of their outcomes."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import pyarrow as pa

from legomem_core.records.base import new_id, now
from legomem_core.records.errors import NotFoundError
from legomem_core.records.runs.episodes import as_run, episode_id, whole_id
from legomem_core.records.stored.trajectory_summary import Summaries
from legomem_core.records.strings import storable
from legomem_core.records.trajectory import JudgedTrajectory, Judgement, Outcome, Trajectory
from legomem_core.store.lance_table import NAMES, TIME, Row, Table, column
from legomem_core.store.mirror import Mirror
from legomem_core.store.place import Place
from legomem_core.store.sessions import Sessions, lineage, purge_mark, summary_columns
from legomem_core.store.summarising import standing_of, summarise, tools_of_roles

if TYPE_CHECKING:
    from legomem_core.store.heads.run_census import RunCensus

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
_VERDICT = ["trajectory", "outcome", "judge", "reason", "at"]


class Trajectories:
    def __init__(self, place: Place) -> None:
        texts = [pa.field("words", pa.large_string()), pa.field("body", pa.large_string())]
        self._table = Table(place, "trajectories", [*_SUMMARY_FIELDS, *texts])
        self._judgements = Table(place, "judgements", _JUDGEMENT_FIELDS)
        self._sessions = Sessions(place)
        self._mirror = Mirror(place, "tools", self._table)
        self._summaries: tuple[object, Summaries] = (None, Summaries())
        self._casts: tuple[str, list[tuple[str, list[str]]]] = ("", [])
        self._census: tuple[object, RunCensus] | None = None
        self._tools: tuple[str, Mapping[str, frozenset[str]]] = ("", {})

    def add(self, arrivals: Sequence[JudgedTrajectory]) -> int:
        """Store those that are new, and any new judgement. Returns how many were new."""
        with self._table.lock():
            # Judgements first: one without its trajectory shows nowhere, should we be killed here.
            self.judge_anew([arrival.judgement for arrival in arrivals])
            self._note_sessions(arrival.trajectory for arrival in arrivals)
            return self._table.insert([_row(a.trajectory) for a in arrivals])

    def adopt(self, trajectories: Sequence[tuple[Trajectory, datetime]]) -> int:
        """Store those that are new, each with the time when it entered another bank."""
        if not trajectories:
            return 0
        with self._table.lock():
            self._note_sessions(trajectory for trajectory, _ in trajectories)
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

    def stamps(self) -> tuple[str, str, str]:
        """Others after any change to a run or its outcome."""
        return self._table.stamp(), self._judgements.stamp(), self._sessions.table.stamp()

    def summaries(self) -> Summaries:
        """The same object until something changes."""
        if (stamp := self.stamps()) != self._summaries[0]:
            rows = self._table.scan(["key", *(field.name for field in _SUMMARY_FIELDS)])
            judgements = self._judgements.scan(_VERDICT)
            self._summaries = stamp, summarise(rows, self._sessions.table.rows(), judgements)
        return self._summaries[1]

    def census(self) -> "RunCensus":
        """For counts, which must not make a summary of every run."""
        from legomem_core.store.heads.run_census import RunCensus

        stamps, kept = self.stamps(), self._census
        if kept is None or kept[0] != stamps:
            if self._sessions.table.stamp():
                census = RunCensus.of_summaries(self.summaries())
            else:
                stored = self._table.scan(["key", "added", "tool_calls"])
                census = RunCensus.of_columns(stored, self._judgements.scan(_VERDICT))
            kept = self._census = stamps, census
        return kept[1]

    def tools_by_role(self) -> Mapping[str, frozenset[str]]:
        """In the order in which the roles first appear. A retrieval needs it to hand out advice."""
        if (stamp := self._table.stamp()) != self._tools[0]:
            if (rows := self._mirror.read(stamp)) is None:
                rows = tools_of_roles(self._table.scan(["added", "roles", "tools"]))
                self._mirror.write(rows, stamp)
            self._tools = stamp, {row["role"]: frozenset(row["tools"]) for row in rows.to_pylist()}
        return self._tools[1]

    def casts(self) -> list[tuple[str, list[str]]]:
        """The source and the roles of each trajectory, without the repeats."""
        import pyarrow.compute as pc

        if (stamp := self._table.stamp()) != self._casts[0]:
            rows = self._table.scan(["source", "roles"])
            casts = pc.binary_join_element_wise(
                rows["source"], pc.binary_join(rows["roles"], "\0"), "\0"
            )
            first = rows.take(pc.index_in(pc.unique(casts), casts))
            self._casts = stamp, [(row["source"], row["roles"]) for row in first.to_pylist()]
        return self._casts[1]

    def kinship(self) -> Summaries:
        """To ask for a run's `family`. A bank that has no sessions does not read its summaries."""
        return self.summaries() if self._sessions.table.stamp() else Summaries()

    def superseded(self) -> set[str]:
        """The earlier forms of logs that grew, without reading all the summaries."""
        return self._sessions.superseded()

    def get(self, trajectory_id: str) -> Trajectory:
        for trajectory in self.get_many([storable(trajectory_id)]):
            return trajectory
        raise NotFoundError(f"This bank has no trajectory {storable(trajectory_id)}.")

    def get_many(self, ids: Iterable[str]) -> list[Trajectory]:
        """In the order asked for, without those that are not there."""
        wanted = list(dict.fromkeys(ids))
        rows = self._table.having("key", [*wanted, *map(whole_id, wanted)], ["body"])
        stored = [Trajectory.model_validate_json(row["body"]) for row in rows]
        found, asked = {run.id: run for run in stored}, set(wanted)
        for run in stored:
            for episode in (e for e in run.episodes if episode_id(run.id, e.number) in asked):
                found[episode_id(run.id, episode.number)] = as_run(run, episode)
        return [found[i] for i in wanted if i in found]

    def judgements(self, trajectory_id: str) -> list[Judgement]:
        """Oldest first."""
        return self.judgements_of([trajectory_id])[trajectory_id]

    def outcome(self, trajectory_id: str) -> Outcome:
        """As in its summary, without reading all the others."""
        if self._sessions.table.stamp() and trajectory_id in (summaries := self.summaries()):
            return summaries[trajectory_id].outcome
        rows = self._judgements.having("trajectory", [trajectory_id])
        outcome: Outcome = standing_of(rows)["outcome"] if rows else "unknown"
        return outcome

    def judgements_of(self, ids: Iterable[str]) -> dict[str, list[Judgement]]:
        found: dict[str, list[Judgement]] = {trajectory_id: [] for trajectory_id in ids}
        for row in sorted(self._judgements.having("trajectory", found), key=lambda row: row["at"]):
            found[row["trajectory"]].append(Judgement.model_validate(row))
        return found

    def judgements_within(self, ids: Sequence[str]) -> dict[str, list[Judgement]]:
        """Of each trajectory, and then of its episodes."""
        found, episodes = self.judgements_of(ids), self._sessions.episodes_of(ids)
        for episode, said in self.judgements_of(episodes).items():
            found[whole_id(episode)] += said
        return found

    def judged_by_curators(self) -> list[Judgement]:
        return list(map(Judgement.model_validate, self._judgements.having("judge", ["curator"])))

    def containing(self, text: str) -> set[str]:
        """Ids of the trajectories that hold `text` outside their system prompt, in any case."""
        where = column("words").contains(storable(text).casefold())
        return set(self._table.scan(["key"], where)["key"].to_pylist())

    def purge_marks(self, ids: Iterable[str]) -> list[str]:
        """Further names under which to bury those of them that are sessions."""
        sessions = [row["key"] for row in self._sessions.table.having("key", ids, ["key"])]
        return list(filter(None, map(purge_mark, self.get_many(sessions))))

    def replace(self, trajectories: Sequence[Trajectory]) -> None:
        """By a new reading of the same logs. Each keeps its id, its outcome and its place."""
        with self._table.lock():
            self._sessions.renew(trajectories, reread=True)
            self._put(trajectories)
            self._sessions.note(list(filter(lineage, trajectories)), self.get_many, ())

    def holding(self, texts: Iterable[str]) -> set[str]:
        """Ids of the trajectories whose stored JSON holds one of `texts`."""
        return set(self._table.keys_holding("body", texts))

    def destroy(self, ids: Iterable[str], *, rewritten: Sequence[Trajectory] = ()) -> None:
        """Remove `ids`, and replace the trajectories from which purged text has been cut."""
        doomed = list(ids)
        with self._table.lock():
            self._mirror.remove_all()
            self._sessions.renew(rewritten, reread=False)
            self._put(rewritten)
            self._table.delete("key", doomed)
            self._judgements.delete("trajectory", doomed + self._sessions.episodes_of(doomed))
            self._sessions.table.delete("key", doomed)
            for table in (self._table, self._judgements, self._sessions.table):
                table.shred()

    def _put(self, trajectories: Sequence[Trajectory]) -> None:
        held = self._table.having("key", (run.id for run in trajectories), ["key", "added"])
        times = {row["key"]: row for row in held}
        self._table.put([{**_row(run), **times.get(run.id, {})} for run in trajectories])

    def _note_sessions(self, trajectories: Iterable[Trajectory]) -> None:
        if not (due := {run.id: run for run in trajectories if run.episodes or lineage(run)}):
            return
        for row in self._table.having("key", due, ["key"]):
            del due[row["key"]]
        files = (run.source for run in due.values() if run.session)
        namesakes = [row["key"] for row in self._table.having("source", files, ["key"])]
        self._sessions.note(list(due.values()), self.get_many, namesakes)


def _voice(judgement: Judgement) -> tuple[str, str]:
    """All files of outcomes speak as one. A log, and an agent's later report, do not."""
    return judgement.judge, judgement.author if judgement.judge == "log" else ""


def _row(trajectory: Trajectory) -> Row:
    body = trajectory.to_json()
    if "\ufffd" in body:
        trajectory = Trajectory.model_validate_json(body)
    words = [
        f"{e.tool} {e.text[:SEARCHED_CHARACTERS]} {str(e.arguments or '')[:SEARCHED_CHARACTERS]}"
        for e in trajectory.events
        if e.kind not in ("system", "memory")
    ]
    return {
        **summary_columns(trajectory),
        "source": trajectory.source,
        "task_id": trajectory.task_id,
        "trial": trajectory.trial,
        "scripted": trajectory.scripted,
        "added": now(),
        "words": "\n".join([trajectory.id, trajectory.task, *words]).casefold(),
        "body": body,
    }
