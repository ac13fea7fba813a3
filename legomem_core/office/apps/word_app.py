"""The word role."""

from legomem_core.office.formats.word import read_paragraphs, with_replacement, write_paragraphs
from legomem_core.office.tool_schemas import App
from legomem_core.office.workspace import ToolError, Workspace

APP = App("word", "reads, writes and adds to .docx documents", (".docx",))
_LONGEST_DOCUMENT = 200_000


@APP.reads
def read_document(workspace: Workspace, file: str) -> str:
    """Its text."""
    content = workspace.read(workspace.existing(file, ".docx"))
    return "\n".join(read_paragraphs(content)) or "The document is empty."


@APP.writes
def append_text(workspace: Workspace, file: str, text: str) -> str:
    """Adds a paragraph at the end."""
    path = workspace.existing(file, ".docx")
    workspace.write(path, write_paragraphs(text.splitlines(), after=workspace.read(path)))
    return f"Appended to {path}"


@APP.writes
def replace_text(workspace: Workspace, file: str, old: str, new: str) -> str:
    """Everywhere in the document."""
    path = workspace.existing(file, ".docx")
    content = workspace.read(path)
    paragraphs = read_paragraphs(content)
    found = sum(paragraph.count(old) for paragraph in paragraphs) if old else 0
    if not found:
        raise ToolError("old is not in the document. Copy it from one line of read_document.")
    growth = found * (len(new) - len(old))
    if growth > 0 and sum(map(len, paragraphs)) + growth > _LONGEST_DOCUMENT:
        raise ToolError(f"That would make the document over {_LONGEST_DOCUMENT:,} characters long.")
    workspace.write(path, with_replacement(content, old, new))
    return f"Replaced {found} in {path}"


@APP.writes
def create_document(workspace: Workspace, file: str, text: str) -> str:
    """A new file."""
    path = workspace.vacant(file, ".docx")
    workspace.write(path, write_paragraphs(text.splitlines()))
    return f"Created {path}"
