"""Writes a run down as it happens, and ends it at a limit."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from legomem_core.records.recall import Memory
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.runs.run import Ending, Exchange, Run
from legomem_core.records.trajectory import Event


class RunEnded(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Recorder:
    """`run` is replaced, never changed, so another thread may read it at any moment."""

    def __init__(
        self, run: Run, watch: Callable[[Run], None] | None, stop: Callable[[], bool] | None
    ) -> None:
        self.run = run
        self._watch = watch
        self._stop = stop
        self._start = time.monotonic()
        self._prompts: dict[str, Sequence[Message]] = {}

    def update(self, **fields: Any) -> None:
        self.run = self.run.model_copy(update={**fields, "seconds": self._elapsed()})
        if self._watch:
            self._watch(self.run)

    def add(self, event: Event, **fields: Any) -> int:
        """Record an event and return its position."""
        run = self.run
        self.update(events=[*run.events, event], times=[*run.times, self._elapsed()], **fields)
        return len(run.events)

    def add_memory(self, role: str, memory: Memory) -> None:
        recalls = {**self.run.recalls, len(self.run.events): memory.given}
        self.add(Event(kind="memory", role=role, text=memory.text), recalls=recalls)

    def add_exchange(self, role: str, prompt: Sequence[Message], reply: Reply) -> None:
        before, kept = self._prompts.get(role, []), 0
        while kept < min(len(before), len(prompt)) and before[kept] == prompt[kept]:
            kept += 1
        self._prompts[role] = list(prompt)
        exchange = Exchange(
            role=role, kept=kept, added=list(prompt[kept:]), reply=reply, event=len(self.run.events)
        )
        self.update(exchanges=[*self.run.exchanges, exchange])

    def before_request(self) -> None:
        limits = self.run.limits
        if self._stop and self._stop():
            raise RunEnded("stopped")
        if self.run.tokens >= limits.tokens:
            raise RunEnded("token limit")
        if limits.seconds is not None and self._elapsed() >= limits.seconds:
            raise RunEnded("time limit")

    def before_step(self) -> None:
        if self._stop and self._stop():
            raise RunEnded("stopped")
        if self.run.steps >= self.run.limits.steps:
            raise RunEnded("step limit")

    def _elapsed(self) -> float:
        return round(time.monotonic() - self._start, 2)
