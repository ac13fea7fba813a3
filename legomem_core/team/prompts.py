"""The team's prompts. Values are inserted as they are and never read as templates."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from legomem_core.records.runs.environment import Tool
from legomem_core.records.strings import as_reply


def render(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.jinja").render(values).strip()


def signature(tool: Tool) -> str:
    """As in `find(text, day?: YYYY-MM-DD)`: a fifth of the tokens of the tool's JSON schema."""
    required = tool.parameters.get("required", [])
    arguments = []
    for name, schema in tool.parameters.get("properties", {}).items():
        hint = schema.get("description") or "|".join(map(str, schema.get("enum", [])))
        arguments.append(name + ("" if name in required else "?") + (f": {hint}" if hint else ""))
    return f"{tool.name}({', '.join(arguments)})"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("legomem_core.team"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["signature"] = signature
    templates.filters["as_reply"] = as_reply
    return templates
