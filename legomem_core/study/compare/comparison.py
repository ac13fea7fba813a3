"""From what a user asks to compare, to the trial that is run."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from legomem_core.office.catalog import typed_task
from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.comparisons import Setup
from legomem_core.records.runs.run import TEAM
from legomem_core.records.runs.suite import OFFICE
from legomem_core.records.strings import storable
from legomem_core.study.suites import in_office, task_of
from legomem_core.study.trials import Trial


def trial_of(setup: Setup, officebench: Path | None = None) -> Trial:
    """The side with memory."""
    if setup.task_id:
        task = task_of(setup.suite, setup.task_id, officebench)
    else:
        task = replace(in_office(typed_task(setup.task)), id=setup.task_key)
    return Trial(task, setup.variant, setup.variant, setup.options, setup.seed, setup.agent)


def setup_for(task: str, **choices: Any) -> Setup:
    """`task` is an id, as in move-meeting/100, or a request."""
    task = storable(task).strip()
    if not task:
        raise LegomemError("The task is empty: say what is to be done.")
    if choices.get("agent", TEAM) != TEAM and choices.get("variant", "vanilla") != "vanilla":
        raise LegomemError("Only the team has delegations, and so other variants than vanilla.")
    suite = choices.get("suite", OFFICE)
    if suite != OFFICE or is_task_id(task):
        return Setup(task=task_of(suite, task).text, task_id=task, **choices)
    return Setup(task=task, **choices)


def is_task_id(text: str) -> bool:
    return re.fullmatch(r"[a-z-]+/\d+", text) is not None
