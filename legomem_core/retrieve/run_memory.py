"""The memory of one run of the team."""

from collections.abc import Callable, Sequence
from functools import cached_property

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Ask, Memory, Recall, RetrievalOptions
from legomem_core.records.trajectory import Event


class RunMemory:
    """Fixed at the run's first request, but for the roles that are served at each delegation."""

    def __init__(
        self,
        options: RetrievalOptions,
        before_run: Callable[[], Recall],
        at_delegation: Callable[[str, str], Recall] | None,
        in_conversation: Callable[[Sequence[Event]], Recall],
    ) -> None:
        self._options = options
        self._before_run = before_run
        self._at_delegation = at_delegation
        self._in_conversation = in_conversation

    @cached_property
    def fixed(self) -> Recall:
        return self._before_run()

    def recall(self, ask: Ask) -> Memory:
        if ask.moment == "alone" and ask.events:
            recall = self._in_conversation(ask.events)
            return Memory(text=recall.lone.due, given=recall.memory().given[:1])
        if ask.moment == "alone":
            return self.fixed.memory()
        if ask.moment == "error":
            return (
                self._recall_for(ask).in_trouble(ask) if self._options.meets_trouble else Memory()
            )
        if ask.role == ORCHESTRATOR:
            if ask.moment == "stall" and (details := self.fixed.in_trouble(ask)).text:
                return details
            delegating = ask.moment == "delegation"
            withheld = delegating and self._options.placement == "planning"
            return Memory() if withheld else self.fixed.memory(ORCHESTRATOR)
        return self._recall_for(ask).memory(ask.role)

    def _recall_for(self, ask: Ask) -> Recall:
        return self._at_delegation(ask.role, ask.subtask) if self._at_delegation else self.fixed
