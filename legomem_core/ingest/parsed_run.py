"""What a format's reader makes of one run."""

from dataclasses import dataclass, field
from typing import Any

from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.identity import HASH_OF_NOTHING
from legomem_core.ingest.messages.loose_values import Json, label
from legomem_core.ingest.messages.recalled_memory import split_memory, without_memory_calls
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.messages.tool_declarations import declarations
from legomem_core.ingest.messages.unstated_task import task_of
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Account, Trajectory, listed_counts

CONVERSATION_FIELDS = ("run_id", "trace_id", "session_id", "conversation_id", "thread_id")
ID_FIELDS = ("trajectory_id", "id", *CONVERSATION_FIELDS, "instance_id", "uuid")
_PROMPTS = ("system", "user", "memory")
_COUNTS = tuple(Account.model_fields)
_EMPTY: Json = {"arguments": {}, "cites": []}
"""Given to every event, since pydantic is slow to deep-copy such a default."""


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
    task_if_none: str = ""
    """For a producer that does not log the prompt. Any other run without a task is refused."""

    def trajectory(self, source: str) -> Trajectory:
        events = self.timeline.finish()
        task = split_memory(clean(self.task))[1].strip()
        ledger = self.timeline.ledger
        if self.id == HASH_OF_NOTHING or not (ledger.read or ledger.not_understood):
            raise LegomemError("Its messages are all empty.")
        if ledger.not_understood and all(e["kind"] in _PROMPTS for e in events):
            found = listed_counts(ledger.not_understood)
            raise LegomemError(f"Nothing that the agent did was understood: {found}.")
        if not (task := task or _task_in(events) or self.task_if_none):
            cause = 'It has no "task", and no user message to take one from.'
            lost = listed_counts(ledger.not_understood)
            raise LegomemError(f"{cause} Not understood: {lost}." if lost else cause)
        fields = self.fields
        offered = [*filter(None, (fields.get("tools"), fields.get("functions"), *self.tools))]
        stated: Json = {
            "id": self.id,
            "task": task,
            "events": [_EMPTY | event for event in events],
            "source": source,
            "format": self.format,
            "session": self.session,
            "tools": declarations(offered) if offered else [],
            "episodes": [],
            "ids": {n: own for n in ID_FIELDS if n in fields and (own := label(fields[n]))},
            "account": {name: getattr(ledger, name) for name in _COUNTS},
            **{
                name: label(fields[name])
                for name in ("task_id", "trial", "model")
                if name in fields
            },
        }
        return without_memory_calls(Trajectory.model_validate(stated))


def _task_in(events: list[Json]) -> str:
    turns = [event for event in events if event["kind"] == "user"]
    added = [turn["text"] for turn in turns if turn["mark"]]
    return task_of([turn["text"] for turn in turns if not turn["mark"]], added)
