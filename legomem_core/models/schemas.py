"""JSON schemas in the subset that OpenAI's strict mode accepts."""

from typing import Any

Schema = dict[str, Any]

_KEPT = {"type", "enum", "const", "description"}
_NOT_EXPRESSIBLE = {"oneOf", "allOf", "not", "if", "prefixItems", "patternProperties"}


class _NotStrictError(Exception):
    pass


def response_format(schema: Schema) -> Schema:
    """Strict where that keeps the schema's meaning. Otherwise the schema is sent as it is.

    Strict mode has no free-form objects, and would make a model fill in an optional field that
    has no default. Limits and patterns are dropped: the reply is validated when it is read.
    """
    try:
        body = {"schema": _strict(schema), "strict": schema.get("type") == "object"}
    except _NotStrictError:
        body = {"schema": schema, "strict": False}
    return {"type": "json_schema", "json_schema": {"name": "reply", **body}}


def _strict(schema: Schema | bool) -> Schema:
    if isinstance(schema, bool) or _NOT_EXPRESSIBLE & schema.keys():
        raise _NotStrictError
    strict = {word: value for word, value in schema.items() if word in _KEPT}
    if "$defs" in schema:
        strict["$defs"] = {name: _strict(part) for name, part in schema["$defs"].items()}
    if "$ref" in schema:
        strict.pop("description", None)
        return strict | {"$ref": schema["$ref"]}
    if "anyOf" in schema:
        return strict | {"anyOf": _told_apart([_strict(part) for part in schema["anyOf"]])}
    if "type" not in schema:
        return strict | {"type": _type_of_choices(schema)}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if "array" in types:
        strict["items"] = _strict(schema.get("items", True))
    if "object" in types:
        strict |= _closed_object(schema)
    return strict


def _told_apart(branches: list[Schema]) -> list[Schema]:
    """OpenAI refuses objects in an `anyOf` that share their first key, unless its value tells them
    apart. So in such objects a field that does is moved to the front."""
    by_first_key: dict[str, list[Schema]] = {}
    for branch in branches:
        if fields := branch.get("properties"):
            by_first_key.setdefault(next(iter(fields)), []).append(branch)
    for alike in (group for group in by_first_key.values() if len(group) > 1):
        name = next((name for name in alike[0]["properties"] if _discriminates(name, alike)), None)
        if name is None:
            raise _NotStrictError
        for branch in alike:
            branch["properties"] = {name: branch["properties"][name]} | branch["properties"]
            branch["required"] = list(branch["properties"])
    return branches


def _discriminates(name: str, branches: list[Schema]) -> bool:
    fields = [branch["properties"].get(name, {}) for branch in branches]
    choices = [[field["const"]] if "const" in field else field.get("enum", []) for field in fields]
    values = [repr(value) for own in choices for value in own]
    return all(choices) and len(set(values)) == len(values)


def _type_of_choices(schema: Schema) -> str:
    choices = schema.get("enum") or [schema.get("const")]
    if not all(isinstance(choice, str) for choice in choices):
        raise _NotStrictError
    return "string"


def _closed_object(schema: Schema) -> Schema:
    fields = schema.get("properties", {})
    free_form = schema.get("additionalProperties", "properties" not in schema) is not False
    strict = {name: _strict(field) for name, field in fields.items()}
    optional = fields.keys() - set(schema.get("required", []))
    if free_form or any("default" not in fields[name] for name in optional):
        raise _NotStrictError
    return {"properties": strict, "required": list(fields), "additionalProperties": False}
