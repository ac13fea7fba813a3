"""WorkBench as an agent meets it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from legomem_core.records.runs.environment import Role, ToolResult, Verdict, WorkspaceChange
from legomem_core.records.strings import storable
from legomem_core.workbench.apps import analytics, calendar, customers, directory, mail, projects
from legomem_core.workbench.checker import changes_between, judge
from legomem_core.workbench.tables import TODAY, State, WrongCallError

APPS = {m.APP.name: m.APP for m in (calendar, mail, analytics, projects, customers, directory)}
ACTIONS = {name: action for app in APPS.values() for name, action in app.actions.items()}
ROLES = [app.role for app in APPS.values()]
CONTEXT = (
    f"Today is {date.fromisoformat(TODAY):%A} {TODAY}. "
    "Meetings start at 09:00 at the earliest, and end by 18:00."
)

Call = tuple[str, dict[str, Any]]
"""A tool and its arguments."""


class WorkBench:
    """One run of one task. It shares `start` with all others, and never changes it."""

    def __init__(self, start: State, reference: Sequence[Call]) -> None:
        self._start = start
        self._reference = reference
        self._state = dict(start)

    @property
    def context(self) -> str:
        return CONTEXT

    @property
    def roles(self) -> Sequence[Role]:
        return ROLES

    def call(self, role: str, tool: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            if role not in APPS:
                raise WrongCallError(f"No such role. The roles are: {', '.join(APPS)}")
            actions = APPS[role].actions
            if tool not in actions:
                raise WrongCallError(f"The role has no such tool. It has: {', '.join(actions)}")
            return ToolResult(text=actions[tool].run(self._state, arguments))
        except WrongCallError as error:
            return ToolResult(text=storable(str(error)), error=True)

    def verdict(self, answer: str) -> Verdict:
        return judge(state_after(self._start, self._reference), self._state)

    def changes(self) -> list[WorkspaceChange]:
        return changes_between(self._start, self._state)

    def close(self) -> None:
        """It holds nothing but memory."""


def state_after(start: State, calls: Iterable[Call]) -> State:
    """A wrong call changes nothing."""
    state = dict(start)
    for tool, arguments in calls:
        if tool in ACTIONS:
            with suppress(WrongCallError):
                ACTIONS[tool].run(state, arguments)
    return state
