"""A copy of what retrieval reads from a table, so that a new process need not load LanceDB.

A mirror counts only while it bears the table's current stamp, and can be deleted at any time.
"""

from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from legomem_core.store.lock import BankBusyError
from legomem_core.store.table import Table


class Mirror:
    def __init__(self, folder: Path, name: str, table: Table) -> None:
        self._path = folder / "mirror" / f"{name}.arrow"
        self._draft = self._path.with_suffix(".new")
        self._table = table

    def read(self, stamp: str) -> pa.Table | None:
        with suppress(OSError, pa.ArrowException), pa.OSFile(str(self._path)) as file:
            reader = pa.ipc.open_file(file)
            if (reader.schema.metadata or {}).get(b"stamp") == stamp.encode():
                return reader.read_all()
        return None

    def write(self, rows: pa.Table, stamp: str) -> None:
        """Skipped when the bank is busy or read-only, or has moved on: it may have been purged."""
        with suppress(OSError, BankBusyError), self._table.lock(wait=0):
            if self._table.stamp() != stamp:
                return
            self._path.parent.mkdir(exist_ok=True)
            rows = rows.replace_schema_metadata({"stamp": stamp})
            with pa.ipc.new_file(str(self._draft), rows.schema) as writer:
                writer.write_table(rows)
            self._draft.replace(self._path)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
        self._draft.unlink(missing_ok=True)
