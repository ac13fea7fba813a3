"""The manual as the app serves it."""

import re
from urllib.parse import urldefrag, urljoin

from legomem_core.ui.manual.rendering import manual_files, markdown_html, page_html
from legomem_core.ui.manual.routes import EXPLAINED_IN, manual_url


def test_every_link_and_picture_is_served_and_every_anchor_is_there():
    pages = {path: page_html(path) for path in manual_files() if path.endswith(".md")}
    links = {urljoin("/", manual_url(title)) for title in EXPLAINED_IN} | {
        urljoin(f"/manual/{path}", link)
        for path, html in pages.items()
        for link in re.findall(r'<(?:a href|img src)="(?!https?:)([^"]+)"', html)
    }
    assert any(link.endswith(".png") for link in links)
    for link in links - {"/"}:
        path, anchor = urldefrag(link.removeprefix("/manual/"))
        assert path in manual_files(), link
        assert not anchor or f'id="{anchor}"' in pages[path], link


def test_html_stays_text_and_only_shipped_files_are_linked_or_served():
    html = markdown_html("# A `b`?\n# A b\n<b>x</b> [y](../app.py) [z](../README.md)", "docs/a.md")
    assert re.findall(r'(?:id|href)="(.*?)"', html) == ["a-b", "a-b-1", "../README.md"]
    assert "<b>" not in html
    for path in ("app.py", "docs/../pyproject.toml"):
        assert "no such page" in page_html(path)
