"""Turns functions into tools: a schema for the model, and lenient reading of its arguments."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from legomem_core.office.formats.listing import lines_of
from legomem_core.office.formats.word import NOT_IN_XML
from legomem_core.office.workspace import Files, ToolError, Workspace
from legomem_core.records.runs.environment import Role, Tool
from legomem_core.records.strings import one_line, storable

Function = Callable[..., str]

MAX_ARGUMENT = 20_000
_MOST_ITEMS = 24  # asked of the model, not checked: a small one would go on for ever
# Held to a string where it would write a number, a small model writes ":" and loses the number.
_MAY_BE_NUMBERS = ("id", "row", "value", "values")


@dataclass(frozen=True)
class Action:
    """A function of a workspace and of texts or lists of texts. Its docstring describes it."""

    function: Function
    changes_state: bool
    extended: bool = False

    @property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]

    @property
    def usage(self) -> str:
        names = (p.name if _required(p) else f"{p.name}?" for p in self.parameters)
        return f"{self.function.__name__}({', '.join(names)})"

    @property
    def tool(self) -> Tool:
        return Tool(
            name=self.function.__name__,
            description=inspect.getdoc(self.function) or "",
            parameters={
                "type": "object",
                "properties": {p.name: _schema(p) for p in self.parameters},
                "required": [p.name for p in self.parameters if _required(p)],
                "additionalProperties": False,
            },
            changes_state=self.changes_state,
        )

    def run(self, workspace: Workspace, arguments: dict[str, Any]) -> str:
        given = {name.lower(): value for name, value in arguments.items() if value is not None}
        if unknown := sorted(given.keys() - {p.name for p in self.parameters}):
            raise ToolError(f"Unknown argument {one_line(unknown[0], 30)}. Call {self.usage}.")
        if missing := [p.name for p in self.parameters if _required(p) and p.name not in given]:
            raise ToolError(f"Missing {' and '.join(missing)}. Call {self.usage}.")
        values = {
            p.name: (_text if p.annotation is str else _texts)(p.name, given[p.name])
            for p in self.parameters
            if p.name in given
        }
        return self.function(workspace, **values)


@dataclass
class App:
    """A role and its tools."""

    name: str
    description: str
    suffixes: tuple[str, ...] = ()
    """Of the files that it works on."""
    further: str = ""
    """What it also does on an extended stage."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    """Plans for tasks that are in no family."""
    actions: dict[str, Action] = field(default_factory=dict)

    def reads(self, function: Function) -> Function:
        self.actions[function.__name__] = Action(function, changes_state=False)
        return function

    def writes(self, function: Function) -> Function:
        self.actions[function.__name__] = Action(function, changes_state=True)
        return function

    def extended(self, function: Function) -> Function:
        """Offer a tool only on an extended stage: each further choice misleads a small model."""
        self.actions[function.__name__] = replace(self.actions[function.__name__], extended=True)
        return function

    def role(self, files: Files, extended: bool) -> Role:
        return Role(
            name=self.name,
            description=self.description
            + (f"; {self.further}" if extended and self.further else ""),
            tools=[action.tool for action in self._offered(extended).values()],
            holds=", ".join(
                _held(p, files[p]) for p in sorted(files) if p.lower().endswith(self.suffixes)
            ),
            examples=self.examples,
        )

    def run(self, workspace: Workspace, tool: str, arguments: dict[str, Any]) -> str:
        actions = self._offered(workspace.extended)
        if tool not in actions:
            usages = ", ".join(action.usage for action in actions.values())
            raise ToolError(f"The {self.name} role has no such tool. It has: {usages}")
        return actions[tool].run(workspace, arguments)

    def _offered(self, extended: bool) -> dict[str, Action]:
        return {name: a for name, a in self.actions.items() if extended or not a.extended}


def single_line(name: str, text: str) -> str:
    """For headers and titles, where a line break would start another field."""
    if len(text.splitlines()) != 1:
        raise ToolError(f"{name} must be one line of text, and not empty.")
    return text


def _held(path: str, content: bytes) -> str:
    """A sheet with its headings, which say what it is for and how a row is laid out."""
    headings = lines_of(path, content)[:1] if path.lower().endswith(".xlsx") else ()
    return path + "".join(f" ({one_line(line, 100)})" for line in headings)


def _schema(parameter: inspect.Parameter) -> dict[str, Any]:
    text = {"type": ["string", "number"] if parameter.name in _MAY_BE_NUMBERS else "string"}
    if parameter.annotation is str:
        return text
    return {"type": "array", "items": text, "maxItems": _MOST_ITEMS}


def _required(parameter: inspect.Parameter) -> bool:
    return parameter.default is inspect.Parameter.empty


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ToolError(f"{name} must be text.")
    too_long = ToolError(f"{name} is longer than {MAX_ARGUMENT} characters.")
    try:
        text = str(value).strip()
    except ValueError:  # Python writes no integer of thousands of digits
        raise too_long from None
    if len(text) > MAX_ARGUMENT:
        raise too_long
    return NOT_IN_XML.sub("", storable(text))


def _texts(name: str, value: Any) -> list[str]:
    if isinstance(value, str):
        value = value.split("|" if "|" in value else ",")
    if not isinstance(value, list) or not value:
        raise ToolError(f'{name} must be a list of texts, as in ["a","b"].')
    return [_text(f"Each of {name}", "" if item is None else item) for item in value]
