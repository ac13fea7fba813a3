"""The memory of one run of the team."""

from collections.abc import Callable
from functools import cached_property

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Ask, Memory, Placement, Recall


class RunMemory:
    """Fixed at the run's first request, but for the roles that are served at each delegation."""

    def __init__(
        self,
        placement: Placement,
        before_run: Callable[[], Recall],
        at_delegation: Callable[[str, str], Recall] | None,
    ) -> None:
        self._placement = placement
        self._before_run = before_run
        self._at_delegation = at_delegation

    @cached_property
    def fixed(self) -> Recall:
        return self._before_run()

    def recall(self, ask: Ask) -> Memory:
        if ask.moment == "error":
            return Memory()
        if ask.role == ORCHESTRATOR:
            delegating = ask.moment == "delegation"
            withheld = delegating and self._placement == "planning"
            return Memory() if withheld else self.fixed.memory(ORCHESTRATOR)
        if self._at_delegation:
            return self._at_delegation(ask.role, ask.subtask).memory(ask.role)
        return self.fixed.memory(ask.role)
