"""Tasks that a team can be measured on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from legomem_core.records.errors import LegomemError
from legomem_core.records.protocols import Environment

OFFICE = "office"
"""The name of the suite that ships."""
Split = Literal["train", "development", "test"]


def _no_world() -> Environment:
    raise LegomemError("This task has no `open`, so only an agent of your own can run it.")


@dataclass(frozen=True)
class SuiteTask:
    id: str
    text: str
    open: Callable[[], Environment] = _no_world
    """Makes a fresh world for one run. Runs in several threads may call it at once. A user's own
    agent needs none."""
    level: int = 1
    family: str = ""
    """Shared by tasks that need the same procedure."""
    split: Split = "test"


@dataclass(frozen=True)
class Suite:
    tasks: Sequence[SuiteTask]
