"""One LanceDB table with a unique `key`, opened on first use.

Compaction removes a table's old versions, so Lance's versions are not the bank's history. A reader
that loses its version begins again.
"""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import or_
from pathlib import PurePosixPath
from typing import Any, TypeVar

import pyarrow as pa

from legomem_core.records.errors import LegomemError
from legomem_core.records.read_only import refuse_if_read_only
from legomem_core.records.strings import one_line
from legomem_core.store.lock import WAIT_SECONDS, UnwritableError
from legomem_core.store.manifest import amend_manifest, read_manifest
from legomem_core.store.place import Listing, Place

os.environ.setdefault("LANCEDB_LOG", "error")  # it is read when lancedb is first imported

Row = Mapping[str, Any]
Result = TypeVar("Result")
Filter = Any  # an expression of lancedb.expr; never a string with a user's text in it

KEY = pa.field(
    "key", pa.string(), nullable=False, metadata={"lance-schema:unenforced-primary-key": "true"}
)
TIME = pa.timestamp("us", tz="UTC")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NAMES = pa.list_(pa.string())

_WRITES_PER_COMPACTION = 32
_KEEP_REMOTE_VERSIONS = timedelta(minutes=10)  # a read over a network is too slow to begin again
_ROWS_READ_IN_A_SECOND = 2000  # far fewer than any disk gives
_SMALL = 20_000  # rows; such a table is read between two compactions
_READS = 8
_VALUES_PER_FILTER, _TEXTS_PER_FILTER = 10_000, 32


class DamagedTableError(LegomemError):
    """A table's files are missing or cannot be read."""

    def __init__(self, folder: str, cause: str, expendable: bool = False) -> None:
        self.folder, self.cause, self.expendable = folder, cause, expendable
        self.table = PurePosixPath(folder).stem
        super().__init__(
            f"The bank's {self.folder} cannot be read: {cause}. `legomem doctor` says what to do."
        )


def column(name: str) -> Filter:
    from lancedb.expr import col

    return col(name)


def values_of(values: pa.ChunkedArray) -> list[Any]:
    """As `to_pylist`, which takes several times as long over times, and loads pandas for them."""
    if values.type != TIME:
        return list(values.to_pylist())
    micros = [each for chunk in values.chunks for each in chunk.view(pa.int64()).to_pylist()]
    times = {each: EPOCH + timedelta(microseconds=each) for each in set(micros)}
    return [times[each] for each in micros]


def rows_of(table: pa.Table) -> list[Row]:
    names, rows = table.column_names, zip(*map(values_of, table.columns), strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows]


def release_memory() -> None:
    """After a large read, whose room Arrow would keep for the next."""
    pa.default_memory_pool().release_unused()


