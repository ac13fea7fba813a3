"""Which tasks a study trains and tests on, and the refusal of a leak between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from legomem_core.office.catalog import FAMILIES
from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.suite import OFFICE, SuiteTask
from legomem_core.records.strings import one_line
from legomem_core.records.unit import ADVICE
from legomem_core.study import suites
from legomem_core.study.experiment.frozen_memory import Frozen
from legomem_core.study.experiment.study_file import Study


class LeakError(LegomemError):
    """A test task would meet memory that was made from itself."""


@dataclass(frozen=True)
class Selection:
    training: list[SuiteTask]
    tested: list[SuiteTask]
    seen: frozenset[str]
    """Families of the training tasks, or of the sources of the bank's units."""


def select(study: Study, memory: Frozen | None, officebench: Path | None = None) -> Selection:
    """`memory` is the bank's. None when it is yet to be made from the training tasks."""
    wanted = study.tasks
    if wanted.suite == OFFICE:
        ids = wanted.ids or suites.office_ids(wanted.split, wanted.per_family)
        pool = list(map(suites.office_task, dict.fromkeys(ids)))
        training = (
            [] if memory else map(suites.office_task, suites.training_ids(study.memory.seeds))
        )
        known = {}
    else:
        listed = suites.listed_tasks(wanted.suite, officebench)
        pool = [task for task in listed if task.split == wanted.split]
        pool = suites.picked(listed, dict.fromkeys(wanted.ids)) if wanted.ids else pool
        training = [] if memory else [task for task in listed if task.split == "train"]
        known = {task.id: task.family for task in listed}
    trained = _at_levels(training, wanted.levels)
    sources = {t.id: t.task_id for t in memory.trajectories} if memory else {}
    families = {i: known.get(i, _office_family(i)) for i in sources.values()}
    families |= {task.id: task.family for task in trained}
    # A pitfall's runs may all have failed, and show nobody how their task is done.
    revisions = memory.revisions if memory else []
    solved = {sources.get(s) for r in revisions if r.kind not in ADVICE for s in r.sources}
    solved |= {task.id for task in trained}
    seen = frozenset(family for task, family in families.items() if family and task in solved)
    tested = [
        task
        for task in _at_levels(pool, wanted.levels)
        if wanted.families in ("all", "seen" if task.family in seen else "unseen")
    ][: wanted.first]
    if not tested:
        raise LegomemError(
            f"No task is left to test: see the study's [tasks]. {_why(study)}".strip()
        )
    # A unit from another task of the suite may well have the same words, in another world.
    strangers = [
        revision.task
        for revision in revisions
        if not any(
            sources.get(s) in known or families.get(sources.get(s, "")) for s in revision.sources
        )
    ]
    _refuse_leaks(tested, set(families), strangers)
    return Selection(trained, tested, seen)


def _refuse_leaks(tested: Sequence[SuiteTask], ids: set[str], texts: Iterable[str]) -> None:
    wordings = set(map(_plain, texts))
    if leaks := [task.id for task in tested if task.id in ids or _plain(task.text) in wordings]:
        raise LeakError(
            f"The study is refused for a leak: its memory is made from tasks that it tests "
            f"({one_line(', '.join(leaks), 200)}). Test other tasks, or take a snapshot without "
            "their units."
        )


def _at_levels(tasks: Iterable[SuiteTask], levels: list[int]) -> list[SuiteTask]:
    return [task for task in tasks if not levels or task.level in levels]


def _office_family(task_id: str) -> str:
    family = task_id.partition("/")[0]
    return family if family in FAMILIES else ""


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _why(study: Study) -> str:
    return {
        "seen": "The memory has seen none of their families.",
        "unseen": "The memory has seen all of their families.",
    }.get(study.tasks.families, "")
