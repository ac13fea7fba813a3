"""What a format's reader makes of one run."""

from dataclasses import dataclass, field
from typing import Any

from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.loose_values import Json, label
from legomem_core.ingest.messages.recalled_memory import split_memory, without_memory_calls
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.messages.tool_declarations import declarations
from legomem_core.ingest.messages.unstated_task import task_of
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Trajectory

CONVERSATION_FIELDS = ("run_id", "trace_id", "session_id", "conversation_id", "thread_id")
ID_FIELDS = ("trajectory_id", "id", *CONVERSATION_FIELDS, "instance_id", "uuid")


@dataclass
class Run:
    format: str
    id: str
    timeline: Timeline
    fields: Json = field(default_factory=dict)
    """Its outcome, `task_id`, `trial`, `model` and the ids that the log knows it by."""
    task: str = ""
    """If the log states one."""
    note: str = ""
    tools: list[Any] = field(default_factory=list)
    """Declarations of tools as the log has them, besides `tools` and `functions` in `fields`."""
    session: str = ""

    def trajectory(self, source: str) -> Trajectory:
        events = self.timeline.finish()
        task = split_memory(clean(self.task))[1].strip()
        task = task or task_of([event["text"] for event in events if event["kind"] == "user"])
        if not task:
            raise LegomemError('It has no "task", and no user message to take one from.')
        stated = {name: label(self.fields.get(name)) for name in ("task_id", "trial", "model")}
        ids = {name: own for name in ID_FIELDS if (own := label(self.fields.get(name)))}
        tools = declarations([self.fields.get("tools"), self.fields.get("functions"), *self.tools])
        trajectory = Trajectory.model_validate(
            {"id": self.id, "task": task, "events": events, "source": source}
            | {"format": self.format, "tools": tools, "session": self.session, "ids": ids, **stated}
        )
        return without_memory_calls(trajectory)

    def own_ids(self) -> list[str]:
        return [label(self.fields[name]) for name in ID_FIELDS if name in self.fields]
