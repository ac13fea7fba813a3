"""A copy of what retrieval reads from a table, so that a new process need not load LanceDB.

A mirror counts only while it bears the table's current stamp, and can be deleted at any time.
"""

from contextlib import suppress

import pyarrow as pa

from legomem_core.store.lance_table import Table
from legomem_core.store.lock import BankBusyError, UnwritableError
from legomem_core.store.place import MIRROR, Place


class Mirror:
    def __init__(self, place: Place, name: str, table: Table) -> None:
        self._path = place.mirror_folder and place.mirror_folder / f"{name}.arrow"
        self._place, self._table = place, table

    def read(self, stamp: str) -> pa.Table | None:
        if not self._path:
            return None
        with suppress(OSError, pa.ArrowException), pa.OSFile(str(self._path)) as file:
            reader = pa.ipc.open_file(file)
            if (reader.schema.metadata or {}).get(b"stamp") == stamp.encode():
                return reader.read_all()
        return None

    def write(self, rows: pa.Table, stamp: str) -> None:
        """Skipped when the bank is busy or read-only, or has moved on: it may have been purged."""
        if not self._path:
            return
        draft = self._path.with_suffix(".new")
        with suppress(OSError, BankBusyError, UnwritableError), self._table.lock(wait=0):
            if self._table.stamp() != stamp:
                return
            self._path.parent.mkdir(exist_ok=True)
            rows = rows.replace_schema_metadata({"stamp": stamp})
            with pa.ipc.new_file(str(draft), rows.schema) as writer:
                writer.write_table(rows)
            draft.replace(self._path)

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)

    def remove_all(self) -> None:
        """For a purge: drafts too, and the mirrors that only another release keeps."""
        self._place.remove(MIRROR)
