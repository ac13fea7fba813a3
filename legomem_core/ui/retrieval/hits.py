"""What is given, as HTML: a unit with its rank, score, words and cost; a rule with its reason."""

import re
from collections.abc import Sequence

from legomem_core.records.recall import Advice, Hit, Parts, SubtaskHit, UnitHit
from legomem_core.records.strings import one_line
from legomem_core.records.unit import kind_of
from legomem_core.ui.colours import BAD, GREY, SKILL, WARNING, chip
from legomem_core.ui.links import url
from legomem_core.ui.safe import esc

_SHOWN_CHARACTERS, _SHOWN_WORDS = 160, 8
_SLIGHT_LETTERS = 3
"""Words this short are listed as matched, but highlighting them would hide the others."""


def text_of(hit: Hit) -> str:
    assert isinstance(hit, UnitHit | SubtaskHit)
    return hit.task if isinstance(hit, UnitHit) else hit.description


def hit_html(
    hit: Hit, marks: Sequence[str], *, differs: bool = False, several_queries: bool = False
) -> str:
    """`marks` are chips. With `several_queries` the row says which step found it."""
    inherited = isinstance(hit, SubtaskHit) and hit.via_parent
    facts = [parts_text(hit.parts), f"{hit.tokens:,} tokens" + ", shortened" * hit.shortened]
    lines = [" · ".join(filter(None, facts))]
    if hit.matched:
        lines.append(f"matched: {one_line(', '.join(hit.matched[:_SHOWN_WORDS]))}")
    if hit.parts.found_by and not inherited:
        lines.append(f"found by its request: {one_line(hit.parts.found_by, _SHOWN_CHARACTERS)}")
    if several_queries:
        lines.append(f"found by: {one_line(hit.query, 70)}")
    skill = "skill" if hit.id == hit.unit else "part of a skill"
    chips = [
        chip(skill, SKILL) if kind_of(hit.unit) == "skill" else "",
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


def advice_html(advice: Advice, hits: Sequence[Hit], marks: Sequence[str] = ()) -> str:
    """Its reason names one of `hits`, the rows above it, by its rank and not by its id."""
    why = advice.why
    for hit in hits:
        why = why.replace(f" {hit.id} ", f" no. {hit.rank} ")
    link = unit_anchor(advice.id, esc(one_line(advice.text, 2 * _SHOWN_CHARACTERS)), advice.text)
    chips = " ".join([chip(advice.kind, BAD if advice.kind == "pitfall" else GREY), *marks])
    return (
        f'<div class="lens-hit lens-advice" data-id="{esc(advice.id)}"><div>{link}'
        f'<div class="lens-facts"><span>{esc(why)}</span> {chips}</div></div></div>'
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
