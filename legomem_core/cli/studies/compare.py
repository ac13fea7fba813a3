"""`legomem compare`."""

from typing import TYPE_CHECKING, Any, get_args

import click

from legomem_core.cli.common import (
    COUNT,
    Number,
    json_option,
    open_bank,
    print_json,
    suite_option,
    warn,
)
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions, Variant
from legomem_core.records.runs.run import LONE, NO_MEMORY, TEAM, Limits, Run
from legomem_core.records.strings import compact_json, counted, one_line
from legomem_core.study.import_paths import IMPORT_PATH

if TYPE_CHECKING:
    from legomem_core.bank.bank import Bank
    from legomem_core.records.runs.comparisons import Comparison


@click.command()
@click.argument("task")
@click.option("--variant", type=click.Choice(get_args(Variant)), default="vanilla")
@click.option("--k", type=COUNT, default=RetrievalOptions().k, help="Orchestrator's units.")
@click.option("--agent-k", type=COUNT, default=RetrievalOptions().agent_k, help="An agent's.")
@click.option("--snapshot", default="", help="Take memory from this snapshot.")
@suite_option
@click.option("--agent", default=TEAM, help="Or lone, or your own as module:function.")
@click.option("--seed", type=COUNT, default=0)
@click.option("--steps", type=COUNT, default=Limits().steps, help="Limit for each run.")
@click.option("--seconds", type=Number(min=0), help="Limit for each run.")
@json_option
def compare(
    task: str,
    variant: Variant,
    k: int,
    agent_k: int,
    snapshot: str,
    suite: str,
    agent: str,
    seed: int,
    steps: int,
    seconds: float | None,
    as_json: bool,
) -> None:
    """Run TASK without and with memory, and keep both runs in the bank.

    TASK is an id such as move-meeting/100, or a request of your own, which has no checker.
    """
    from legomem_core.study.compare import runner, stored_comparisons
    from legomem_core.study.compare.comparison import setup_for
    from legomem_core.study.compare.duration import estimate
    from legomem_core.study.trials import Models

    if agent not in (TEAM, LONE) and not IMPORT_PATH.fullmatch(agent):
        raise click.BadParameter("It is team, lone or module:function.", param_hint="--agent")
    options = RetrievalOptions(k=k, agent_k=agent_k)
    setup = setup_for(
        task,
        variant=variant,
        options=options,
        snapshot=snapshot,
        seed=seed,
        suite=suite,
        agent=agent,
    )
    models, bank = Models.from_settings(agent), open_bank()
    warn(estimate(bank, models, agent))
    limits = Limits(steps=steps, seconds=seconds)
    result = runner.compare(bank, setup, models, limits=limits, watch=_Narrator())
    stored_comparisons.save(bank, result)
    if as_json:
        print_json({"task": setup.task, "runs": list(map(_facts, result.runs))})
    else:
        click.echo(_summary(bank, result))
    for run in result.runs:
        if run.error:
            raise LegomemError(f"The run {_arm(run)} ended in an error. {run.error}")


class _Narrator:
    """Prints each event once, on standard error."""

    def __init__(self) -> None:
        self._told: dict[str, int] = {}

    def __call__(self, comparison: "Comparison") -> None:
        run = comparison.runs[-1]
        for note in [] if self._told else comparison.notes:
            warn(note)
        if run.id not in self._told:
            warn(f"\nRunning {_arm(run)}")
        for event in run.events[self._told.get(run.id, 0) :]:
            text = compact_json(event.arguments) if event.kind == "call" else event.text
            warn(one_line(f"{event.role} {event.kind} {event.to or event.tool} {text}", 160))
        self._told[run.id] = len(run.events)


def _arm(run: Run) -> str:
    return "without memory" if run.arm == NO_MEMORY else f"with memory ({run.arm})"


def _facts(run: Run) -> dict[str, Any]:
    derived = ("outcome", "answer", "steps", "failed_steps", "prompt_tokens", "completion_tokens")
    return {
        **run.model_dump(mode="json", exclude={"events", "times", "recalls", "exchanges"}),
        **{name: getattr(run, name) for name in derived},
        "given": [given.model_dump() for given in run.given],
    }


def _summary(bank: "Bank", comparison: "Comparison") -> str:
    from legomem_core.study.compare.explanation import explain
    from legomem_core.study.compare.tool_effects import effects_in
    from legomem_core.study.run_labels import figures, remarks, verdict

    lines = []
    without, given = comparison.runs
    whys = explain(without, given, effects_in(bank, comparison.setup))
    for run, why in zip(comparison.runs, whys, strict=True):
        label = " [scripted]" if run.scripted else ""
        lines += ["", f"{_arm(run).capitalize()}: {verdict(run)}{label}  {run.id}"]
        details = [f"{why.heading}: {why.text}"] * bool(why.text)
        details += [*remarks(run), ", ".join(figures(run))]
        details.append(f"{counted(len({g.unit for g in run.given}), 'unit')} given")
        details += [f"{change.kind} {change.path}" for change in run.changes] or ["nothing changed"]
        lines += [f"  {one_line(detail, 300)}" for detail in details]
    return "\n".join(lines)
