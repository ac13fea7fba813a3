"""The tools that a log says were on offer, in the shape of any of the common APIs.

They have no part in a trajectory's id, so a plain second import does not add them to a stored run.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from legomem_core.ingest.messages.call_pairing import arguments_of
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, parsed
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import ToolDeclaration

_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "params")
_GROUPS = ("tools", "function_declarations", "functionDeclarations")


def declarations(written: list[Any]) -> list[ToolDeclaration]:
    """One for each name. Where a tool is declared twice, the later fills the first one's gaps."""
    found: dict[str, Json] = {}
    for fields in _listed(written):
        if name := label(fields.get("name")):
            found[name] = _stated(fields) | found.get(name, {})
    return [ToolDeclaration(name=name, **stated) for name, stated in found.items()]


def _listed(written: Any) -> Iterator[Json]:
    """Gemini, MCP servers and namespaces list their tools in groups; any level may be JSON text."""
    value = parsed(written)
    if isinstance(value, list):
        for item in value:
            yield from _listed(item)
    elif group := first(mapping(value), *_GROUPS):
        yield from _listed(group)
    elif isinstance(value, dict):
        yield value | mapping(first(value, "function", "custom", "toolSpec"))


def _stated(fields: Json) -> Json:
    stated: Json = {}
    if description := label(first(fields, "description", "doc")):
        stated["description"] = description
    schema = mapping(parsed(first(fields, *_SCHEMAS)))
    with suppress(LegomemError):  # a schema that is nested too deeply costs only itself
        if schema:
            stated["parameters"] = arguments_of(schema.get("json", schema))[0]
    hints = fields | mapping(fields.get("annotations"))
    if isinstance(read_only := first(hints, "readOnlyHint", "read_only_hint", "read_only"), bool):
        stated["read_only"] = read_only
    elif first(hints, "destructiveHint", "destructive_hint") is True:
        stated["read_only"] = False
    return stated
