"""Users' text stays text.

Streamlit reads Markdown in labels, captions, alerts and toasts: pass such text through `md`.
`st.text`, `st.code`, `st.dataframe` and the options of `st.selectbox` need nothing.
"""

import html
import re
from collections.abc import Iterable

from legomem_core.records.strings import storable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def md(text: object) -> str:
    """Escape for Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", storable(str(text))).replace("\n", "  \n")


def esc(text: object, quotes: Iterable[str] = ()) -> str:
    """Escape for HTML, and highlight each of `quotes`."""
    plain = storable(str(text))
    wanted = sorted({quote for quote in quotes if quote.strip()}, key=len, reverse=True)
    if not wanted:
        return html.escape(plain)
    pieces = map(html.escape, re.split(f"({'|'.join(map(re.escape, wanted))})", plain))
    return "".join(f"<mark>{p}</mark>" if place % 2 else p for place, p in enumerate(pieces))
