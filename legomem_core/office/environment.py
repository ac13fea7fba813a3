"""The office as a team meets it."""

from collections.abc import Sequence
from typing import Any, Self

from legomem_core.office.apps import calendar, excel, mail, pdf_app, system, word_app
from legomem_core.office.changes import changes_between
from legomem_core.office.checks import Ending, judge
from legomem_core.office.formats.listing import lines_of
from legomem_core.office.formats.unreadable import UnreadableError
from legomem_core.office.task import Task
from legomem_core.office.workspace import ToolError, Workspace
from legomem_core.records.runs.environment import Role, ToolResult, Verdict, WorkspaceChange
from legomem_core.records.strings import shorten, storable

APPS = {
    module.APP.name: module.APP for module in (calendar, mail, excel, word_app, pdf_app, system)
}
ROLES = [app.role({}, extended=True) for app in APPS.values()]
MAX_RESULT = 4000


class Office:
    """One task in a workspace of its own, which `close` removes."""

    def __init__(self, task: Task) -> None:
        self._task = task
        stage = task.stage
        self._start = stage.files()
        self._roles = [app.role(self._start, stage.extended) for app in APPS.values()]
        self.workspace = Workspace(self._start, stage.user, stage.now, stage.extended)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def context(self) -> str:
        return f"The user is {self.workspace.user}. {self._task.stage.briefing}"

    @property
    def roles(self) -> Sequence[Role]:
        return self._roles

    def call(self, role: str, tool: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            if role not in APPS:
                raise ToolError(f"No such role. The roles are: {', '.join(APPS)}")
            text = APPS[role].run(self.workspace, tool, arguments)
        except (ToolError, UnreadableError) as error:
            return _failure(str(error))
        except OSError as error:  # its own message would hold the absolute path
            return _failure(f"That path cannot be used: {error.strerror}.")
        return ToolResult(text=shorten(storable(text), MAX_RESULT))

    def verdict(self, answer: str) -> Verdict | None:
        if not self._task.checks:
            return None
        return judge(self._task.checks, Ending(self._start, self.workspace.files(), answer))

    def changes(self) -> list[WorkspaceChange]:
        return changes_between(self._start, self.workspace.files())

    def describe(self) -> dict[str, str]:
        """The text of each file that holds any, by path."""
        files = self.workspace.files()
        texts = {path: "\n".join(lines_of(path, content)) for path, content in files.items()}
        return {path: text for path, text in texts.items() if text}

    def close(self) -> None:
        self.workspace.close()


def _failure(message: str) -> ToolResult:
    return ToolResult(text=shorten(storable(f"Error: {message}"), MAX_RESULT), error=True)
