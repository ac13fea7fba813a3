"""A small table of figures."""

from collections.abc import Iterable

from legomem_core.ui.safe import esc


def table_html(header: Iterable[str], rows: Iterable[Iterable[str]], title: str = "") -> str:
    caption = f"<caption>{esc(title)}</caption>" if title else ""
    head = "".join(f"<th>{esc(cell)}</th>" for cell in header)
    cells = ("".join(f"<td>{esc(cell)}</td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    return f'<table class="lm-table">{caption}<tr>{head}</tr>{body}</table>'
