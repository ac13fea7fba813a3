"""The plainest log: a task, OpenAI chat messages and whether the run succeeded."""

from typing import Any

from legomem_core.ingest.conversation import conversation
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Trajectory

NAME = "plain"
SHAPE = '{"task": "...", "messages": [OpenAI chat messages], "success": true}'


def matches(run: dict[str, Any]) -> bool:
    return "messages" in run


def read(run: dict[str, Any]) -> Trajectory:
    task = run.get("task")
    if isinstance(task, dict | list):
        raise LegomemError('Its "task" is not text.')
    return conversation(run, run["messages"], "" if task is None else str(task))
