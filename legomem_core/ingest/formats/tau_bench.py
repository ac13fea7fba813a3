"""tau-bench's results. `info` holds the hidden brief and the gold answer, and is never read."""

from typing import Any

from legomem_core.ingest.conversation import conversation
from legomem_core.records.trajectory import Trajectory

NAME = "tau-bench"
SHAPE = 'tau-bench results ({"traj": [...], "reward": 1.0})'


def matches(run: dict[str, Any]) -> bool:
    return "traj" in run


def read(run: dict[str, Any]) -> Trajectory:
    return conversation(run, run["traj"])
