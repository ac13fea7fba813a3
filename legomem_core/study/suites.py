"""Where tasks come from: our office, OfficeBench, WorkBench, or a user's own environment."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from legomem_core.office.catalog import FAMILIES, SEEDS, UNSEEN, load_task
from legomem_core.office.environment import Office
from legomem_core.office.formats import image
from legomem_core.office.officebench.tasks import halves, load_tasks
from legomem_core.office.task import Task
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.read_only import refuse_if_read_only
from legomem_core.records.runs.suite import OFFICE, Split, Suite, SuiteTask
from legomem_core.records.strings import one_line
from legomem_core.study.import_paths import IMPORT_PATH, imported
from legomem_core.workbench.clone import HOW_TO_CLONE, read_clone

OFFICEBENCH, WORKBENCH = "officebench", "workbench"
CLONED = {
    OFFICEBENCH: ("OfficeBench", "Clone github.com/zlwang-cs/OfficeBench."),
    WORKBENCH: ("WorkBench", HOW_TO_CLONE),
}
"""The suites that are read from a user's clone: the name of each, and how to get it."""


def in_office(task: Task, split: Split = "test") -> SuiteTask:
    return SuiteTask(task.id, task.text, partial(Office, task), task.level, task.family, split)


def office_task(task_id: str) -> SuiteTask:
    task = load_task(task_id)
    seed = int(task_id.partition("/")[2])
    splits: list[Split] = [split for split, seeds in SEEDS.items() if seed in seeds]
    return in_office(task, splits[0] if splits else "test")


def office_ids(split: Split, per_family: int) -> list[str]:
    """The levels take turns, so that any first part is balanced. Families differ in their seed."""
    by_level = [[name for name, f in FAMILIES.items() if f.level == level] for level in (1, 2, 3)]
    names = [name for turn in zip(*by_level, strict=True) for name in turn]
    seeds = SEEDS[split]
    return [
        f"{name}/{seeds[(3 * place + turn) % len(seeds)]}"
        for turn in range(per_family)
        for place, name in enumerate(names)
    ]


def training_ids(seeds: Iterable[int]) -> list[str]:
    return [f"{name}/{seed}" for seed in seeds for name in FAMILIES if name not in UNSEEN]


def listed_tasks(suite: str, clone: Path | None = None) -> Sequence[SuiteTask]:
    """All tasks of any suite but the office's own, which generates them."""
    refuse_if_read_only()  # it imports a module, or reads a folder, of the caller's choice
    if suite not in CLONED:
        return _imported(suite).tasks
    variable = f"LEGOMEM_{suite.upper()}"
    folder = clone or os.environ.get(variable)
    if not folder:
        name, how = CLONED[suite]
        raise LegomemError(
            f"This study needs {name}. {how} Name its folder with --{suite} or {variable}."
        )
    if suite == WORKBENCH:
        return read_clone(Path(folder).expanduser()).suite_tasks()
    if not image.can_read_text():
        raise LegomemError(f"OfficeBench has scans and photos. {image.NO_OCR}")
    parts = halves(load_tasks(Path(folder).expanduser()))
    return [in_office(task, split) for split, tasks in parts.items() for task in tasks]


def task_of(suite: str, task_id: str, clone: Path | None = None) -> SuiteTask:
    if suite == OFFICE:
        return office_task(task_id)
    return picked(listed_tasks(suite, clone), [task_id])[0]


def passes_untouched(task: SuiteTask) -> bool:
    """Whether an agent that does nothing and says nothing passes."""
    with closing(task.open()) as environment:
        verdict = environment.verdict("")
    return verdict is not None and verdict.passed


def picked(tasks: Sequence[SuiteTask], ids: Iterable[str]) -> list[SuiteTask]:
    by_id = {task.id: task for task in tasks}
    try:
        return [by_id[task_id] for task_id in ids]
    except KeyError as missing:
        some = one_line(", ".join(by_id), 200)
        raise NotFoundError(f"The suite has no task {missing}. It has: {some}") from None


def _imported(path: str) -> Suite:
    if not IMPORT_PATH.fullmatch(path):
        raise LegomemError(
            f"There is no suite {one_line(path, 60)!r}. Choose {OFFICE}, {OFFICEBENCH}, "
            f"{WORKBENCH}, or an import path such as my_package.tasks:SUITE."
        )
    suite = imported(path)
    if not isinstance(suite, Suite):
        raise LegomemError(f"{path} is no legomem_core.Suite.")
    if not suite.tasks or len({task.id for task in suite.tasks}) < len(suite.tasks):
        raise LegomemError(f"{path} needs at least one task, and an id of its own for each.")
    return suite
