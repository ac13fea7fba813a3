"""A user's own agent, run as a trial of a study."""

import inspect
import time
from collections.abc import Callable, Sequence
from typing import Any

from legomem_core.ingest.read import read_run
from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.recall import Given, Memory
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import Run
from legomem_core.records.runs.suite import SuiteTask
from legomem_core.records.strings import one_line, storable
from legomem_core.records.trajectory import Event
from legomem_core.study.import_paths import imported

Remember = Callable[[Any], Memory]
"""Given a task or a conversation."""


class OwnAgent:
    """It stands where the built-in agents have their chat model, and asks its own."""

    scripted = False

    def __init__(self, path: str) -> None:
        self.name = path
        self._function = imported(path)
        if not callable(self._function):
            raise LegomemError(f"{path} is no function.")
        names = list(inspect.signature(self._function).parameters)
        if names[1:2] not in (["memory"], ["recall"]):
            raise LegomemError(f"{path} has to take (task, memory) or (task, recall).")
        self._recalls = names[1] == "recall"

    def complete(self, messages: Sequence[Message], **options: Any) -> Reply:
        raise ModelError("A study of your own agent has no chat model to draft or extract with.")

    def run(self, blank: Run, task: SuiteTask, remember: Remember) -> Run:
        """An exception in the function is an error, and no failed task."""
        given: list[Given] = []

        def recall(asked: Any = task.text) -> str:
            memory = remember(asked)
            given.extend(memory.given)
            return memory.text

        start = time.monotonic()
        try:
            events, verdict = self._read(
                task, self._function(task, recall if self._recalls else recall())
            )
        except Exception as error:
            said = storable(one_line(f"{self.name} raised {type(error).__name__}: {error}", 500))
            return blank.model_copy(update={"ending": "error", "error": said})
        seconds = round(time.monotonic() - start, 2)
        at = next((i for i, event in enumerate(events) if event.kind == "memory"), 0)
        return blank.model_copy(
            update={
                "events": events,
                "times": [seconds] * len(events),
                "recalls": {at: given} if given else {},
                "seconds": seconds,
                "ending": "answered",
                "verdict": verdict,
            }
        )

    def _read(self, task: SuiteTask, returned: Any) -> tuple[list[Event], Verdict]:
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise LegomemError("It has to return its messages and a verdict.")
        messages, verdict = returned
        if not isinstance(verdict, Verdict) and verdict not in (True, False):
            raise LegomemError(f"A verdict is True, False or a Verdict, not {verdict!r}.")
        run = read_run({"task": task.text, "messages": list(messages)}, self.name).trajectory
        return run.events, verdict if isinstance(verdict, Verdict) else Verdict(
            passed=bool(verdict)
        )
