"""A scripted server that plays a task's near miss without memory, and its reference with it."""

from legomem_core.office.catalog import load_task
from legomem_core.study.reference_runs import replies_for

TASK = "update-stock/100"


def miss_then_solve(task_id=TASK, between=()):
    task = load_task(task_id)
    return [*replies_for(task.near_miss), *between, *replies_for(task.reference)]
