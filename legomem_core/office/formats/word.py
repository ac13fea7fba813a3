"""Word documents, as their paragraphs."""

import re
from collections.abc import Iterable
from io import BytesIO
from typing import TYPE_CHECKING

from legomem_core.office.formats.limits import opened_archive
from legomem_core.office.formats.unreadable import reading

if TYPE_CHECKING:
    from docx.document import Document

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_paragraphs(content: bytes) -> list[str]:
    return [paragraph.text for paragraph in _opened(content).paragraphs]


def write_paragraphs(paragraphs: Iterable[str], after: bytes | None = None) -> bytes:
    """A new document, or the document `after` with these paragraphs at its end."""
    document = _opened(after)
    for text in paragraphs:
        document.add_paragraph(NOT_IN_XML.sub("", text))
    return _to_bytes(document)


def with_replacement(content: bytes, old: str, new: str) -> bytes:
    document = _opened(content)
    for paragraph in document.paragraphs:
        if old in paragraph.text:
            paragraph.text = paragraph.text.replace(old, new)
    return _to_bytes(document)


def _opened(content: bytes | None) -> "Document":
    import docx

    with reading("Word document"):
        if not content:
            return docx.Document()
        opened_archive(content).close()
        document = docx.Document(BytesIO(content))
        if document.element.body is None:
            raise ValueError("it has no body")
        return document


def _to_bytes(document: "Document") -> bytes:
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()
