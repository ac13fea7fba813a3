"""`legomem prepare`."""

import sys

import click

from legomem_core.models.embedding.choose import DEFAULT_MEGABYTES, default_embedder
from legomem_core.models.home import model_folder
from legomem_core.models.local.model_file import model_file
from legomem_core.models.local.native_build import build_server, built_server
from legomem_core.models.local.prepare import Plan, gigabytes, plan_preparation, prepare_model
from legomem_core.records.errors import LegomemError


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Agree to the chat model's download.")
@click.option("--embedder-only", is_flag=True, help="Leave out the chat model.")
@click.option(
    "--compile",
    "compiling",
    is_flag=True,
    help="Also compile the model's server for this processor, which makes it faster.",
)
def prepare(yes: bool, embedder_only: bool, compiling: bool) -> None:
    """Fetch the embedder and the local chat model, so that everything works offline."""
    embedder = default_embedder()
    if not embedder.downloaded:
        click.echo(f"Downloading the embedder {embedder.name} ({DEFAULT_MEGABYTES} MB)…")
        embedder.fetch()
    click.echo(f"The embedder is ready: {embedder.name}")
    if embedder_only:
        return
    file = model_file()
    if file is None:
        plan = plan_preparation()
        click.echo(_offer(plan))
        if plan.bytes_to_fetch and not yes:
            _ask()
        file = prepare_model(plan, _Meter())
    click.echo(f"The local chat model is ready: {file}")
    if compiling:
        build_server(_Meter())
    click.echo(
        f"It runs on a server that was compiled here: {server}"
        if (server := built_server())
        else "To make it faster, run `legomem prepare --compile`. That needs cmake and a compiler."
    )


def _offer(plan: Plan) -> str:
    work = f"a download of {gigabytes(plan.bytes_to_fetch)} from Hugging Face"
    if plan.weights:
        work = f"{work if plan.bytes_to_fetch else 'no download'}, and a minute or two to convert"
    return (
        f"The local chat model, SmolLM3-3B (Apache-2.0), takes {work}.\n"
        f"It needs {gigabytes(plan.bytes_needed)} free in {model_folder()}."
    )


def _ask() -> None:
    try:
        agreed = click.confirm("Download it?", default=True)
    except click.Abort:
        agreed = False
    if not agreed:
        raise LegomemError("The chat model was not downloaded. To agree in advance, add --yes.")


class _Meter:
    """One line that changes on a terminal; a line for each tenth in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown: tuple[str, int] | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        mark = stage, done if self._live else 10 * done // max(total, 1)
        if mark != self._shown:
            self._shown = mark
            start = "\r" if self._live else ""
            ends_line = not self._live or done == total
            click.echo(f"{start}{stage}: {done:,} of {total:,}", nl=ends_line, err=True)
