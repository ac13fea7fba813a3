"""The pdf role, which also reads pictures."""

from pathlib import PurePosixPath

from legomem_core.office.formats import image
from legomem_core.office.formats.conversion import SOURCES, TARGETS, convert, text_of
from legomem_core.office.tool_schemas import App
from legomem_core.office.workspace import ToolError, Workspace

APP = App(
    "pdf",
    "reads what a .pdf file says; exports a finished document as PDF",
    (".pdf", *image.SUFFIXES),
    further="reads the text in images; converts between PDF, Word and image",
    examples={"What does the lease say about pets?": ["pdf: Read data/lease.pdf about pets"]},
)


@APP.reads
def read_pdf(workspace: Workspace, file: str) -> str:
    """Its text."""
    return _text(workspace, workspace.existing(file, ".pdf")) or "The PDF holds no text."


@APP.writes
def export_pdf(workspace: Workspace, file: str) -> str:
    """Saves a .docx or .xlsx file as a PDF of the same name, beside it."""
    source = workspace.existing(file, ".docx", ".xlsx", ".txt")
    target = str(PurePosixPath(source).with_suffix(".pdf"))
    workspace.write(target, convert(source, workspace.read(source), ".pdf"))
    return f"Created {target}"


@APP.extended
@APP.reads
def read_image(workspace: Workspace, file: str) -> str:
    """The text in a .jpg or .png file."""
    return _text(workspace, workspace.existing(file, *image.SUFFIXES)) or "No text was found."


@APP.extended
@APP.writes
def convert_file(workspace: Workspace, file: str, to: str) -> str:
    """to: a new .pdf, .docx, .txt, .jpg or .png file, for all of the content."""
    source, suffix = workspace.existing(file, *SOURCES), PurePosixPath(to).suffix.lower()
    if suffix not in TARGETS:
        raise ToolError(f"to must be a file that ends in one of: {', '.join(TARGETS)}")
    target = workspace.vacant(to, suffix)
    workspace.write(target, convert(source, workspace.read(source), suffix))
    return f"Created {target}"


def _text(workspace: Workspace, path: str) -> str:
    return "\n".join(text_of(path, workspace.read(path)))
