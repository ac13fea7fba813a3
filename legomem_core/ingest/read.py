"""Reading the runs in files."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from legomem_core.ingest.arrival import Arrival, Read
from legomem_core.ingest.detecting import Findings, LogFile
from legomem_core.ingest.files.sources import Source, log_files, source_at
from legomem_core.ingest.files.unpacking import Text, texts_in
from legomem_core.ingest.gathering import Gathering
from legomem_core.ingest.import_problem import Problem
from legomem_core.ingest.spool import Spool
from legomem_core.records.errors import LegomemError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.strings import counted, storable
from legomem_core.records.trajectory import JudgedTrajectory


def read_sources(
    sources: Iterable[Source | Problem],
    progress: Progress = unwatched,
    taken: Callable[[Text], bool] = lambda text: False,
) -> Read:
    """Every run and every problem. Progress is in bytes. `taken` may keep a text for itself."""
    listed = list(dict.fromkeys(sources))  # a file that is named twice is read once
    done, total = 0, sum(source.size for source in listed if isinstance(source, Source))

    def tell(position: int) -> None:
        progress(min(done + position, total), total)

    with closing(Spool()) as spool:
        findings = Findings(gathering := Gathering(spool))
        for source in listed:
            for text in texts_in(source, tell) if isinstance(source, Source) else [source]:
                if isinstance(text, Problem):
                    yield text
                elif not taken(text):
                    yield from LogFile(text, findings).read()
            done += source.size if isinstance(source, Source) else 0
        for found in map(source_at, gathering.files_to_fetch()):
            for text in texts_in(found, tell) if isinstance(found, Source) else [found]:
                yield from (
                    LogFile(text, findings).read_part() if isinstance(text, Text) else [text]
                )
        for item in findings.runs(gathering.runs()):
            tell(0)
            yield item
        yield from findings.idle_files()


def read_log(name: str, data: bytes) -> Read:
    return read_sources([Source.of(name, data)])


def read_file(path: Path) -> Read:
    return read_sources(log_files([path]))


def read_run(value: object, source: str) -> JudgedTrajectory:
    """One run that is already in memory, as JSON-like data in any shape that a log may have."""
    try:
        text = json.dumps(value, default=_as_json)
    except (TypeError, ValueError, RecursionError) as error:
        raise LegomemError(f"The run cannot be written as JSON ({error}).") from error
    return read_one_run(source, text.encode())


def read_one_run(source: str, log: bytes) -> JudgedTrajectory:
    items = list(read_log(source, log))
    runs = [item for item in items if isinstance(item, Arrival)]
    if refused := [item for item in items if isinstance(item, Problem) and item.refused]:
        raise LegomemError(refused[0].message)
    if len(runs) != 1:
        raise LegomemError(f"It holds {counted(len(runs), 'run')}, where one is expected.")
    trajectory = runs[0].trajectory.model_copy(update={"source": storable(source)})
    return JudgedTrajectory(trajectory=trajectory, judgement=runs[0].judgement)


def _as_json(value: Any) -> Any:
    """An SDK's own message, or a value such as a date in a tool's result."""
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)
