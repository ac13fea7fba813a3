"""A run's events, by role, as one piece of HTML."""

from collections.abc import Mapping, Sequence

from legomem_core.records.strings import compact_json, digest, one_line, shorten
from legomem_core.records.trajectory import Event
from legomem_core.ui.colours import BAD, GREY, chip, role_chip, role_colour
from legomem_core.ui.links import url
from legomem_core.ui.safe import esc

MOST_EVENTS = 1000
_FOLD_FROM = 400
_SHOWN = 20_000
_VERBS = {
    "system": "system prompt",
    "user": "",
    "memory": "was given memory",
    "plan": "plans",
    "delegation": "delegates to",
    "thought": "thinks",
    "message": "says",
    "call": "calls",
    "result": "result of",
    "report": "reports",
    "stall": "notices a stall",
    "answer": "answers",
}


def timeline_html(
    events: Sequence[Event],
    marks: Mapping[int, Sequence[str]] | None = None,
    *,
    run: str = "",
    first: int = 0,
) -> str:
    """`marks` outlines the events at these positions, and highlights the quotes in them.

    With the id of the `run`, a link can find each event by its `event_key`.
    """
    marks, end = marks or {}, first + MOST_EVENTS
    blocks = [f'<p class="lm-quiet">… {first:,} earlier events</p>'] if first else []
    blocks += [
        event_html(event, marks.get(place), event_key(run, place) if run else "")
        for place, event in enumerate(events[first:end], first)
    ]
    if len(events) > end:
        blocks.append(f'<p class="lm-quiet">… {len(events) - end:,} more events</p>')
    return "".join(blocks) or '<p class="lm-quiet">No events.</p>'


def event_key(run: str, position: int) -> str:
    return f"{digest(run)[:8]}-{position}"


def event_html(event: Event, quotes: Sequence[str] | None = None, key: str = "") -> str:
    classes = {
        "lm-block": True,
        "lm-nested": event.kind in ("call", "result", "thought", "report"),
        "lm-failed": event.error,
        "lm-marked": quotes is not None,
    }
    colour = GREY if event.kind == "system" else role_colour(event.role)
    names = " ".join(name for name, applies in classes.items() if applies)
    keyed = f' data-event="{key}"' if key else ""
    return f'<div class="{names}"{keyed} style="--c:{colour}">{_content(event, quotes or ())}</div>'


def folded(head: str, text: str, quotes: Sequence[str] = (), *, code: bool = False) -> str:
    """HTML that opens on a click to show `text`."""
    style = "lm-text lm-code" if code else "lm-text"
    return (
        f"<details{' open' if any(quote in text for quote in quotes) else ''}>"
        f'<summary>{head} <span class="lm-quiet">{esc(one_line(text, 70))}</span></summary>'
        f'<div class="{style}">{esc(shorten(text, _SHOWN), quotes)}</div></details>'
    )


def _content(event: Event, quotes: Sequence[str]) -> str:
    head, text = _head(event, quotes), event.text
    if event.kind == "call" and not text:
        text = compact_json(event.arguments)
    code = event.kind in ("call", "result")
    room = _FOLD_FROM if code else 4 * _FOLD_FROM
    if event.kind in ("system", "memory") or len(text) > room:
        return folded(head, text, quotes, code=code)
    return f'{head}<div class="lm-text{" lm-code" if code else ""}">{esc(text, quotes)}</div>'


def _citation(unit_or_subtask: str) -> str:
    address = esc(url("review", unit=unit_or_subtask))
    return f'<a href="{address}" target="_blank">{chip(f"cites {unit_or_subtask}")}</a>'


def _head(event: Event, quotes: Sequence[str]) -> str:
    parts = [
        "" if event.kind in ("system", "result") else role_chip(event.role),
        chip("error", BAD) if event.error else "",
        f'<span class="lm-quiet">{_VERBS[event.kind]}</span>',
        role_chip(event.to) if event.to else "",
        f'<b class="lm-code">{esc(event.tool, quotes)}</b>' if event.tool else "",
        *map(_citation, event.cites),
    ]
    return " ".join(part for part in parts if part)