@contextmanager
def writing(place: Place, *, derived: bool, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Holds the bank's lock. What is `derived` may be written by a read-only process too."""
    if not derived:
        refuse_if_read_only()
    try:
        with place.lock(wait):
            yield
    except (OSError, RuntimeError) as error:
        raise UnwritableError(_cause_of(error)) from error


class Table:
    """Importing lancedb takes seconds, so nothing here does it before rows are needed."""

    _DATABASE = "tables"
    _ROWS_PER_FRAGMENT = 2048
    """Full fragments are left alone, so compaction does not grow with a bank."""

    def __init__(
        self, place: Place, name: str, fields: Sequence[Any], *, expendable: bool = False
    ) -> None:
        """An `expendable` table can be computed again, so it may be deleted."""
        self.schema = pa.schema([KEY, *fields])
        self.lock = place.lock
        self._name, self._folder = name, f"{self._DATABASE}/{name}.lance"
        self._place = place
        self._expendable = expendable
        self._opened: tuple[Any, int] | None = None
        self._newest = ("", "")
        self.breaks = 0
        """How often the version last seen was gone: compacted away, or the folder replaced."""

    @property
    def is_open(self) -> bool:
        return self._opened is not None

    def stamp(self) -> str:
        """Changes with every commit by any process, and is empty before the first.

        Lance writes one manifest for each version. Listing them is far quicker than asking it.
        """
        (name, mark), versions = self._newest, self._versions()
        if not versions and self._was_written() and not (versions := self._versions()):
            raise DamagedTableError(self._folder, "it is missing, or its list of versions is")
        if name and (name not in versions or versions[name]() != mark):
            self.breaks += 1
        name = min(versions, default="")  # Lance counts down
        self._newest = name, mark = name, versions[name]() if name else ""
        return f"{name} {mark} {len(versions)}" if name else ""

    def no_rows(self) -> pa.Table:
        """`Schema.empty_table` would load pandas."""
        return pa.Table.from_batches([], self.schema)

    def count(self) -> int:
        return int(self._read(lambda table: table.count_rows())) if self.stamp() else 0

    def scan(self, columns: Sequence[str] | None = None, where: Filter = None) -> pa.Table:
        columns = list(columns or self.schema.names)
        if not self.stamp():
            return self.no_rows().select(columns)

        def read(table: Any) -> pa.Table:
            query = table.search().select(columns).limit(None)
            return (query if where is None else query.where(where)).to_arrow()

        return self._read(read)

    def scan_with_row_ids(self, columns: Sequence[str]) -> pa.Table:
        """A row keeps its `_rowid` until it is compacted."""
        return self._read(
            lambda t: t.search().select(columns).with_row_id(True).limit(None).to_arrow()
        )

    def take(self, row_ids: Sequence[int]) -> pa.Table:
        return self._read(lambda table: table.take_row_ids(row_ids).to_arrow())

    def rows(self, columns: Sequence[str] | None = None, where: Filter = None) -> list[Row]:
        return rows_of(self.scan(columns, where))

    def having(
        self, name: str, values: Iterable[str], columns: Sequence[str] | None = None
    ) -> list[Row]:
        """The rows whose column `name` holds one of `values`."""
        if not self.stamp():
            return []
        return [row for where in _one_of(name, values) for row in self.rows(columns, where)]

    def scans_having(
        self, name: str, values: Iterable[str], columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        for where in _one_of(name, values) if self.stamp() else ():
            yield self.scan(columns, where)

    def keys_holding(self, name: str, texts: Iterable[str]) -> Iterator[str]:
        """Of the rows whose column `name` contains one of `texts`."""
        tests = [column(name).contains(text) for text in texts] if self.stamp() else []
        for start in range(0, len(tests), _TEXTS_PER_FILTER):
            where = reduce(or_, tests[start : start + _TEXTS_PER_FILTER])
            yield from self.scan(["key"], where)["key"].to_pylist()

    def insert(self, rows: Sequence[Row] | pa.Table, *, derived: bool = False) -> int:
        """Add, in one commit, the rows whose key is new. Returns how many those were.

        `derived` rows can be computed again, so a read-only process may keep them too.
        """
        return self._merge(rows, overwrite=False, derived=derived)

    def put(self, rows: Sequence[Row], *, derived: bool = False) -> None:
        self._merge(rows, overwrite=True, derived=derived)

    def compact(self) -> None:
        with self._writing(derived=True):
            if self.stamp():
                self._optimize(self._grace())

    def delete(self, name: str, values: Iterable[str], *, derived: bool = False) -> None:
        """Lance logs the filter, so `values` must be ids and never a user's text."""
        with self._writing(derived):
            if self.stamp():
                for where in _one_of(name, values):
                    self._lance().delete(where.to_sql())

    def shred(self) -> None:
        """Remove the bytes of deleted rows and of all old versions."""
        with self._writing():
            if self.stamp():
                self._optimize(timedelta(0), thoroughly=True)

    def _optimize(self, keep: timedelta, *, thoroughly: bool = False) -> None:
        options = {"materialize_deletions_threshold": 0.0} if thoroughly else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "optimize", UserWarning)  # the lock bars writers
            self._lance().optimize(
                cleanup_older_than=keep,
                delete_unverified=thoroughly,
                compaction_options={**options, "target_rows_per_fragment": self._ROWS_PER_FRAGMENT},
            )

    def _grace(self) -> timedelta:
        """How long old versions stay for those who are reading them. Each holds a copy of the
        newest rows, which in a small table would soon be many times its size."""
        if self._place.mirror_folder is None:
            return _KEEP_REMOTE_VERSIONS
        rows = self.count()
        return timedelta(seconds=0 if rows < _SMALL else rows / _ROWS_READ_IN_A_SECOND)

    def _read(self, read: Callable[[Any], Result]) -> Result:
        """A compaction or a purge may remove the files of the version that is being read."""
        for _ in range(_READS):
            if not (before := self.stamp()):
                raise DamagedTableError(self._folder, "it has been removed", self._expendable)
            try:
                return read(self._lance())
            except (OSError, RuntimeError, ValueError) as error:
                cause = _cause_of(error)
                if self.stamp() == before:
                    break
        raise DamagedTableError(self._folder, cause, self._expendable)

    def _versions(self) -> Listing:
        files = self._place.listing(f"{self._folder}/_versions")
        return {name: mark for name, mark in files.items() if name.endswith(".manifest")}

    def _was_written(self) -> bool:
        """Earlier releases kept no list of the tables, so its rows' files count too."""
        return not self._expendable and (
            self._name in read_manifest(self._place).tables
            or bool(self._place.listing(f"{self._folder}/data"))
        )

    def _merge(self, rows: Sequence[Row] | pa.Table, *, overwrite: bool, derived: bool) -> int:
        if len(rows) == 0:
            return 0
        if not isinstance(rows, pa.Table):  # Lance does not look for repeats within a batch
            rows = pa.Table.from_pylist(list({r["key"]: r for r in rows}.values()), self.schema)
        with self._writing(derived):
            self.stamp()  # notices a table that is damaged or was replaced
            table = self._lance()
            if not self._expendable and self._name not in (
                known := read_manifest(self._place).tables
            ):
                amend_manifest(self._place, tables=sorted([*known, self._name]))
            # Before the write, so that a failed compaction is never reported as a failed write.
            if table.version % _WRITES_PER_COMPACTION == 0:
                self.compact()
            merge = table.merge_insert("key").when_not_matched_insert_all()
            if overwrite:
                merge = merge.when_matched_update_all()
            return int(merge.execute(rows).num_inserted_rows)

    def _writing(self, derived: bool = False) -> AbstractContextManager[None]:
        return writing(self._place, derived=derived)

    def _lance(self) -> Any:
        opened, breaks = self._opened, self.breaks
        if opened is None or opened[1] != breaks:  # Lance keeps what it has read of a version
            import lancedb

            root = f"{self._place.address}/{self._DATABASE}"
            database = lancedb.connect(root, read_consistency_interval=timedelta(0))
            if self.stamp():
                table = database.open_table(self._name)
            else:
                with self.lock():
                    mode = "create" if self.stamp() else "overwrite"  # a crash may leave a shell
                    table = database.create_table(
                        self._name, schema=self.schema, mode=mode, exist_ok=mode == "create"
                    )
            opened = self._opened = table, breaks
        return opened[0]


def _cause_of(error: Exception) -> str:
    """Lance's own words, less the place in its source code."""
    if code := re.search(r"os error (\d+)", str(error)):
        return os.strerror(int(code[1]))
    said = re.sub(r",? (?:location: )?\S+\.rs:\d+:\d+", "", str(error))
    return "a file is cut short" if "fill whole buffer" in said else one_line(said, 200)


def _one_of(name: str, values: Iterable[str]) -> Iterator[Filter]:
    unique = list(dict.fromkeys(values))
    for start in range(0, len(unique), _VALUES_PER_FILTER):
        yield column(name).isin(unique[start : start + _VALUES_PER_FILTER])
