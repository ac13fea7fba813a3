"""Finding the files to import."""

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from legomem_core.ingest.import_problem import Problem
from legomem_core.records.strings import storable

NO_LOGS = "holds no JSON or JSON Lines file."

_LOG_SUFFIXES = {".json", ".jsonl", ".ndjson", ".eval"}


@dataclass(frozen=True)
class Source:
    """A file on disk, or one that was uploaded."""

    name: str
    size: int
    content: Path | bytes

    @classmethod
    def of(cls, name: str, data: bytes) -> "Source":
        return cls(storable(name), len(data), data)

    def open(self) -> io.BufferedReader:
        if isinstance(self.content, Path):
            return self.content.open("rb")
        return io.BufferedReader(io.BytesIO(self.content))


def log_files(paths: Iterable[str | Path]) -> Iterator[Source | Problem]:
    """Each named file, and the logs in each named folder and below it."""
    for path in map(Path, paths):
        if not os.path.isdir(path):  # noqa: PTH112  Path.is_dir raises on a name that is too long
            yield source_at(path)
        elif found := list(_logs_under(path)):
            yield from found
        else:
            yield Problem(storable(str(path)), "", f"This folder {NO_LOGS}")


def source_at(path: Path) -> Source | Problem:
    try:
        return Source(storable(str(path)), path.stat().st_size, path)
    except OSError as error:
        return unreadable(path, error)


def base_name(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2]


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def named_as_log(path: PurePath) -> bool:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    packed = suffixes[-1:] == [".zip"] or (suffixes[-1:] == [".gz"] and ".tar" not in suffixes)
    return packed or bool(_LOG_SUFFIXES.intersection(suffixes))


def starts_as_log(start: bytes) -> bool:
    bare = start[:256].translate(None, b"\x00\xef\xbb\xbf\xff\xfe \t\r\n")
    return bare.startswith((b'{"', b'[{"', b'[[{"'))


def unreadable(name: object, error: OSError) -> Problem:
    return Problem(storable(str(name)), "", f"It cannot be read: {error.strerror or error}.")


def _logs_under(folder: Path) -> Iterator[Source | Problem]:
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        if "tool-results" in folders and os.path.isfile(f"{parent}.jsonl"):  # noqa: PTH113
            folders.remove("tool-results")  # long outputs that Claude Code keeps beside a session
        paths = (Path(parent, name) for name in sorted(files) if not is_hidden(name))
        yield from (source_at(path) for path in paths if _may_be_log(path))
    for error in errors:
        yield unreadable(error.filename, error)


def _may_be_log(path: Path) -> bool:
    if named_as_log(path):
        return not path.is_fifo()
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return starts_as_log(file.read(256))
    except OSError:
        return False
