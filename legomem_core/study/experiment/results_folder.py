"""A study's results on disk."""

import gzip
import os
import threading
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from legomem_core.bank.upkeep.study_records import MANIFEST, MEMORY, RECORDS
from legomem_core.ingest.files.decoding import expand
from legomem_core.models.cache import ReplyCache
from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.runs.run import Run
from legomem_core.records.validation import first_problem
from legomem_core.study.experiment.frozen_memory import Frozen
from legomem_core.study.experiment.study_manifest import Line, Manifest

RUNS, TRAINING = "runs.jsonl", "training.jsonl"
Kept = TypeVar("Kept", bound=Record)


class Folder:
    """Whatever holds a prompt or a unit's text is under `records/`, which a purge removes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._records = path / RECORDS
        self._guard = threading.Lock()

    @property
    def begun(self) -> bool:
        return is_file(self.path / MANIFEST)

    def manifest(self) -> Manifest:
        file = self.path / MANIFEST
        try:
            return Manifest.model_validate_json(file.read_bytes().removeprefix(BOM_UTF8))
        except OSError:
            raise NotFoundError(f"{self.path} holds no study: it has no {MANIFEST}.") from None
        except ValidationError as error:
            raise LegomemError(f"{file} is no study's manifest. {first_problem(error)}.") from None

    def lines(self, name: str = RUNS) -> list[Line]:
        """A last line that was cut off by a crash is no run."""
        file = self.path / name
        try:
            content = file.read_bytes().removeprefix(BOM_UTF8) if file.exists() else b""
        except OSError as error:
            raise LegomemError(f"{file} cannot be read: {error.strerror}.") from None
        lines = []
        for number, text in enumerate(content.splitlines(keepends=True), 1):
            try:
                lines += [Line.model_validate_json(text)] if text.strip() else []
            except ValidationError as error:
                if text.endswith(b"\n"):
                    raise LegomemError(f"{file}, line {number}: {first_problem(error)}.") from None
        return list({line.key: line for line in lines}.values())

    def run(self, line: Line) -> Run:
        return self._read(self._run_file(line.run), Run)

    def has_run(self, line: Line) -> bool:
        return self._run_file(line.run).exists()

    @property
    def has_memory(self) -> bool:
        return (self._records / MEMORY).exists()

    def memory(self) -> Frozen:
        return self._read(self._records / MEMORY, Frozen)

    def cache(self) -> ReplyCache:
        return ReplyCache(self._records / "replies.jsonl")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process at a time. Runs that ended in an error are dropped, to be tried again."""
        lock = FileLock(self._records / "lock")
        try:
            self._records.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise LegomemError(f"The study in {self.path} is running already.") from None
        except OSError as error:
            raise LegomemError(f"{self.path} cannot be written: {error.strerror}.") from None
        try:
            for name in (RUNS, TRAINING):
                self._drop_errors(name)
            yield
        finally:
            lock.release()

    def save_manifest(self, manifest: Manifest) -> None:
        _replace(self.path / MANIFEST, manifest.model_dump_json(indent=1).encode() + b"\n")

    def save_memory(self, memory: Frozen) -> None:
        _replace(self._records / MEMORY, _packed(memory))

    def add(self, run: Run, team: str, name: str = RUNS) -> Line:
        if run.outcome == "unchecked":
            raise LegomemError(f"{run.task_id} has no checker, so it cannot be studied.")
        line = Line.of(run, team)
        _replace(self._run_file(run.id), _packed(run))
        with self._guard, (self.path / name).open("ab") as stream:
            stream.write(_text([line]))
        return line

    def _drop_errors(self, name: str) -> None:
        if (self.path / name).exists():
            lines = self.lines(name)
            _replace(self.path / name, _text([ln for ln in lines if ln.outcome != "error"]))
            for line in lines:
                if line.outcome == "error":
                    self._run_file(line.run).unlink(missing_ok=True)

    def _run_file(self, run_id: str) -> Path:
        return self._records / f"{Path(run_id).name}.json.gz"

    def _read(self, file: Path, kind: type[Kept]) -> Kept:
        try:
            return kind.model_validate_json(expand(file.read_bytes()))
        except LegomemError as error:
            raise NotFoundError(
                f"The study {self.path.name} has a damaged record, {file.name}. {error}"
            ) from None
        except (OSError, ValidationError):
            raise NotFoundError(
                f"The study {self.path.name} lacks its record {file.name}: it was purged, "
                "damaged or not handed on."
            ) from None


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name that is too long, or a folder that may not be entered
        return False


def _text(lines: Sequence[Line]) -> bytes:
    return "".join(f"{line.to_json()}\n" for line in lines).encode()


def _packed(record: Record) -> bytes:
    return gzip.compress(record.to_json().encode(), mtime=0)


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f"{file.name}.part")
    with draft.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)
