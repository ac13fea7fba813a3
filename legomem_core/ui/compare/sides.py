"""Two runs side by side: verdicts first, then steps, then what each was given and changed."""

from collections import Counter

import streamlit as st

from legomem_core.records.runs.comparisons import Comparison
from legomem_core.records.runs.run import LONE, TEAM, Run
from legomem_core.records.strings import counted, one_line, shorten
from legomem_core.records.unit import ADVICE, kind_of
from legomem_core.study.compare.divergence import Turn, divergence
from legomem_core.study.compare.provenance import ABSENT, UNCHANGED, state_now
from legomem_core.study.run_labels import figures, remarks, variant_name, verdict
from legomem_core.ui.colours import GREY, WARNING, chip, state_colour
from legomem_core.ui.links import unit_link
from legomem_core.ui.review.from_run import from_run
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.timeline_view import event_html, folded

_SIGNS = {"success": "✓ ", "failure": "✗ ", "error": "! "}
_PARTING = f'<div class="cmp-parting">{chip("The runs part here", WARNING)}</div>'


def show_comparison(comparison: Comparison, label: str, caption: str, by_arm: bool = False) -> None:
    """`label` says what kind of run this is: live, past or a replay."""
    runs = (comparison.without_memory, comparison.with_memory)
    turns = divergence(runs[0], runs[1]) if runs[0] and runs[1] else None
    st.html(_heading(comparison, label, caption))
    titles = ("Without memory", f"With memory: {variant_name(comparison.setup)}")
    if by_arm:
        left, right = (f"Arm: {run.arm}" if run else "No other arm" for run in runs)
        titles = (left, right)
    for place, (column, run) in enumerate(zip(st.columns(2), runs, strict=True)):
        with column:
            st.html(_side(titles[place], run, turns[place] if turns else None, comparison))
            if run:
                if comparison.setup.agent in (TEAM, LONE):  # any other has its own world
                    _changes(run)
                _units(run)
                from_run(run)


def _heading(comparison: Comparison, label: str, caption: str) -> str:
    chips = chip(label, WARNING if comparison.recorded_on else GREY)
    if any(run.scripted for run in comparison.runs):
        chips += " " + chip("Scripted: no model made this", WARNING)
    task = esc(one_line(comparison.setup.task, 400))
    notes = esc(" ".join([caption, *comparison.notes]))
    return f'<div class="cmp-task">{chips} {task}</div><div class="lm-quiet">{notes}</div>'


def _side(title: str, run: Run | None, turn: Turn | None, comparison: Comparison) -> str:
    if run is None:
        over = comparison.runs and comparison.runs[-1].ending != "running"
        note = "Not run." if over else "Waiting for its turn."
        return _card(title, "", GREY, f'<div class="lm-quiet">{note}</div>')
    facts = " · ".join([*figures(run), *_given_count(run)])
    lines = [f"<div>{esc(facts)}</div>"]
    if why := " ".join(remarks(run)):
        lines.append(f'<div class="lm-quiet">{esc(shorten(why, 600))}</div>')
    if turn:
        lines.append(f'<div class="lm-quiet"><b>Where they part:</b> {esc(turn.text)}</div>')
    word = _SIGNS.get(run.outcome, "") + verdict(run)
    return _card(title, word, state_colour(run.outcome), "".join(lines), _steps(run, turn))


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


def _steps(run: Run, turn: Turn | None) -> str:
    blocks = [
        _PARTING + event_html(event, ()) if turn and turn.event == at else event_html(event)
        for at, event in enumerate(run.events)
        if event.kind != "user"
    ]
    if turn and turn.event is None:
        blocks.append(_PARTING)
    if run.ending == "running" and not blocks:
        blocks.append('<p class="lm-quiet">Reading the task…</p>')
    following = " cmp-following" if run.ending == "running" else ""
    return f'<div class="cmp-steps{following}" tabindex="0"><div>{"".join(blocks)}</div></div>'


def _changes(run: Run) -> None:
    if run.ending == "running":
        return
    rows = []
    for change in run.changes:
        head = f'{chip(change.kind)} <span class="lm-code">{esc(change.path)}</span>'
        if len(change.detail) > 400:
            rows.append(folded(head, change.detail, code=True))
        else:
            rows.append(f'<div>{head}<div class="lm-text lm-code">{esc(change.detail)}</div></div>')
    body = "".join(rows) or "<div>Nothing changed.</div>"
    st.html(f'<div class="lm-label">Changed in the workspace</div>{body}')


def _units(run: Run) -> None:
    with st.container(gap=None):
        nothing = "" if run.given else "<div>None.</div>"
        st.html(f'<div class="lm-label">Memory given</div>{nothing}')
        for given in run.given:
            state = state_now(current_bank(), given)
            skill = " (skill)" * (kind_of(given.unit) == "skill")
            label = f"{given.role}{skill}: {given.text}"
            label = label if state == UNCHANGED else f"({state}) {label}"
            if state == ABSENT:
                st.text(one_line(label))
            else:
                unit_link(given.unit, one_line(label, 80))
