"""A lone agent's messages as a request for memory."""

from collections.abc import Iterable, Mapping

from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Trajectory
from legomem_core.retrieve.conversation import Conversation, conversation_of


def read_conversation(messages: Iterable[object] | Trajectory) -> tuple[str, Conversation]:
    """Its task and the rest. `messages` is a list of them, or a whole record of a log."""
    run = as_run(messages)
    return run.task, conversation_of(run.events)


def run_until(run: Trajectory, position: int) -> Trajectory:
    """A logged run as it stood before the event at `position`, with only what was asked by then."""
    from legomem_core.ingest.messages.unstated_task import task_of

    events = run.events[:position]
    stated = sum(event.kind == "user" for event in run.events) <= 1
    task = run.task if stated else task_of([event.text for event in events if event.kind == "user"])
    return run.model_copy(update={"events": events, "task": task})


def as_run(messages: object) -> Trajectory:
    from legomem_core.ingest.read import read_run

    if isinstance(messages, Trajectory):
        return messages
    if isinstance(messages, str | bytes) or not isinstance(messages, Iterable):
        raise LegomemError("Ask with the task as text, or with the list of messages so far.")
    listed = messages if isinstance(messages, Mapping) else list(messages)
    if not listed:
        raise LegomemError("There is no message yet: say what is to be done.")
    record = listed if isinstance(listed, Mapping) else {"messages": listed}
    return read_run(record, "conversation").trajectory
