"""The replies that the team asks for, and the schemas that hold a model to them.

A small model repeats the shape of its last reply, so given the choice it never finishes. Where
the work is likely to be over it is therefore asked for its conclusion first, and only then
whether it is done. A choice sits under "next" because OpenAI wants a plain object at the root.
"""

import math
import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, field_validator

from legomem_core.records.base import Record
from legomem_core.records.runs.environment import Role, Tool

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_TRUTH: Schema = {"type": "boolean"}
_MOST_STEPS, _LONGEST_THOUGHT = 6, 70
_MOST_CITED = 3
_DEEPEST_ARGUMENT = 20
_REGEX_SYNTAX = re.compile(r"[\\^$.|?*+()\[\]{}]")


class Citing(Record):
    used: list[str] = Field(default=[], exclude=True)
    """The labels of units in the prompt. Asked for only where units have labels."""


class Plan(Citing):
    plan: list[str]


class Delegation(Citing):
    agent: str
    subtask: str
    access: Literal["read", "write"] = "write"
    """An agent that is only to read is offered no tool that changes anything."""


class Answer(Record):
    answer: str
    done: bool = True


class Decision(Record):
    next: Delegation | Answer


class Call(Citing):
    thought: str = ""
    tool: str
    arguments: dict[str, Any] = {}

    @field_validator("arguments")
    @classmethod
    def _storable(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """A run is kept as JSON, and has to be read back as it was."""
        _check_value(arguments, _DEEPEST_ARGUMENT)
        return arguments


class Report(Record):
    report: str
    done: bool = True


class Action(Record):
    next: Call | Report


def plan_schema(roles: Sequence[Role]) -> Schema:
    """Each step opens with an agent's name, where the server can hold a model to a pattern."""
    names = "|".join(_REGEX_SYNTAX.sub(r"\\\g<0>", role.name) for role in roles)
    step = _TEXT | {"pattern": rf'^({names}): [^"\\\n]+$'}
    return _object(plan={"type": "array", "items": step, "maxItems": _MOST_STEPS})


def decision_schema(roles: Sequence[Role]) -> Schema:
    """A delegation to one of `roles`, or the answer."""
    agent, access = _one_of(*(role.name for role in roles)), _one_of("read", "write")
    delegations = [_object(agent=agent, subtask=_TEXT, access=access)] if roles else []
    return _object(next={"anyOf": [*delegations, _object(answer=_TEXT, done=_TRUTH)]})


def action_schema(tools: Sequence[Tool], *, may_report: bool = True) -> Schema:
    """A call of one of `tools`, or a report."""
    calls = [
        _object(
            thought=_TEXT | {"maxLength": _LONGEST_THOUGHT},
            tool=_one_of(tool.name),
            arguments={"additionalProperties": False, **tool.parameters},
        )
        for tool in tools
    ]
    reports = [_object(report=_TEXT, done=_TRUTH)] if may_report or not calls else []
    return _object(next={"anyOf": [*calls, *reports]})


def citing(schema: Schema, labels: Sequence[str]) -> Schema:
    """The same, with a last field in each plan, delegation and call for the units that it used."""
    if not labels:
        return schema
    fields = schema["properties"]
    if "next" in fields:
        return _object(next={"anyOf": [citing(one, labels) for one in fields["next"]["anyOf"]]})
    if fields.keys().isdisjoint(("plan", "subtask", "tool")):
        return schema
    used = {"type": "array", "items": _one_of(*labels), "maxItems": _MOST_CITED}
    return _object(**fields, used=used)


def _check_value(value: Any, depth: int) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number must be finite")
    if isinstance(value, dict | list):
        if not depth:
            raise ValueError("it is nested too deeply")
        for item in value.values() if isinstance(value, dict) else value:
            _check_value(item, depth - 1)


def _one_of(*texts: str) -> Schema:
    return {"type": "string", "enum": list(texts)}


def _object(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
