"""WorkBench stores calls and runs as Python source. This parses it, and runs none of it."""

import ast
import warnings
from typing import Any

from legomem_core.records.strings import one_line
from legomem_core.workbench.environment import Call

_WRAPPERS = ("array", "Timestamp", "int64", "float64")
"""What NumPy and pandas print around a value."""


def parse_value(text: str) -> Any:
    """Literals, and `AgentAction(...)` as a dictionary. Anything else raises ValueError."""
    return _value(_expression(text))


def parse_call(text: str) -> Call:
    """From `app.tool.func(name="value")`, in which a value may hold raw line breaks."""
    match _expression(text.replace("\n", "\\n")):
        case ast.Call(ast.Attribute(ast.Attribute(ast.Name(app), tool), "func"), [], keywords):
            return f"{app}.{tool}", _named(keywords)
    raise ValueError(f"{one_line(text, 60)!r} is no call of a tool")


def _expression(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"{one_line(text, 60)!r} cannot be parsed") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name("nan"):
            return None
        case ast.List(items) | ast.Tuple(items):
            return [_value(item) for item in items]
        case ast.Dict(keys, values):
            return {str(_value(k)): _value(v) for k, v in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("AgentAction"), [], keywords):
            return _named(keywords)
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np"), name), [inner]) if (
            name in _WRAPPERS
        ):
            return _value(inner)
    raise ValueError("It holds code where a value should be")


def _named(keywords: list[ast.keyword]) -> dict[str, Any]:
    return {str(keyword.arg): _value(keyword.value) for keyword in keywords}
