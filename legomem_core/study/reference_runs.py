"""Plays a task's scripted solution through the team, so that it leaves a trajectory."""

from collections.abc import Iterator

from legomem_core.models.scripted import ScriptedModel
from legomem_core.office.environment import Office
from legomem_core.office.task import Solution, Task
from legomem_core.records.runs.run import Run
from legomem_core.team import script
from legomem_core.team.loop import run_team


def replies_for(solution: Solution) -> Iterator[str]:
    yield script.plan([f"{work.role}: {work.step}" for work in solution.delegations])
    for work in solution.delegations:
        yield script.delegate(work.role, work.description)
        for call in work.calls:
            yield script.call(call.tool, call.arguments, call.thought)
        yield script.report(work.report)
    yield script.answer(solution.answer)


def reference_id(task_id: str) -> str:
    """Of the trajectory. The demo and the studies share it, and so their units."""
    return f"demo-{task_id.replace('/', '-')}"


def play(task: Task, solution: Solution) -> Run:
    """The tools and the checker are real; the run is marked as scripted."""
    with Office(task) as office:
        return run_team(task.text, office, ScriptedModel(replies_for(solution)), task_id=task.id)
