"""How an environment describes itself and what happened in it."""

from typing import Any, Literal

from legomem_core.records.base import Record


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema of an object."""
    changes_state: bool = False


class Role(Record):
    name: str
    description: str
    tools: list[Tool]
    holds: str = ""
    """What the role can reach in this task, such as its files."""
    examples: dict[str, list[str]] = {}
    """Plans by task, which show the orchestrator what the role is for. Every arm sees them."""


class ToolResult(Record):
    text: str
    error: bool = False


class Verdict(Record):
    passed: bool
    reasons: list[str] = []
    """What the checker found wrong."""


class WorkspaceChange(Record):
    kind: Literal["added", "changed", "removed"]
    path: str
    detail: str = ""
