"""What lists need to know of long sessions: their episodes, and which log grew into which.

A row follows from the stored trajectories, and only sessions have one.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa

from legomem_core.records.runs.episodes import as_run, runs_in
from legomem_core.records.strings import compact_json, digest, storable
from legomem_core.records.trajectory import Trajectory
from legomem_core.store.lance_table import Row, Table, column
from legomem_core.store.place import Place

_CONVERSATION_IDS = ("session_id", "conversation_id", "thread_id")
_FIELDS = [
    *(pa.field(name, pa.string()) for name in ("lineage", "superseded_by", "reading")),
    pa.field("about", pa.large_string()),
]

Load = Callable[[Iterable[str]], list[Trajectory]]


class Sessions:
    def __init__(self, place: Place) -> None:
        self.table = Table(place, "sessions", _FIELDS)

    def note(self, new: Sequence[Trajectory], load: Load, namesakes: Iterable[str]) -> None:
        """Before they are stored, or after `renew`. `namesakes` came from files of the same names:
        an earlier release may have stored them without their session's id."""
        by_lineage = defaultdict(list)
        for run in new:
            by_lineage[lineage(run)].append(run)
        kin = {r["key"]: r for r in self.table.having("lineage", filter(None, by_lineage))}
        rows = {r.id: kin.get(r.id) or _row(r) for r in new if r.episodes or lineage(r)}
        unnamed = [run for run in load(set(namesakes) - kin.keys()) if not run.session]
        stored = defaultdict(list)
        for run in load(key for key, row in kin.items() if key not in rows):
            stored[kin[run.id]["lineage"]].append(run)
        for name, runs in by_lineage.items():
            files = {(run.source, run.format) for run in runs if run.session}
            forms = runs + stored[name] + [u for u in unnamed if (u.source, u.format) in files]
            for short, long in _grown(forms, by_work=bool(files)) if name else ():
                row = rows.get(short.id) or kin.get(short.id) or _row(short)
                rows[short.id] = {**row, "lineage": name, "superseded_by": long.id}
        self.table.put(list(rows.values()))

    def renew(self, runs: Sequence[Trajectory], *, reread: bool) -> None:
        """Of stored trajectories whose events have changed."""
        held = {row["key"]: row for row in self.table.having("key", (run.id for run in runs))}
        rows = []
        for run in (run for run in runs if reread or run.id in held):
            row = _row(run)
            later = held.get(run.id, row)["superseded_by"]
            rows.append({**row, "superseded_by": later, "reading": digest(run.to_json())})
        self.table.put(rows)

    def superseded(self) -> set[str]:
        if not self.table.stamp():
            return set()
        return {row["key"] for row in self.table.rows(["key"], column("superseded_by") != "")}

    def episodes_of(self, ids: Iterable[str]) -> list[str]:
        rows = self.table.having("key", ids, ["about"])
        return [episode["key"] for row in rows for episode in json.loads(row["about"])["episodes"]]


def lineage(run: Trajectory) -> str:
    """Equal for the forms of one log. Empty unless the log names its conversation."""
    named = run.session or next((run.ids[n] for n in _CONVERSATION_IDS if n in run.ids), "")
    return named and digest(compact_json([run.format, named, run.task_id, run.trial]))


def purge_mark(run: Trajectory) -> str:
    """Its tombstone keeps a purged session out when its log has grown, and so has another id."""
    return lineage(run) and f"s-{digest(lineage(run) + _opening(run))}"


def summary_columns(run: Trajectory) -> dict[str, Any]:
    failed = {position for position, result in run.results().items() if result.error}
    tools = dict.fromkeys(
        (event.role, event.tool)
        for position, event in enumerate(run.events)
        if event.kind == "call" and position not in failed
    )
    return {
        "key": run.id,
        "task": run.task,
        "roles": run.roles,
        "tools": [{"role": role, "tool": tool} for role, tool in tools],
        "tool_calls": run.tool_calls,
        "errors": len(failed),
    }


def _row(run: Trajectory) -> Row:
    parts = enumerate(runs_in(run))
    about = {
        "episodes": [summary_columns(as_run(run, episode)) for episode in run.episodes],
        "work": {part.id: digest(compact_json([n, _essence(part, True)])) for n, part in parts},
    }
    blank = dict.fromkeys(("superseded_by", "reading"), "")
    return {"key": run.id, "lineage": lineage(run), "about": storable(compact_json(about)), **blank}


def _essence(run: Trajectory, by_work: bool) -> list[Any]:
    """All that was said and done. `by_work`, the first request and the calls."""
    if not by_work:
        return [[e.tool, e.arguments, e.text] for e in run.events if e.kind != "system"]
    return [
        _opening(run),
        *(
            [event.tool, event.arguments]
            for event in run.events
            if event.tool and event.kind != "result"
        ),
    ]


def _opening(run: Trajectory) -> str:
    return next((e.text for e in run.events if e.text and e.kind not in ("system", "memory")), "")


def _grown(forms: list[Trajectory], by_work: bool) -> Iterable[tuple[Trajectory, Trajectory]]:
    """Each form with the longest that goes on from it, or from where its user went back to."""
    if len(forms) < 2:
        return
    openings: dict[str, list[tuple[Trajectory, list[Any]]]] = defaultdict(list)
    for run in sorted(forms, key=_size, reverse=True):
        essence = _essence(run, by_work)
        longer = openings[compact_json(essence[:1])]
        for long, its in longer:
            # Among a coding agent's calls, a sub-agent's may have been added since.
            rest = iter(its if by_work else its[: len(essence)])
            goes_on = all(part in rest for part in essence) or _undone(long) > _undone(run)
            if goes_on and _size(long) > _size(run):
                yield run, long
                break
        else:
            longer.append((run, essence))


def _size(run: Trajectory) -> tuple[int, int]:
    return run.tool_calls, len(run.events)


def _undone(run: Trajectory) -> int:
    return run.account.undone_calls if run.account else 0
