"""The system role: the files under data/. There is no shell."""

from pathlib import PurePosixPath

from legomem_core.office.tool_schemas import App
from legomem_core.office.workspace import ToolError, Workspace, data_path

APP = App(
    "system",
    "moves, renames, copies and deletes files of any kind; reads .txt files",
    (".txt",),
    further="writes .txt files",
    examples={
        "Put draft.docx in the folder old.": ["system: Move data/draft.docx to data/old"],
        "Book a fire drill on Friday at the usual time.": [
            "system: Read the house rules for the time of a fire drill",
            "calendar: Create the fire drill on Friday at that time",
        ],
    },
)
_TEXTS = (".txt", ".md", ".csv", ".ics", ".eml")


@APP.reads
def list_files(workspace: Workspace, folder: str = "") -> str:
    """Paths in a folder, or all."""
    found = workspace.folder(folder)
    if found is None:
        raise ToolError(f"No files in {data_path(folder)}. Leave folder empty to list all files.")
    return "\n".join(workspace.paths(found))


@APP.reads
def read_text(workspace: Workspace, file: str) -> str:
    """A .txt file."""
    path = workspace.existing(file, *_TEXTS)
    return workspace.read(path).decode(errors="replace").strip() or "The file is empty."


@APP.writes
def move_file(workspace: Workspace, file: str, to: str) -> str:
    """to: a folder or a new path."""
    source, target = _copy(workspace, file, to)
    workspace.delete(source)
    return f"Moved to {target}"


@APP.writes
def copy_file(workspace: Workspace, file: str, to: str) -> str:
    """to: a folder or a new path."""
    return f"Copied to {_copy(workspace, file, to)[1]}"


@APP.writes
def delete_file(workspace: Workspace, file: str) -> str:
    """For good."""
    path = workspace.existing(file)
    workspace.delete(path)
    return f"Deleted {path}"


@APP.extended
@APP.writes
def write_text(workspace: Workspace, file: str, text: str) -> str:
    """A new .txt file."""
    suffix = PurePosixPath(file).suffix.lower()
    path = workspace.vacant(file, suffix if suffix in _TEXTS else ".txt")
    workspace.write(path, text.encode())
    return f"Created {path}"


def _copy(workspace: Workspace, file: str, to: str) -> tuple[str, str]:
    source = PurePosixPath(workspace.existing(file))
    target = PurePosixPath(data_path(to))
    if not target.suffix or workspace.folder(to):
        target /= source.name
    path = workspace.vacant(str(target), source.suffix)
    workspace.write(path, workspace.read(str(source)))
    return str(source), path
