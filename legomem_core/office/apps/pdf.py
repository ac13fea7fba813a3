"""The pdf role."""

from pathlib import PurePosixPath

from legomem_core.office.formats.listing import lines_of
from legomem_core.office.formats.pdf import read_lines, write_lines
from legomem_core.office.tools import App
from legomem_core.office.workspace import Workspace

APP = App("pdf", "exports documents as PDF; reads .pdf files", ".pdf")


@APP.reads
def read_pdf(workspace: Workspace, file: str) -> str:
    """Its text."""
    content = workspace.read(workspace.existing(file, ".pdf"))
    return "\n".join(read_lines(content)) or "The PDF holds no text."


@APP.writes
def export_pdf(workspace: Workspace, file: str) -> str:
    """Saves a .docx or .xlsx file as a PDF of the same name, beside it."""
    source = workspace.existing(file, ".docx", ".xlsx", ".txt")
    target = str(PurePosixPath(source).with_suffix(".pdf"))
    workspace.write(target, write_lines(lines_of(source, workspace.read(source))))
    return f"Created {target}"
