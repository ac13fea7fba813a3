"""tau2-bench's results. The user's scenario and the evaluation criteria are never read."""

from collections.abc import Iterator
from typing import Any

from legomem_core.ingest.identity import messages_id
from legomem_core.ingest.messages.dialects import add_messages
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run


def simulations(results: Json) -> Iterator[Any]:
    """Each with what the file says of all: the model, the tools, and a lone agent's ticket."""
    model = mapping(mapping(results.get("info")).get("agent_info")).get("llm")
    environment = mapping(mapping(results.get("info")).get("environment_info"))
    tools = list(mapping(environment.get("tool_defs")).values())
    tickets = {label(task.get("id")): task.get("ticket") for task in objects(results.get("tasks"))}
    for run in results["simulations"]:
        if isinstance(run, dict):
            ticket = tickets.get(label(run.get("task_id")))
            yield {"model": model, "tools": tools, "ticket": ticket, "reward_info": None, **run}
        else:
            yield run


def matches(run: Json) -> bool:
    return "reward_info" in run and "messages" in run


def read(run: Json) -> Run:
    logged = run["messages"]
    messages = list(_seen_by_the_agent(logged)) if isinstance(logged, list) else logged
    add_messages(timeline := Timeline(), messages)
    if isinstance(logged, list):
        timeline.ledger.pass_over("the user's own tools", max(0, len(logged) - len(messages)))
    alone = all(event["kind"] != "user" for event in timeline.events)
    stated = label(run.get("task"))
    task = stated or (label(run.get("ticket")) if alone else "")
    fields = {"reward": mapping(run["reward_info"]).get("reward"), **run}
    return Run("tau2-bench", messages_id(logged, stated), timeline, fields, task)


def _seen_by_the_agent(messages: list[Any]) -> Iterator[Any]:
    """In some domains the user has tools too, whose calls and results the agent never sees."""
    for message in messages:
        role = message.get("role") if isinstance(message, dict) else None
        if role != "tool":
            if role != "user" or message.get("content") or not message.get("tool_calls"):
                yield message
            continue
        for result in objects(message.get("tool_messages")) or [message]:
            if result.get("requestor") != "user":
                yield {"role": "tool", "tool_call_id": result.get("id"), **result}
