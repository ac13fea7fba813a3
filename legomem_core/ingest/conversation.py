"""A trajectory from a run that is logged as OpenAI chat messages."""

from typing import Any

from legomem_core.ingest.chat import chat_events
from legomem_core.ingest.decoding import clean
from legomem_core.ingest.identity import trajectory_id
from legomem_core.ingest.task import task_of
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Trajectory


def conversation(run: dict[str, Any], messages: Any, stated_task: str = "") -> Trajectory:
    events = chat_events(messages)
    task = clean(stated_task).strip() or task_of([e.text for e in events if e.kind == "user"])
    if not task:
        raise LegomemError('It has no "task", and no user message to take one from.')
    return Trajectory(
        id=trajectory_id(messages, stated_task),
        task=task,
        events=events,
        task_id=_field(run, "task_id"),
        trial=_field(run, "trial"),
        model=_field(run, "model"),
    )


def _field(run: dict[str, Any], name: str) -> str:
    value = run.get(name)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return clean(str(value)).strip() if isinstance(value, str | int | float) else ""
