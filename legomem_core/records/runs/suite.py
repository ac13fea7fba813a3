"""Tasks that a team can be measured on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from legomem_core.records.protocols import Environment

OFFICE = "office"
"""The name of the suite that ships."""
Split = Literal["train", "development", "test"]


@dataclass(frozen=True)
class SuiteTask:
    id: str
    text: str
    open: Callable[[], Environment]
    """Makes a fresh world for one run. Runs in several threads may call it at once."""
    level: int = 1
    family: str = ""
    """Shared by tasks that need the same procedure."""
    split: Split = "test"


@dataclass(frozen=True)
class Suite:
    tasks: Sequence[SuiteTask]
