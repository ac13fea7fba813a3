"""What is given, as HTML: a unit with its rank, score, words and cost; a rule with its reason."""

import re
from collections.abc import Sequence

from legomem_core.records.recall import Advice, Hit, Parts, SubtaskHit, UnitHit
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import kind_of
from legomem_core.text.sentences import SMALL_WORDS
from legomem_core.ui.colours import BAD, GREY, SKILL, WARNING, chip
from legomem_core.ui.links import url
from legomem_core.ui.safe import esc

PART_NAMES = {
    "cosine": "cosine",
    "meaning": "meaning",
    "words": "words",
    "outline": "kind of task",
    "topic": "topic",
    "reranker": "reranker",
}
_SHOWN_CHARACTERS = 160
_RESOLUTIONS = {
    "answered": "ended with an answer",
    "declined": "ended with a refusal",
    "handed off": "ended with a hand-off",
}


def text_of(hit: Hit) -> str:
    assert isinstance(hit, UnitHit | SubtaskHit)
    return hit.task if isinstance(hit, UnitHit) else hit.description


def hit_html(hit: Hit, marks: Sequence[str]) -> str:
    """`marks` are chips."""
    facts = parts_text(hit.parts)
    request = _highlighted(one_line(hit.parts.found_by, _SHOWN_CHARACTERS), hit.matched)
    nearest = f"<div><span>Its nearest past request: “{request}”</span></div>" * bool(request)
    return (
        f'<div class="lens-hit" data-id="{esc(hit.id)}"><b class="lens-rank">{hit.rank}</b><div>'
        f'{hit_link(hit, [] if request else hit.matched)}<div class="lens-facts">'
        f"<b>Score {score_text(hit)}</b> <span>{facts}</span> {' '.join(hit_chips(hit, marks))}"
        f"{nearest}</div></div></div>"
    )


def score_text(hit: Hit) -> str:
    """Only the same text is shown as 1."""
    return f"{hit.score if hit.score >= 1 else min(hit.score, 0.99):.2f}"


def hit_link(hit: Hit, matched: Sequence[str]) -> str:
    label = _highlighted(one_line(text_of(hit), _SHOWN_CHARACTERS), matched)
    cost = counted(hit.tokens, "token") + ", shortened" * hit.shortened
    return f'{unit_anchor(hit.unit, label, text_of(hit))} <span class="lens-cost">{cost}</span>'


def hit_chips(hit: Hit, marks: Sequence[str]) -> list[str]:
    skill = "skill" if hit.id == hit.unit else "part of a skill"
    return [
        *[chip(skill, SKILL)] * (kind_of(hit.unit) == "skill"),
        *marks,
        *([chip(f"reached by a link: {hit.link.kind}")] if hit.link else []),
        *[chip("pending: preview", WARNING)] * (hit.status == "pending"),
        *([chip(_RESOLUTIONS[hit.resolution])] if hit.resolution != "done" else []),
    ]


def advice_html(
    advice: Advice, hits: Sequence[Hit], marks: Sequence[str] = (), whose: str = ""
) -> str:
    """Its reason names one of `hits`, the rows above it, by its rank and not by its id."""
    why = advice.why
    for hit in hits:
        why = why.replace(f" {hit.id} ", f" {whose}no. {hit.rank} ")
    link = unit_anchor(advice.id, esc(one_line(advice.text, 2 * _SHOWN_CHARACTERS)), advice.text)
    chips = " ".join([chip(advice.kind, BAD if advice.kind == "pitfall" else GREY), *marks])
    return (
        f'<div class="lens-hit lens-advice" data-id="{esc(advice.id)}"><div>{link}'
        f'<div class="lens-facts"><span>{esc(why)}</span> {chips}</div></div></div>'
    )


def parts_text(parts: Parts) -> str:
    """The meaning is the cosine as it counts in the score, so it takes the cosine's place."""
    if parts.exact:
        return "the very same text"
    named = parts.model_dump(include=set(PART_NAMES), exclude_none=True)
    shown = [name for name in named if name != "cosine" or "meaning" not in named]
    return " · ".join(f"{PART_NAMES[name]} {named[name]:.2f}" for name in shown)


def unit_anchor(unit_id: str, label_html: str, whole_text: str = "") -> str:
    address, title = esc(url("review", unit=unit_id)), esc(one_line(whole_text, 1000))
    return f'<a class="lens-link" href="{address}" target="_blank" title="{title}">{label_html}</a>'


def _highlighted(text: str, matched: Sequence[str]) -> str:
    words = [word for word in matched if word.lower() not in SMALL_WORDS]
    if not words:
        return esc(text)
    whole_words = "|".join(map(re.escape, words))
    pieces = map(esc, re.split(rf"\b({whole_words})\b", text, flags=re.IGNORECASE))
    return "".join(f"<mark>{p}</mark>" if place % 2 else p for place, p in enumerate(pieces))
