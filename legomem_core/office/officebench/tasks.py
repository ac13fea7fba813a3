"""OfficeBench's tasks, in our office."""

import re
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from dateutil import parser
from pydantic import BaseModel

from legomem_core.office.officebench.published_checks import PublishedCheck
from legomem_core.office.stage import Stage
from legomem_core.office.task import Task
from legomem_core.office.workspace import Files
from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.suite import Split

PREFIX = "officebench/"
_PLACE = re.compile(r"(\d+)-(\d+)/subtasks/(\d+)\.json")


class _Evaluation(BaseModel):
    function: str
    args: dict[str, Any]
    file: str | None = None


class _Published(BaseModel):
    username: str
    date: str
    weekday: str
    time: str
    task: str
    evaluation: list[_Evaluation]


def load_tasks(folder: Path) -> list[Task]:
    """By level, folder and number. `folder` is OfficeBench's checkout, or its `tasks`."""
    root = folder / "tasks" if (folder / "tasks").is_dir() else folder
    places = {
        file: tuple(map(int, place.groups()))
        for file in root.glob("*/subtasks/*.json")
        if (place := _PLACE.fullmatch(file.relative_to(root).as_posix()))
    }
    if not places:
        raise LegomemError(
            f"{folder} holds no OfficeBench task. Expected tasks/1-1/subtasks/0.json and so on, "
            "as in a clone of github.com/zlwang-cs/OfficeBench."
        )
    return [_task(file, places[file][0]) for file in sorted(places, key=places.__getitem__)]


def halves(tasks: list[Task]) -> dict[Split, list[Task]]:
    """The paper's split is not public. Ours takes the tasks by turns."""
    return {"train": tasks[0::2], "test": tasks[1::2]}


def _task(file: Path, level: int) -> Task:
    folder = file.parents[1]
    try:
        published = _Published.model_validate_json(file.read_text(encoding="utf-8-sig"))
        now = datetime.combine(
            parser.parse(published.date).date(), parser.parse(published.time).time()
        )
        references = partial(_files, folder / "reference")
        checks = [
            # A few checks have their `file` beside their arguments, not among them.
            PublishedCheck.of(e.function, {"file": e.file} | e.args, references)
            for e in published.evaluation
        ]
    except (OSError, ValueError, OverflowError) as error:
        raise LegomemError(f"{file} is no OfficeBench task: {error}") from None
    stage = Stage(
        user=published.username,
        now=now,
        files=partial(_files, folder / "testbed"),
        briefing=f"Today is {published.weekday} {now:%Y-%m-%d %H:%M}.",
        extended=True,
    )
    return Task(
        text=published.task,
        stage=stage,
        id=f"{PREFIX}{folder.name}/{file.stem}",
        family=f"{PREFIX}{folder.name}",
        level=level,
        checks=checks,
    )


def _files(folder: Path) -> Files:
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not file.is_symlink() and not file.name.startswith(".")
    }
