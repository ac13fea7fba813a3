"""Reading a value of a log that may not have the type that its format promises."""

import json
from typing import Any

from legomem_core.ingest.files.decoding import clean

Json = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)


def label(value: Any) -> str:
    """A name or an id as text. A spreadsheet's 7.0 is 7."""
    if isinstance(value, str):
        return (value if value.isascii() and "\x00" not in value else clean(value)).strip()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, int | float) else ""


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    """The objects of a list. One object alone counts as a list of it."""
    if isinstance(value, list):
        return [item for item in value if isinstance(item, dict)]
    return [value] if isinstance(value, dict) else []


def first(fields: Json, *names: str) -> Any:
    for name in names:
        if (value := fields.get(name)) is not None and value != "":
            return value
    return None


def parsed(value: Any) -> Any:
    """The object or list that a text holds as JSON; anything else as it is."""
    if isinstance(value, str) and (text := value.strip()).startswith(("{", "[")):
        try:
            found, end = _DECODER.raw_decode(text)
        except (ValueError, RecursionError):
            return value
        return found if end == len(text) else value
    return value


def is_true(value: Any) -> bool:
    return value is True or (isinstance(value, str) and value.lower() == "true")
