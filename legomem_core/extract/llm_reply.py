"""The reply that the LLM curator asks for."""

import json
import re
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from legomem_core.records.nesting import TOO_DEEP, is_too_deep
from legomem_core.records.unit import Resolution

SPEECH = ("ask", "confirm", "decline", "tell")
_WRITTEN_CALL = re.compile(r"\s*([\w.:/-]+)\s*\(?\s*(\{.*\})?", re.DOTALL)


def _joined(value: Any) -> Any:
    return " ".join(map(str, value)) if isinstance(value, list) else value or ""


def _listed(value: Any) -> Any:
    return value.splitlines() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_joined)]


class DraftStep(BaseModel):
    line: int | None = None
    action: str
    arguments: dict[str, Any] | None = None
    """Not asked for, but a server that enforces no schema may send them."""

    @model_validator(mode="before")
    @classmethod
    def _from_other_spellings(cls, value: Any) -> Any:
        """A line's number alone, or the paper's `tool({...})`."""
        if isinstance(value, int):
            return {"line": value, "action": ""}
        step = {"action": value} if isinstance(value, str) else value
        if not isinstance(step, dict):
            return value
        action = step.get("action") or step.get("tool") or ""
        if not isinstance(action, str) or not (call := _WRITTEN_CALL.match(action)):
            return {**step, "action": action}
        try:
            written = {"arguments": json.loads(call[2])} if call[2] else {}
        except ValueError:
            written = {}
        return {**written, **step, "action": call[1].rstrip(":")}

    @model_validator(mode="after")
    def _storable(self) -> Self:
        if is_too_deep(self.arguments):
            raise ValueError(f"it has {TOO_DEEP}")
        return self


class DraftSubtask(BaseModel):
    agent: str = ""
    description: str
    steps: list[DraftStep] = []
    observations: Text = ""


class Draft(BaseModel):
    subtasks: list[DraftSubtask]
    plan: Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
    resolution: str = ""
    reflections: Text = ""


def draft_schema(roles: list[str], tools: list[str]) -> dict[str, Any]:
    """Subtasks come before the plan, so that a small model writes the plan from them."""
    text = {"type": "string"}
    step = _object(line={"type": "integer"}, action=_one_of([*tools, *SPEECH]))
    subtask = _object(agent=_one_of(roles), description=text, steps=_array(step), observations=text)
    return _object(
        subtasks=_array(subtask),
        plan=_array(text),
        resolution=_one_of(list(get_args(Resolution))),
        reflections=text,
    )


def _object(**fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _one_of(values: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": values}
