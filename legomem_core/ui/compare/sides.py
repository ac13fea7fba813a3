"""Two runs side by side: each one's verdict, the reason for it, and its steps."""

from collections import Counter

import streamlit as st

from legomem_core.records.runs.comparisons import Comparison, Setup
from legomem_core.records.runs.run import LONE, TEAM, Run
from legomem_core.records.strings import counted, one_line, shorten
from legomem_core.records.unit import ADVICE, kind_of
from legomem_core.study.compare.divergence import Weight
from legomem_core.study.compare.explanation import Explanation, accepted, explain
from legomem_core.study.compare.replays import wound_to
from legomem_core.study.compare.tool_effects import effects_in
from legomem_core.study.run_labels import figures, remarks, verdict
from legomem_core.ui.colours import GREY, WARNING, chip, state_colour
from legomem_core.ui.retrieval.options.labels import changed_options
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.timeline_view import event_html
from legomem_core.ui.widgets import VARIANT_NAMES

_SIGNS = {"success": "✓ ", "failure": "✗ ", "error": "! "}
_MARKS: dict[Weight, str] = {
    "decides": "The verdict turns on this",
    "may decide": "The verdict probably turns on this",
    "differs": "Their changes differ here",
}
_UNFOLDED = 2
"""So few events before the mark leave it in view."""


def show_sides(
    comparison: Comparison, label: str, caption: str, by_arm: bool = False, step: int | None = None
) -> None:
    """`label` says what kind of run this is: live, past or a replay, which can be at a `step`."""
    whys = Explanation(), Explanation()
    if comparison.without_memory and comparison.with_memory:
        effects = effects_in(current_bank(), comparison.setup)
        whys = explain(comparison.without_memory, comparison.with_memory, effects)
    shown = comparison if step is None else wound_to(comparison, step)
    runs = (shown.without_memory, shown.with_memory)
    st.html(_heading(shown, label, caption))
    titles = ("Without memory", f"With memory: {agent_name(shown.setup)}")
    if by_arm:
        left, right = (f"Arm: {run.arm}" if run else "No other arm" for run in runs)
        titles = (left, right)
    for column, title, run, why in zip(st.columns(2), titles, runs, whys, strict=True):
        column.html(_side(title, run, why, fold=step is None) if run else _empty(title, shown))


def agent_name(setup: Setup) -> str:
    """The team is named with its variant, unless that is the usual one."""
    name = {TEAM: "team", LONE: "lone agent"}.get(setup.agent, setup.agent)
    return name if setup.variant == "vanilla" else f"{name}, {VARIANT_NAMES[setup.variant]}"


def choices(setup: Setup) -> str:
    """Whatever is not the default, as a sentence."""
    chosen = changed_options(setup.options, lone=setup.agent != TEAM)
    chosen += [f"snapshot: {setup.snapshot}"] * bool(setup.snapshot)
    chosen += [f"the model's seed: {setup.seed}"] * bool(setup.seed)
    return f"Options: {'; '.join(chosen)}." if chosen else ""


def _heading(comparison: Comparison, label: str, caption: str) -> str:
    chips = chip(label, WARNING if comparison.recorded_on else GREY)
    if any(run.scripted for run in comparison.runs):
        chips += " " + chip("Scripted: no model made this", WARNING)
    if comparison.setup.options.retriever == "random":
        chips += " " + chip("A control: memory drawn by lot", WARNING)
    task = esc(one_line(comparison.setup.task, 400))
    notes = esc(" ".join([caption, *comparison.notes]))
    return f'<div class="cmp-task">{chips} {task}</div><div class="cmp-note">{notes}</div>'


def _empty(title: str, comparison: Comparison) -> str:
    over = comparison.runs and comparison.runs[-1].ending != "running"
    note = "Not run." if over else "Waiting for its turn."
    return _card(title, "", GREY, f'<div class="cmp-note">{note}</div>')


def _side(title: str, run: Run, why: Explanation, *, fold: bool) -> str:
    lines = []
    if why.text and run.ending != "running":
        lines.append(
            f'<div class="cmp-why"><b>{why.heading}:</b> {esc(why.text, why.values)}</div>'
        )
    faults = "The checker:" * bool(run.verdict and run.verdict.reasons and not run.verdict.passed)
    said = shorten(" ".join(filter(None, [faults, accepted(run), *remarks(run)])), 400)
    for note in filter(None, [said, " · ".join([*figures(run), *_given_count(run)])]):
        lines.append(f'<div class="cmp-note">{esc(note)}</div>')
    word = _SIGNS.get(run.outcome, "") + verdict(run)
    return _card(title, word, state_colour(run.outcome), "".join(lines), _steps(run, why, fold))


def _given_count(run: Run) -> list[str]:
    """A rule or a pitfall counts once, however many roles it reaches."""
    units = sum(kind_of(given.unit) not in ADVICE for given in run.given)
    advice = Counter(map(kind_of, {given.unit for given in run.given}))
    counts = [(units, "unit"), *((advice[kind], kind) for kind in ADVICE)]
    given = ", ".join(counted(count, noun) for count, noun in counts if count)
    return [f"{given} given"] if given else []


def _card(title: str, word: str, colour: str, details: str, steps: str = "") -> str:
    return (
        f'<div class="cmp-side"><div class="cmp-card" style="--c:{colour}"><div class="cmp-title">'
        f'<span>{esc(title)}</span><span class="cmp-verdict">{word}</span></div>{details}</div>'
        f"{steps}</div>"
    )


def _steps(run: Run, why: Explanation, fold: bool) -> str:
    """With `fold`, what came before the mark opens on a click, so that the mark is in view."""
    running = run.ending == "running"
    reached = why.weight and (why.event < len(run.events) or not running)
    at = why.event if reached else len(run.events)
    earlier = [event for event in run.events[:at] if event.kind != "user"]
    blocks = "".join(map(event_html, earlier))
    if why.weight and reached:
        if fold and len(earlier) > _UNFOLDED:
            steps = run.until(at).steps
            summary = "Show what came before" + f": {counted(steps, 'step')}" * bool(steps)
            blocks = f'<details class="cmp-before"><summary>{summary}</summary>{blocks}</details>'
        blocks += f'<div class="cmp-parting">{chip(_MARKS[why.weight], WARNING)}</div>'
        blocks += "".join(event_html(event, why.values) for event in run.events[at : at + 1])
        blocks += "".join(event_html(event) for event in run.events[at + 1 :])
    if running and not blocks:
        blocks = '<p class="lm-quiet">Reading the task…</p>'
    following = " cmp-following" * running
    return f'<div class="cmp-steps{following}" tabindex="0"><div>{blocks}</div></div>'
