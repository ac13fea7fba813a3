"""`next-step`."""

import click

from legomem_core.cli.common import AT_LEAST_ONE, json_option, open_bank, print_json, warn
from legomem_core.models.chat_models import require_chat_model
from legomem_core.records.errors import ModelError
from legomem_core.records.strings import compact_json, counted, one_line
from legomem_core.records.trajectory import Event
from legomem_core.study.next_step.step_comparison import (
    AGREEMENTS,
    ARMS,
    StepComparison,
    compare_step,
)
from legomem_core.study.next_step.step_study import TASKS, StepStudy, study_steps


@click.command("next-step")
@click.argument("run", required=False)
@click.option("--turn", type=AT_LEAST_ONE, help="Of RUN. Default: that of its first change.")
@click.option("--tasks", type=AT_LEAST_ONE, help=f"Without RUN: at most so many. Default: {TASKS}.")
@json_option
def next_step(run: str | None, turn: int | None, tasks: int | None, as_json: bool) -> None:
    """Have the chat model propose the next step of a logged RUN, without and with memory.

    Without RUN, measure agreement with the first change of many passed runs. That resumes when it
    is called again. No tool is run.
    """
    if tasks if run else turn:
        raise click.UsageError("--turn goes with a RUN, and --tasks without one.")
    bank, model = open_bank(existing=True), require_chat_model("agents")
    if run:
        _print_step(compare_step(bank, run, model, turn), as_json)
    else:
        _print_study(study_steps(bank, model, tasks or TASKS, progress=_Counter()), as_json)


class _Counter:
    def __init__(self) -> None:
        self._told = -1

    def __call__(self, done: int, total: int) -> None:
        if done != self._told:
            warn(f"Task {done + 1:,} of {total:,}")
        self._told = done


def _print_step(result: StepComparison, as_json: bool) -> None:
    question = result.question
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        units = counted(len({given.unit for given in question.given}), "unit")
        click.echo(f"Turn {question.turn} of {question.run}, by {result.model}. Memory: {units}.")
        click.echo("\n  ".join(["The log", *map(_line, question.logged)]))
        for arm, proposal in result.proposals.items():
            said = _line(proposal.step) if proposal.step else one_line(proposal.problem, 300)
            click.echo(f"{ARMS[arm]}: {AGREEMENTS[proposal.agreement]}\n  {said}")
    for note in question.notes:
        warn(note)
    for proposal in result.proposals.values():
        if proposal.agreement == "error":
            raise ModelError(proposal.problem)


def _print_study(result: StepStudy, as_json: bool) -> None:
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        click.echo(f"{result}\n")
        for name, *cells in result.table():
            click.echo(f"{name:12}{''.join(f'{cell:>28}' for cell in cells)}")
    for note in result.notes:
        warn(note)


def _line(event: Event) -> str:
    said = f"{event.tool} {compact_json(event.arguments)}" if event.tool else event.text
    return one_line(f"{event.kind}: {said}", 300)
