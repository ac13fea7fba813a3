"""Every task family, and tasks by id."""

import re
from collections.abc import Callable
from functools import lru_cache
from random import Random

from legomem_core.office.families import one_app, three_apps, two_apps
from legomem_core.office.furnish import stage_of
from legomem_core.office.scene import Scene
from legomem_core.office.task import Family, Problem, Task
from legomem_core.records.errors import NotFoundError
from legomem_core.records.runs.suite import Split
from legomem_core.records.strings import one_line

SEEDS: dict[Split, range] = {
    "train": range(100),
    "development": range(100, 200),
    "test": range(200, 300),
}
TYPED_TASK_SEED = SEEDS["development"][0]
UNSEEN = (
    "cancel-meeting",
    "close-expense",
    "cancel-and-tell",
    "report-stock",
    "code-notice",
    "meet-manager",
)
"""Two families of each level, which a study keeps out of its memory."""


def _family(level: int, generate: Callable[[Scene, Random], Problem]) -> Family:
    return Family(generate.__name__.replace("_", "-"), level, generate)


FAMILIES = {
    family.name: family
    for level, module in enumerate((one_app, two_apps, three_apps), 1)
    for family in (_family(level, generate) for generate in module.GENERATORS)
}


def load_task(task_id: str) -> Task:
    """The task named `family/seed`. An id always gives the same task."""
    name, _, seed = task_id.partition("/")
    if name not in FAMILIES or not re.fullmatch("0|[1-9][0-9]{0,8}", seed):
        raise NotFoundError(
            f"There is no task '{one_line(task_id)}'. An id is family/seed, as in "
            f"move-meeting/100. The families are: {', '.join(FAMILIES)}."
        )
    family, scene = FAMILIES[name], _scene(int(seed))
    problem = family.generate(scene, Random(task_id))
    return Task(
        text=problem.text,
        stage=stage_of(scene),
        id=task_id,
        family=name,
        level=family.level,
        checks=problem.checks,
        reference=problem.reference,
        near_miss=problem.near_miss,
    )


def typed_task(text: str) -> Task:
    """A request of the user's own, in a furnished workspace. It has no checker."""
    return Task(text=text, stage=stage_of(_scene(TYPED_TASK_SEED)))


@lru_cache(maxsize=32)
def _scene(seed: int) -> Scene:
    return Scene(seed)
