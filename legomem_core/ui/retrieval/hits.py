"""One retrieved unit as HTML: its rank, its score and parts, its words and its cost."""

import re
from collections.abc import Sequence

from legomem_core.records.recall import Hit, Parts, SubtaskHit, UnitHit
from legomem_core.records.strings import one_line
from legomem_core.ui.colours import WARNING, chip
from legomem_core.ui.links import url
from legomem_core.ui.safe import esc

_SHOWN_CHARACTERS, _SHOWN_WORDS = 160, 8
_SLIGHT_LETTERS = 3
"""Words this short are listed as matched, but highlighting them would hide the others."""


def text_of(hit: Hit) -> str:
    assert isinstance(hit, UnitHit | SubtaskHit)
    return hit.task if isinstance(hit, UnitHit) else hit.description


def hit_html(hit: Hit, marks: Sequence[str], *, differs: bool, several_queries: bool) -> str:
    """`marks` are chips. With `several_queries` the row says which step found it."""
    inherited = isinstance(hit, SubtaskHit) and hit.via_parent
    facts = [parts_text(hit.parts), f"{hit.tokens:,} tokens" + ", shortened" * hit.shortened]
    lines = [" · ".join(filter(None, facts))]
    if hit.matched:
        lines.append(f"matched: {one_line(', '.join(hit.matched[:_SHOWN_WORDS]))}")
    if several_queries:
        lines.append(f"found by: {one_line(hit.query, 70)}")
    chips = [
        *marks,
        chip(f"by link: {hit.link.kind}") if hit.link else "",
        chip("pending: preview", WARNING) if hit.status == "pending" else "",
        chip(hit.resolution) if hit.resolution != "done" else "",
    ]
    telling = [] if inherited else [word for word in hit.matched if len(word) > _SLIGHT_LETTERS]
    label = _highlighted(one_line(text_of(hit), _SHOWN_CHARACTERS), telling)
    return (
        f'<div class="lens-hit{" lens-differs" * differs}" data-id="{esc(hit.id)}">'
        f'<b class="lens-rank">{hit.rank}</b><div>{unit_anchor(hit.unit, label, text_of(hit))}'
        f'<div class="lens-facts"><b>{hit.score:.3f}</b>{" (its parent’s)" * inherited} '
        f"<span>{'<br>'.join(map(esc, lines))}</span> {' '.join(chips)}</div></div></div>"
    )


def parts_text(parts: Parts) -> str:
    named = parts.model_dump(include={"cosine", "words", "outline", "topic", "reranker"})
    shown = [f"{name} {value:.2f}" for name, value in named.items() if value is not None]
    return " · ".join(["exact match"] * parts.exact + shown)


def unit_anchor(unit_id: str, label_html: str, whole_text: str = "") -> str:
    address, title = esc(url("review", unit=unit_id)), esc(one_line(whole_text, 1000))
    return f'<a class="lens-link" href="{address}" target="_blank" title="{title}">{label_html}</a>'


def _highlighted(text: str, words: Sequence[str]) -> str:
    if not words:
        return esc(text)
    whole_words = "|".join(map(re.escape, words))
    pieces = map(esc, re.split(rf"\b({whole_words})\b", text, flags=re.IGNORECASE))
    return "".join(f"<mark>{p}</mark>" if place % 2 else p for place, p in enumerate(pieces))
