"""PDFs, as their lines of text."""

import textwrap
from collections.abc import Iterable
from io import BytesIO

from legomem_core.office.formats.limits import check_bytes, check_pages
from legomem_core.office.formats.unreadable import reading

LINE_WIDTH = 90
LINES_PER_PAGE = 48


def read_lines(content: bytes) -> list[str]:
    from pypdf import PdfReader

    with reading("PDF"):
        pages = PdfReader(BytesIO(content)).pages
        check_pages(len(pages))
        unpacked = 0
        for page in pages:
            stream = page.get_contents()
            unpacked += 0 if stream is None else len(stream.get_data())
            check_bytes(unpacked)
        return [line for page in pages for line in page.extract_text().splitlines()]


def write_lines(paragraphs: Iterable[str]) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    lines = [line for text in paragraphs for line in textwrap.wrap(text, LINE_WIDTH) or [""]]
    buffer = BytesIO()
    canvas = Canvas(buffer, invariant=True)
    for first in range(0, len(lines) or 1, LINES_PER_PAGE):
        page = canvas.beginText(60, 780)
        page.setFont("Helvetica", 11, leading=15)
        for line in lines[first : first + LINES_PER_PAGE]:
            page.textLine(line)
        canvas.drawText(page)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()
