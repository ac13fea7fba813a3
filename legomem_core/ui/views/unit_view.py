"""A unit, for reading, as HTML."""

from collections.abc import Sequence

from legomem_core.records.flag import Flag
from legomem_core.records.strings import compact_json, counted, shorten
from legomem_core.records.unit import Resolution, Step, StepKind, Subtask, Unit
from legomem_core.ui.colours import PALETTE, WARNING, chip, role_chip, role_colour, state_chip
from legomem_core.ui.safe import esc
from legomem_core.ui.views.argument_view import sourced_arguments_html
from legomem_core.ui.views.skill_view import skill_steps_html
from legomem_core.ui.views.timeline_view import folded

_SHOWN = 5000
_SHORT = 110
ENDINGS: dict[Resolution, str] = {
    "done": "the agent did the task",
    "answered": "the agent gave an answer",
    "declined": "the agent turned the request down",
    "handed off": "the agent handed the request on",
}
STEP_KINDS: dict[StepKind, str] = {
    "call": "calls a tool",
    "ask": "asks the user",
    "confirm": "asks for consent",
    "decline": "turns it down",
    "tell": "tells the user",
}


def unit_html(
    unit: Unit, flags: Sequence[Flag] = (), *, task: bool = True, sourced: bool = False
) -> str:
    """The places and words that `flags` point at are marked.

    With `sourced`, for a unit from `with_shown_sources`, each value has its source beside it.
    """
    quotes = [quote for flag in flags if not flag.subtask for quote in flag.quotes]
    plan = "".join(f'<li class="lm-text">{_text(step, quotes)}</li>' for step in unit.plan)
    planned = _section("Plan", f'<ol class="lm-list">{plan}</ol>' if plan else "")
    if unit.kind == "skill":
        body = _paragraph("When to use it", unit.when, quotes)
        body += _section("Steps", skill_steps_html(unit, flags)) + planned
    elif unit.kind == "pitfall":
        body = _paragraph("Remedy", unit.reflections or "No run shows one.", quotes)
        body += _paragraph("How often", f"In {counted(len(unit.sources), 'run')}.", ())
    else:
        subtasks = "".join(
            subtask_html(s, [f for f in flags if f.subtask in ("", s.id)], unit.id * sourced)
            for s in unit.subtasks
        )
        body = planned + _section("Subtasks, by role", subtasks)
    return "".join(
        [
            task_html(unit, quotes) if task else "",
            body,
            _paragraph("Final answer", unit.answer, quotes),
            _paragraph("Reflections", unit.reflections * (unit.kind != "pitfall"), quotes),
            _paragraph("Context", unit.context, quotes),
            _paragraph("Keywords", ", ".join(unit.keywords), quotes),
            _paragraph("Curators' notes", unit.notes, quotes),
        ]
    )


def task_html(unit: Unit, quotes: Sequence[str] = ()) -> str:
    chips = [
        chip(unit.kind, PALETTE[0]) if unit.kind != "run" else "",
        state_chip(unit.status),
        chip(ENDINGS[unit.resolution]) if unit.kind == "run" else "",
        chip(f"given {unit.pin}") if unit.kind == "rule" else "",
        chip(f"only for {unit.scope}", WARNING) if unit.scope else "",
        chip(unit.type) if unit.type != "procedure" and not unit.pin else "",
        chip(_voucher(unit)) if unit.authority != "none" else "",
        *(chip(f"#{t}") for t in unit.tags),
    ]
    tool = f"{unit.pin.tool}: " if unit.pin and unit.kind == "pitfall" else ""
    return f'<div class="lm-task lm-text">{_text(tool + unit.task, quotes)}</div>{" ".join(chips)}'


def subtask_html(subtask: Subtask, flags: Sequence[Flag] = (), sourced_in: str = "") -> str:
    quotes = [quote for flag in flags if flag.step is None for quote in flag.quotes]
    steps = ""
    for place, step in enumerate(subtask.steps):
        here = [flag for flag in flags if flag.step == place]
        marked = ' class="lm-marked"' if here else ""
        own = quotes + [quote for flag in here for quote in flag.quotes]
        steps += f"<li{marked}>{step_html(step, own, '' if subtask.rejected else sourced_in)}</li>"
    found = f"Found: {_text(subtask.observations, quotes)}" if subtask.observations else ""
    return (
        f'<div class="lm-block{" lm-withdrawn" if subtask.rejected else ""}" '
        f'style="--c:{role_colour(subtask.agent)}">{role_chip(subtask.agent)} '
        f"{state_chip('rejected') if subtask.rejected else ''} "
        f'<b class="lm-text">{_text(subtask.description, quotes)}</b>'
        f'<ol class="lm-list">{steps}</ol><div class="lm-quiet lm-text">{found}</div></div>'
    )


def step_html(step: Step, quotes: Sequence[str] = (), sourced_in: str = "") -> str:
    """`sourced_in` is the id of the step's unit, if the sources of its values are to be shown."""
    thought = f'<div class="lm-quiet lm-text"><i>{_text(step.thought, quotes)}</i></div>'
    if step.kind == "call":
        rows = sourced_arguments_html(step, sourced_in, quotes) if sourced_in else ""
        arguments = "" if rows else _text(compact_json(step.arguments), quotes)
        action = f'<div class="lm-text lm-code"><b>{esc(step.tool, quotes)}</b> {arguments}</div>'
        action += rows
    else:
        action = (
            f'<div class="lm-text">{chip(STEP_KINDS[step.kind])} {_text(step.text, quotes)}</div>'
        )
    if len(step.observation) > _SHORT:
        seen = folded("", step.observation, quotes, code=step.kind == "call")
    else:
        seen = f'<div class="lm-quiet lm-text">→ {esc(step.observation, quotes)}</div>'
    return (thought if step.thought else "") + action + (seen if step.observation else "")


def _voucher(unit: Unit) -> str:
    if unit.authority == "checker":
        return "its run passed an automatic check"
    return f"vouched for by {unit.vouched_by or 'a curator'}"


def _text(text: str, quotes: Sequence[str]) -> str:
    return esc(shorten(text, _SHOWN), quotes)


def _section(label: str, body: str) -> str:
    return f'<div class="lm-label">{label}</div>{body}' if body else ""


def _paragraph(label: str, text: str, quotes: Sequence[str]) -> str:
    return _section(label, f'<div class="lm-text">{_text(text, quotes)}</div>' if text else "")
