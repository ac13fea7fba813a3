"""Word documents, as their paragraphs."""

from collections.abc import Iterable
from io import BytesIO

import docx
from docx.document import Document


def read_paragraphs(content: bytes) -> list[str]:
    return [paragraph.text for paragraph in docx.Document(BytesIO(content)).paragraphs]


def write_paragraphs(paragraphs: Iterable[str], after: bytes | None = None) -> bytes:
    """A new document, or the document `after` with these paragraphs at its end."""
    document = docx.Document(BytesIO(after) if after else None)
    for text in paragraphs:
        document.add_paragraph(text)
    return _to_bytes(document)


def with_replacement(content: bytes, old: str, new: str) -> bytes:
    document = docx.Document(BytesIO(content))
    for paragraph in document.paragraphs:
        if old in paragraph.text:
            paragraph.text = paragraph.text.replace(old, new)
    return _to_bytes(document)


def _to_bytes(document: Document) -> bytes:
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()
