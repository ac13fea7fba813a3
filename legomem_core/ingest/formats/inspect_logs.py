"""Inspect's logs, as `.json` and as `.eval`. A sample's target is never read."""

from collections import Counter
from typing import Any

from legomem_core.ingest.formats.plain import conversation, stated_task
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.dialects import message_of
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.unstated_task import task_of
from legomem_core.ingest.outcomes.outcome_values import meaning
from legomem_core.ingest.parsed_run import Run

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_ATTACHMENT = "attachment://"


def matches(run: Json) -> bool:
    return "epoch" in run and "messages" in run and ("target" in run or "scores" in run)


def samples(log: Json) -> list[Any] | None:
    """Of a whole log. None of the header, summaries and reductions that a `.eval` also holds."""
    if "eval" in log and "version" in log:
        return log["samples"] if isinstance(log.get("samples"), list) else []
    is_summary = "epoch" in log and "target" in log and "messages" not in log
    is_summary = is_summary and "'role'" not in str({**log, "input": "", "metadata": ""})
    return [] if is_summary or ("scorer" in log and "samples" in log) else None


def read(sample: Json) -> Run:
    attachments, messages = mapping(sample.get("attachments")), sample["messages"]
    fields = {"task_id": sample.get("id"), "trial": sample["epoch"], "reward": _score(sample)}
    fields |= {"model": mapping(sample.get("output")).get("model"), **sample}
    run = conversation(
        fields,
        messages,
        stated_task(sample),
        "inspect",
        lambda message: message_of(_resolved(message, attachments) if attachments else message),
    )
    if any(isinstance(c.get("function"), str) for c in _calls(messages)):
        run.id = content_id(messages)  # `messages_id` cannot see into such a call
    if isinstance(asked := _resolved(sample.get("input"), attachments), str):
        run.task = run.task or task_of([asked])  # a solver may wrap it in a template
    return run


def tell_apart(run: Run, seen: Counter[str]) -> Run:
    """Epochs of one log may have the very same messages, and each has its own score."""
    seen[run.id] += 1
    if seen[run.id] > 1:
        run.id = content_id([run.id, seen[run.id]])
    return run


def _calls(messages: Any) -> list[Json]:
    replies = (message for message in objects(messages) if message.get("role") == "assistant")
    return [call for message in replies for call in objects(message.get("tool_calls"))]


def _score(sample: Json) -> Any:
    """Scorers that disagree, or a score with several values, leave the outcome unknown."""
    given = {name: mapping(s).get("value") for name, s in mapping(sample.get("scores")).items()}
    values = [_GRADES.get(v, v) if isinstance(v, str) else v for v in given.values()]
    return values[0] if len(set(map(meaning, values))) == 1 else given or None


def _resolved(value: Any, attachments: Json) -> Any:
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return label(attachments.get(value.removeprefix(_ATTACHMENT))) or value
    return value
