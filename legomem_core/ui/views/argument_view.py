"""A call's arguments as HTML, each beside the source of its value."""

from collections.abc import Sequence
from typing import Any

from legomem_core.extract.values.value_kinds import by_argument
from legomem_core.records.strings import compact_json, shorten
from legomem_core.records.unit import Step, ValueSource
from legomem_core.ui.colours import BAD, chip
from legomem_core.ui.links import url
from legomem_core.ui.safe import esc
from legomem_core.ui.views.timeline_view import event_key

_MOST_ROWS = 60
_SHOWN = 2000
_SOUGHT = 80


def sourced_arguments_html(step: Step, unit_id: str, quotes: Sequence[str]) -> str:
    """Empty when the sources are not known."""
    values, sources = by_argument(step.arguments), {s.argument: s for s in step.sources}
    if not sources or len(values) > _MOST_ROWS:
        return ""
    rows = []
    for name, given in values.items():
        shown = shorten(", ".join(map(compact_json, given)), _SHOWN)
        source = _source_html(sources[name], step, unit_id, given[0]) if name in sources else ""
        invented = name in sources and sources[name].kind == "nowhere"
        rows.append(
            f'<div class="lm-argument{" lm-failed" * invented}"><span class="lm-text lm-code">'
            f"{esc(name, quotes)} = {esc(shown, quotes)}</span> {source}</div>"
        )
    return "".join(rows)


def _source_html(source: ValueSource, step: Step, unit_id: str, value: Any) -> str:
    if source.kind == "nowhere":
        return chip(str(source), BAD)
    if source.event is None or not step.origins:
        return f'<span class="lm-quiet">{esc(source)}</span>'
    run = step.origins[0].trajectory
    address = url("review", unit=unit_id, source=run, event=str(source.event))
    return (
        f'<a class="lm-quiet" href="{esc(address)}" target="_blank" '
        f'data-shows="{event_key(run, source.event)}" data-value="{esc(str(value)[:_SOUGHT])}">'
        f"{esc(source)}</a>"
    )
