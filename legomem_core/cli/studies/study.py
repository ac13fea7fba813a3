"""`legomem study`."""

import signal
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from legomem_core.cli.common import (
    AT_LEAST_ONE,
    FOLDER,
    json_option,
    officebench_option,
    open_bank,
    print_json,
    ray_option,
    warn,
    yes_option,
)
from legomem_core.models.cluster import Cluster
from legomem_core.records.errors import LegomemError

if TYPE_CHECKING:
    from legomem_core.study.experiment.conductor import Conductor, Controls
    from legomem_core.study.experiment.study_manifest import Line


class _RunsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["run", *args])


@click.group(cls=_RunsByDefault)
def study() -> None:
    """Measure memory over many tasks. `study FILE` is short for `study run FILE`."""


@study.command()
@click.argument("what", metavar="STUDY")
@click.option("--out", type=FOLDER, help="For the results. Default: studies/NAME in the bank.")
@click.option("--arm", "arms", multiple=True, help="Run only this arm for now. Can be repeated.")
@click.option(
    "--workers", type=AT_LEAST_ONE, help="Runs at once. Default: 4, or 1 on the local model."
)
@click.option("--estimate", is_flag=True, help="Check the study and print its cost; run nothing.")
@officebench_option
@ray_option
@yes_option
def run(
    what: str,
    out: Path | None,
    arms: tuple[str, ...],
    workers: int | None,
    estimate: bool,
    officebench: Path | None,
    ray: str | None,
    yes: bool,
) -> None:
    """Start or resume STUDY: a file, a ready study's name, or a folder of results.

    Results or their manifest, with another --out, are run again on the memory that they had.
    Ctrl-C stops; whatever has run is kept.
    """
    from legomem_core.study.experiment.catalogue import conductor_for
    from legomem_core.study.experiment.conductor import Controls
    from legomem_core.study.experiment.cost import cost_of

    conductor = conductor_for(open_bank(), what, out, officebench)
    controls = Controls(arms, workers, None if ray is None else Cluster(ray))
    if estimate:
        click.echo(cost_of(conductor, controls))
    else:
        conduct(conductor, controls, yes)


@study.command()
@click.argument("results")
@click.option(
    "--format", "form", type=click.Choice(["text", "csv", "markdown", "latex"]), default="text"
)
@click.option("--beside", metavar="RESULTS", help="Another study, with a word on what differs.")
@json_option
def report(results: str, form: str, beside: str | None, as_json: bool) -> None:
    """Print RESULTS: a folder, or a name that `study list` gives."""
    from legomem_core.study.experiment.catalogue import find_results
    from legomem_core.study.report.result_export import FORMATS, figures
    from legomem_core.study.report.results import Results, unlike

    bank = open_bank()
    found = [Results.of(find_results(bank, name)) for name in filter(None, (results, beside))]
    if beside and (warning := unlike(found[0].manifest, found[1].manifest)):
        warn(warning)
    if as_json:
        print_json([{"study": each.title, **row} for each in found for row in figures(each)])
    else:
        click.echo(b"\n".join(map(FORMATS[form], found)), nl=False)


@study.command("list")
def list_studies() -> None:
    """The ready studies, and the results in the bank and in the product."""
    from legomem_core.study.experiment.catalogue import begun, ready_files
    from legomem_core.study.experiment.study_file import read_study
    from legomem_core.study.report.results import Results

    click.echo("Ready to run:")
    for name, file in ready_files().items():
        click.echo(f"  {name:<22} {read_study(file).title}")
    click.echo("Results:")
    refused = False
    for name, folder in begun(open_bank()).items():
        try:
            results = Results.of(folder)
        except LegomemError as error:
            warn(error)
            refused = True
            continue
        planned = results.manifest.planned
        click.echo(f"  {name:<22} {planned - results.left} of {planned} runs: {results.title}")
    if refused:
        raise click.exceptions.Exit(1)


def conduct(conductor: "Conductor", controls: "Controls", yes: bool) -> None:
    from legomem_core.study.experiment.cost import cost_of
    from legomem_core.study.report.result_export import as_text
    from legomem_core.study.report.results import Results

    left, done = len(conductor.left(controls.arms)), count(1)
    warn(cost_of(conductor, controls))
    if left and not yes and sys.stdin.isatty():
        click.confirm("Start?", default=True, abort=True, err=True)

    def told(line: "Line") -> None:
        why = f". {conductor.folder.run(line).error}" if line.outcome == "error" else ""
        warn(f"{next(done)}/{left} {line.task} {line.arm} seed {line.seed}: {line.outcome}{why}")

    def interrupted(*_: object) -> None:
        warn("Stopping once the model has finished its reply. Run it again to resume.")
        controls.stop.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    controls.told = told
    before = signal.signal(signal.SIGINT, interrupted)
    try:
        conductor.run(controls)
    finally:
        signal.signal(signal.SIGINT, before)
    results = Results.of(conductor.folder)
    click.echo(as_text(results), nl=False)
    warn(f"The results are in {conductor.folder.path}")
    if conductor.left(controls.arms):
        raise click.exceptions.Exit(1)
