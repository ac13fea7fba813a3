"""Units, subtasks and trajectories as rows: for a spreadsheet, Parquet or pandas."""

import io
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import pyarrow as pa

from legomem_core.bank.exchange.paper import kept_plan
from legomem_core.bank.exchange.spreadsheet import csv_bytes
from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Revision
from legomem_core.records.stored.trajectory_summary import TrajectorySummary
from legomem_core.records.strings import shorten
from legomem_core.records.unit import ADVICE, Subtask
from legomem_core.store.lance_table import NAMES, TIME
from legomem_core.store.store import Store

Row = dict[str, Any]

_CELL = 32_000  # Excel holds 32,767 characters, and spills the rest into the next row
_TEXT = pa.string()
_SUBTASK = {
    "id": _TEXT,
    "agent": _TEXT,
    "description": _TEXT,
    "steps": NAMES,
    "observations": _TEXT,
}
_UNIT = {
    **dict.fromkeys(("id", "task", "status", "resolution"), _TEXT),
    **dict.fromkeys(("plan", "subtasks", "roles"), NAMES),
    **dict.fromkeys(("answer", "reflections", "notes", "scope", "type", "made_by"), _TEXT),
    **dict.fromkeys(("tags", "sources"), NAMES),
    "revision": pa.int64(),
    "changed_by": _TEXT,
    "changed_at": TIME,
}


def units_csv(heads: Sequence[Revision]) -> bytes:
    def cell(value: object) -> str:
        return shorten("\n".join(value) if isinstance(value, list) else str(value), _CELL)

    rows = []
    for row in map(_unit_row, heads):
        row["subtasks"] = list(map(_subtask_text, row["subtasks"]))
        rows.append([cell(row[name]) for name in _UNIT])
    return csv_bytes(list(_UNIT), rows)


def units_parquet(heads: Sequence[Revision], embeddings: Embeddings) -> bytes:
    """Vectors are of the texts as they stand, so the same model can search them anywhere."""
    import pyarrow.parquet

    rows = list(map(_unit_row, heads))
    subtasks = [subtask for row in rows for subtask in row["subtasks"]]
    vectors = embeddings.stored([r["task"] for r in rows] + [s["description"] for s in subtasks])
    for row, vector in zip(rows + subtasks, vectors, strict=True):
        row["vector"] = vector
    numbers = {"vector": pa.list_(pa.float32(), vectors.shape[1] or -1)}
    columns = {**_UNIT, "subtasks": pa.list_(pa.struct(_SUBTASK | numbers)), **numbers}
    schema = pa.schema(columns, metadata={"embedder": embeddings.embedder.name})
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows, schema), file)
    return file.getvalue()


def dataframe(store: Store, rows: str) -> Any:
    import pandas

    if rows == "trajectories":
        summaries = map(asdict, store.trajectories.summaries().values())
        return pandas.DataFrame(summaries, columns=[f.name for f in fields(TrajectorySummary)])
    if rows not in ("units", "subtasks"):
        raise LegomemError(f"The rows are units, subtasks or trajectories; not {rows!r}.")
    units = [
        _unit_row(head) for _, head in sorted(store.heads().items()) if head.kind not in ADVICE
    ]
    if rows == "units":
        return pandas.DataFrame(units, columns=list(_UNIT))
    subtasks = [s | {"unit": u["id"], "status": u["status"]} for u in units for s in u["subtasks"]]
    return pandas.DataFrame(subtasks, columns=[*_SUBTASK, "unit", "status"])


def _unit_row(head: Revision) -> Row:
    unit = head.unit
    return {
        **unit.model_dump(include=set(_UNIT) - {"subtasks"}),
        "plan": kept_plan(unit),
        "subtasks": list(map(_subtask_row, unit.kept_subtasks)),
        "roles": head.roles,
        "revision": head.n,
        "changed_by": head.author,
        "changed_at": head.at,
    }


def _subtask_row(subtask: Subtask) -> Row:
    steps = [step.action for step in subtask.steps]
    return subtask.model_dump(include=set(_SUBTASK) - {"steps"}) | {"steps": steps}


def _subtask_text(row: Row) -> str:
    return "\n  ".join([f"{row['agent']}: {row['description']}", *row["steps"]])
