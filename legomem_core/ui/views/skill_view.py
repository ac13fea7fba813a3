"""The steps of a skill, each with the runs behind it, as HTML."""

from collections.abc import Sequence

from legomem_core.extract.skills.step_sentences import USUAL, StepWriter
from legomem_core.extract.skills.support import Support, supports
from legomem_core.records.flag import Flag
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import Step, Unit
from legomem_core.ui.colours import GOOD, GREY, WARNING, chip, role_chip, role_colour, state_chip
from legomem_core.ui.links import url
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank

_NAMED = 5


def skill_steps_html(skill: Unit, flags: Sequence[Flag] = ()) -> str:
    """In the sentences that an agent is given."""
    writer, supported = StepWriter(skill.steps, limit=5000), enumerate(supports(skill))
    quotes = [quote for flag in flags for quote in flag.quotes]
    blocks = []
    for subtask in skill.subtasks:
        flagged = {flag.step for flag in flags if flag.subtask == subtask.id}
        lines = ""
        for place, step in enumerate(() if subtask.rejected else subtask.steps):
            index, support = next(supported)
            line = _line_html(writer.line(index, support), step, support, quotes)
            lines += f'<div class="lm-line{" lm-marked" * (place in flagged)}">{line}</div>'
        purpose = "" if subtask.description == skill.task else subtask.description
        blocks.append(
            f'<div class="lm-block" style="--c:{role_colour(subtask.agent)}">'
            f"{role_chip(subtask.agent)} {state_chip('rejected') * subtask.rejected} "
            f'<b class="lm-text">{esc(purpose, quotes)}</b>{lines}</div>'
        )
    return "".join(blocks)


def run_anchors(runs: Sequence[str]) -> str:
    """Each run by its request, from the summaries: no run is loaded."""
    summaries = current_bank().trajectories.summaries()
    return "".join(
        f'<div class="lm-run">{state_chip(summaries[run].outcome)} '
        f'<a href="{esc(url("trajectories", trajectory=run))}" target="_blank">'
        f"{esc(one_line(summaries[run].task, 160) or run)}</a></div>"
        if run in summaries
        else f'<div class="lm-run lm-quiet">{esc(run)} is not in this bank</div>'
        for run in runs
    )


def _line_html(line: str, step: Step, support: Support, quotes: Sequence[str]) -> str:
    label, _, sentence = line.partition(": ")
    colour = (
        GREY if step.branch or not support.runs else GOOD if support.share >= USUAL else WARNING
    )
    why = f'<div class="lm-quiet lm-text"><i>Why: {esc(step.thought, quotes)}</i></div>'
    return (
        f'<span class="lm-support">{chip(str(support), colour)}</span>'
        f'<div class="lm-text"><b>{label}:</b> {esc(sentence, quotes)}</div>'
        f"{why * bool(step.thought)}{_differing_html(step, support)}"
    )


def _differing_html(step: Step, support: Support) -> str:
    """Of an exception, the runs that took it are those that differ from the rest."""
    runs = support.runs if step.branch else support.differing
    if not runs or not support.runs:
        return ""
    summary = f"{counted(len(runs), 'run')} {'ended so' if step.branch else 'did without it'}"
    more = f'<div class="lm-quiet">… and {len(runs) - _NAMED:,} more, listed under Runs.</div>'
    return (
        f'<details><summary class="lm-quiet">{summary}</summary>'
        f"{run_anchors(runs[:_NAMED])}{more * (len(runs) > _NAMED)}</details>"
    )
