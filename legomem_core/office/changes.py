"""What differs between two states of a workspace."""

from collections import Counter

from legomem_core.office.formats.listing import lines_of
from legomem_core.office.workspace import Files
from legomem_core.records.runs.environment import WorkspaceChange


def changes_between(before: Files, after: Files) -> list[WorkspaceChange]:
    """A file that was saved again with the same text has not changed."""
    changes = []
    for path in sorted(before.keys() | after.keys()):
        if path not in before:
            origin = _path_of(after[path], before, absent_from=after)
            detail = f"moved from {origin}" if origin else "\n".join(lines_of(path, after[path]))
            changes.append(WorkspaceChange(kind="added", path=path, detail=detail))
        elif path not in after:
            target = _path_of(before[path], after, absent_from=before)
            detail = f"moved to {target}" if target else ""
            changes.append(WorkspaceChange(kind="removed", path=path, detail=detail))
        elif before[path] != after[path]:
            old, new = lines_of(path, before[path]), lines_of(path, after[path])
            if old != new:
                changes.append(WorkspaceChange(kind="changed", path=path, detail=_diff(old, new)))
    return changes


def _path_of(content: bytes, files: Files, absent_from: Files) -> str:
    return next((p for p in files if p not in absent_from and files[p] == content), "")


def _diff(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    gone = [f"- {line}" for line in (Counter(old) - Counter(new)).elements()]
    added = [f"+ {line}" for line in (Counter(new) - Counter(old)).elements()]
    return "\n".join(gone + added) or "the same lines in another order"
