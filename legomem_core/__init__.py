"""Procedural memory for teams of LLM agents.

The names in `__all__` are public and stay. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from legomem_core.bank.bank import Bank
    from legomem_core.bank.guard import check_call
    from legomem_core.records.errors import LegomemError
    from legomem_core.records.protocols import Environment
    from legomem_core.records.recall import RetrievalOptions
    from legomem_core.records.runs.environment import (
        Role,
        Tool,
        ToolResult,
        Verdict,
        WorkspaceChange,
    )
    from legomem_core.records.runs.suite import Suite, SuiteTask

__all__ = [
    "Bank",
    "Environment",
    "LegomemError",
    "RetrievalOptions",
    "Role",
    "Suite",
    "SuiteTask",
    "Tool",
    "ToolResult",
    "Verdict",
    "WorkspaceChange",
    "check_call",
]

_MODULES = {
    "Bank": "bank.bank",
    "check_call": "bank.guard",
    "LegomemError": "records.errors",
    "RetrievalOptions": "records.recall",
    "Environment": "records.protocols",
    **dict.fromkeys(("Suite", "SuiteTask"), "records.runs.suite"),
    **dict.fromkeys(
        ("Role", "Tool", "ToolResult", "Verdict", "WorkspaceChange"), "records.runs.environment"
    ),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `legomem --help` does not load a bank's libraries."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
