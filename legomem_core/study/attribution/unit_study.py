"""A study of one unit: the tasks that retrieve it, run with it and without it."""

from collections.abc import Sequence
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.revision import next_revision
from legomem_core.records.runs.suite import OFFICE, SuiteTask
from legomem_core.records.strings import digest
from legomem_core.records.unit import Unit
from legomem_core.study import suites
from legomem_core.study.arms import Arm
from legomem_core.study.experiment.catalogue import folder_for
from legomem_core.study.experiment.conductor import Conductor
from legomem_core.study.experiment.frozen_memory import Frozen, from_bank
from legomem_core.study.experiment.study_file import Study, Tasks

TASKS = 6
_OFFICE_TASKS_PER_FAMILY = 4


def study_prefix(unit_id: str) -> str:
    return f"unit-{digest(unit_id)[:8]}-"


def unit_study(
    bank: Bank,
    candidate: Unit,
    tasks: int = TASKS,
    suite: str = OFFICE,
    officebench: Path | None = None,
) -> Conductor:
    """`candidate` may be pending, or an edit that is not saved. The bank is left as it is."""
    head, memory = bank.store.head(candidate.id), from_bank(bank, "")
    edited = head.status == "approved" and head.unit.content_digest() != candidate.content_digest()
    tried = _as_a_second_unit(candidate) if edited else candidate
    revision = next_revision(
        tried.model_copy(update={"status": "approved"}), None, action="test", author="study"
    )
    if edited or head.status != "approved":
        sources = [*memory.trajectories, *bank.store.trajectories.get_many(candidate.sources)]
        added = {"revisions": [*memory.revisions, revision], "trajectories": sources}
        origin = f"{memory.origin}, and the {'edit' if edited else 'unit'} under test"
        memory = memory.model_copy(update=added | {"origin": origin})
    replaced = [candidate.id] if edited else []
    arms = [
        Arm(name="before the edit" if edited else "without it", options={"without": [tried.id]}),
        Arm(name="after the edit" if edited else "with it", options={"without": replaced}),
    ]
    ids = _retrieving(bank, memory, _candidates(suite, officebench), tried.id, replaced)[:tasks]
    if not ids:
        raise LegomemError(
            f"No task of the suite {suite} retrieves this unit, so none can test it."
        )
    title = f"Test of {'an edit to ' * edited}unit {candidate.id}"
    study = Study(title=title, tasks=Tasks(suite=suite, ids=ids), arms=arms)
    name = study_prefix(candidate.id) + digest(memory.digest + study.to_json())[:6]
    return Conductor(bank, study, folder_for(bank, name), officebench, memory)


def _as_a_second_unit(unit: Unit) -> Unit:
    subtasks = [s.model_copy(update={"id": f"{s.id}~edit"}) for s in unit.subtasks]
    return unit.model_copy(update={"id": f"{unit.id}~edit", "subtasks": subtasks})


def _candidates(suite: str, officebench: Path | None) -> list[SuiteTask]:
    """Never a test task: choosing units by them would be tuning on them."""
    if suite == OFFICE:
        ids = suites.office_ids("development", _OFFICE_TASKS_PER_FAMILY)
        return list(map(suites.office_task, ids))
    return [task for task in suites.listed_tasks(suite, officebench) if task.split != "test"]


def _retrieving(
    bank: Bank, memory: Frozen, tasks: Sequence[SuiteTask], unit_id: str, without: list[str]
) -> list[str]:
    """Those that rank it highest first, less any that a unit was made from."""
    search, options = bank.search.at(memory.revisions), RetrievalOptions(without=without)
    sources = {trajectory.task_id for trajectory in memory.trajectories}
    found = [
        (hit.rank, -hit.score, task.id)
        for task in tasks
        if task.id not in sources
        for hit in search.retrieve(task.text, options=options).orchestrator
        if hit.id == unit_id
    ]
    return [task_id for *_, task_id in sorted(found)]
