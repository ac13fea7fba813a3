"""A file of the manual as a web page. Addresses are the files' paths, so their links just work."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from legomem_core.bank.shipped_files import MANUAL_FOLDER
from legomem_core.ui.safe import esc

README = "README.md"
_SHIPPED = (README, "docs/*.md", "docs/pictures/*.png", "examples/**/*")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width"><style>{styles}</style>
<nav aria-label="Manual"><a href="{root}../">← LEGOMem Studio</a>{contents}</nav>
<main>{body}</main></html>"""


@cache
def manual_files() -> dict[str, Path]:
    """All that is served, by its path in the repository."""
    found = (file for pattern in _SHIPPED for file in sorted(MANUAL_FOLDER.glob(pattern)))
    kept = (file for file in found if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(MANUAL_FOLDER).as_posix(): file for file in kept}


def page_html(path: str) -> str:
    if path not in manual_files():
        title, body = "Not found", "<h1>Not found</h1><p>The manual has no such page.</p>"
    elif path.endswith(".md"):
        title, body = _title(path), markdown_html(_text(path), path)
    else:
        title, body = path, f"<h1>{esc(path)}</h1><pre><code>{esc(_text(path))}</code></pre>"
    root = "../" * path.count("/")
    contents = "".join(
        f'<a href="{root}{page}"{" aria-current=page" * (page == path)}>{esc(_title(page))}</a>'
        for page in _pages()
    )
    styles = Path(__file__).with_name("manual.css").read_text("utf-8")
    return _PAGE.format(title=esc(title), styles=styles, root=root, contents=contents, body=body)


def markdown_html(text: str, path: str) -> str:
    """Headings get GitHub's anchors. A link to a file that is not shipped becomes plain text."""
    tokens, seen = _MARKDOWN.parse(text), Counter[str]()
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            words = "".join(child.content for child in tokens[place + 1].children or ())
            anchor = re.sub(r"[^\w -]", "", words).lower().replace(" ", "-")
            token.attrSet("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
        _drop_dead_links(token.children or (), posixpath.dirname(path))
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _drop_dead_links(tokens: Sequence[Token], folder: str) -> None:
    for token in tokens:
        if token.type == "link_open":
            link = urlsplit(str(token.attrs["href"]))
            target = posixpath.normpath(posixpath.join(folder, unquote(link.path)))
            if link.path and not link.scheme and target not in manual_files():
                del token.attrs["href"]


def _pages() -> list[str]:
    """In the order in which the README last names them, which is that of its table."""
    readme = _text(README)
    pages = [path for path in manual_files() if path.startswith("docs/") and path.endswith(".md")]
    return [README, *sorted(pages, key=lambda path: readme.rfind(f"({path})") % len(readme))]


def _title(path: str) -> str:
    heading = re.search(r"^# (.+)", _text(path), re.MULTILINE)
    return "Introduction" if path == README else heading[1] if heading else path


def _text(path: str) -> str:
    return manual_files()[path].read_text("utf-8", errors="replace")
