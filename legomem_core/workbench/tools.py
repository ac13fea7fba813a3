"""Turns an app's functions into tools: a schema for the model, and the reading of its arguments."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, get_args

from legomem_core.records.runs.environment import Role, Tool
from legomem_core.records.strings import one_line, storable
from legomem_core.workbench.tables import State, WrongCallError

Function = Callable[..., object]
"""It takes the state and texts. Its docstring describes it, and `Annotated` adds to a schema."""

LONGEST_ARGUMENT = 20_000

# The checker compares times as text, so a server that can holds the model to their format.
_DAY, _CLOCK = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[0-9]{2}:[0-9]{2}:[0-9]{2}"
Day = Annotated[str, {"description": "YYYY-MM-DD", "pattern": f"^{_DAY}$"}]
Time = Annotated[str, {"description": "YYYY-MM-DD HH:MM:SS", "pattern": f"^{_DAY} {_CLOCK}$"}]
# Held to a string where it would write a number, a small model loses the number.
Minutes = Annotated[str, {"type": ["string", "integer"], "description": "minutes"}]
Value = Annotated[str, {"type": ["string", "integer"]}]


def one_of(values: Sequence[str]) -> dict[str, Any]:
    """For the schema alone. Whether another value is refused is up to the tool."""
    return {"enum": list(values)}


def quoted(values: Sequence[str]) -> str:
    return ", ".join(map(repr, values))


def as_text(result: object) -> str:
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


@dataclass(frozen=True)
class Action:
    tool: Tool
    function: Function

    def run(self, state: State, arguments: dict[str, Any]) -> str:
        """A missing argument is passed as empty, for the tool to refuse in its own words."""
        names = self.tool.parameters["properties"]
        if unknown := [name for name in arguments if name not in names]:
            raise WrongCallError(
                f"Unknown argument {one_line(unknown[0], 40)}. "
                f"The arguments are: {', '.join(names)}."
            )
        return as_text(self.function(state, **{n: _text(n, arguments.get(n)) for n in names}))


@dataclass(frozen=True)
class App:
    """A role and its tools, which are named `app.function`."""

    name: str
    description: str
    actions: dict[str, Action] = field(default_factory=dict)

    @property
    def role(self) -> Role:
        tools = [action.tool for action in self.actions.values()]
        return Role(name=self.name, description=self.description, tools=tools)

    def reads(self, function: Function) -> Function:
        return self._offer(function, changes_state=False)

    def writes(self, function: Function) -> Function:
        return self._offer(function, changes_state=True)

    def _offer(self, function: Function, changes_state: bool) -> Function:
        parameters = list(inspect.signature(function).parameters.values())[1:]
        tool = Tool(
            name=f"{self.name}.{function.__name__}",
            description=inspect.getdoc(function) or "",
            parameters={
                "type": "object",
                "properties": {p.name: _schema(p.annotation) for p in parameters},
                "required": [p.name for p in parameters if p.default is p.empty],
                "additionalProperties": False,
            },
            changes_state=changes_state,
        )
        self.actions[tool.name] = Action(tool, function)
        return function


def _schema(annotation: object) -> dict[str, Any]:
    return {"type": "string", **(get_args(annotation)[1] if annotation is not str else {})}


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | int | float | None):
        raise WrongCallError(f"{name} must be text.")
    try:
        text = "" if value is None else str(value)
    except ValueError:  # Python writes no integer of thousands of digits
        text = None
    if text is None or len(text) > LONGEST_ARGUMENT:
        raise WrongCallError(f"{name} is longer than {LONGEST_ARGUMENT} characters.")
    return storable(text)
