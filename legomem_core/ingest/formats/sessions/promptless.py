"""A run of a command line that prints all that it does, but not what it was asked."""

from legomem_core.ingest.messages.loose_values import Json, label
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.outcomes.outcome_values import FIELDS
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.trajectory import NO_TASK

_NEEDS_A_TASK = (
    'It holds no prompt, so it needs a task. Add "task": "..." to its first line and import it '
    "again, or write the task into its unit."
)


def promptless_run(name: str, identity: str, timeline: Timeline, lines: list[Json]) -> Run:
    """Any line may state the task and the outcome, which have no part in the id."""
    stated = ("task", "model", "session_id", "thread_id", *FIELDS)
    fields = {key: line[key] for line in lines for key in stated if line.get(key) is not None}
    task = label(fields.get("task"))
    asked = task or any(event["kind"] == "user" for event in timeline.events)
    note = "" if asked else _NEEDS_A_TASK
    return Run(name, identity, timeline, fields, task, note, task_if_none=NO_TASK)
