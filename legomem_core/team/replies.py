"""The replies that the team asks for, and the schemas that hold a model to them.

Each choice opens with "done": offered "finish" as one option among many, a small model never
takes it. The choice sits under "next" because OpenAI wants a plain object at a schema's root.
"""

from collections.abc import Sequence
from typing import Any, Literal

from legomem_core.records.base import Record
from legomem_core.records.environment import Role, Tool

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}


class Plan(Record):
    plan: list[str]


class Delegation(Record):
    done: Literal[False] = False
    agent: str
    subtask: str


class Answer(Record):
    done: Literal[True] = True
    answer: str


class Decision(Record):
    next: Delegation | Answer


class Call(Record):
    done: Literal[False] = False
    tool: str
    arguments: dict[str, Any] = {}


class Report(Record):
    done: Literal[True] = True
    report: str


class Action(Record):
    thought: str = ""
    next: Call | Report


def plan_schema() -> Schema:
    return _object(plan={"type": "array", "items": _TEXT})


def decision_schema(roles: Sequence[Role]) -> Schema:
    """A delegation to one of `roles`, or the answer."""
    agent = {"type": "string", "enum": [role.name for role in roles]}
    delegations = [_object(done=_always(False), agent=agent, subtask=_TEXT)] if roles else []
    return _object(next={"anyOf": [*delegations, _object(done=_always(True), answer=_TEXT)]})


def action_schema(tools: Sequence[Tool], *, may_report: bool = True) -> Schema:
    """A call of one of `tools`, or a report."""
    calls = [
        _object(
            done=_always(False),
            tool={"type": "string", "enum": [tool.name]},
            arguments={"additionalProperties": False, **tool.parameters},
        )
        for tool in tools
    ]
    reports = [_object(done=_always(True), report=_TEXT)] if may_report or not calls else []
    return _object(thought=_TEXT, next={"anyOf": [*calls, *reports]})


def _always(value: bool) -> Schema:
    return {"type": "boolean", "enum": [value]}


def _object(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
