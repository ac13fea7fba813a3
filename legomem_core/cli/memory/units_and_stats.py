"""`units` and `stats`."""

from typing import Any, get_args

import click

from legomem_core.cli.common import json_option, open_bank, print_json
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Status, Unit


@click.command()
@click.option("--status", type=click.Choice(get_args(Status)), help="Only units of this status.")
@json_option
def units(status: Status | None, as_json: bool) -> None:
    """List the units."""
    found = open_bank().units(status)
    if as_json:
        print_json(list(map(_as_json, found)))
        return
    for unit in found:
        click.echo(f"{unit.id}  {unit.status:8}  {unit.resolution:10}  {one_line(unit.task, 80)}")
    if not found:
        click.echo(f"No {status} units." if status else "No units. `import` a log, then `extract`.")


def _as_json(unit: Unit) -> dict[str, Any]:
    """Its `sources` are trajectories. Where it comes from parts of them, `episodes` says which."""
    episodes = [source for source in unit.sources if whole_id(source) != source]
    sources = list(dict.fromkeys(map(whole_id, unit.sources)))
    return unit.model_dump(mode="json") | {"sources": sources, "episodes": episodes}


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Count trajectories, tool calls and units."""
    bank = open_bank()
    counts = bank.stats()
    if as_json:
        print_json(counts)
        return
    click.echo(f"Bank: {bank.folder}")
    for name in ("trajectories", "units"):
        parts = ", ".join(f"{count:,} {kind}" for kind, count in counts[name].items())
        click.echo(f"{name.capitalize()}: {parts}")
    click.echo(f"Tool calls: {counts['tool_calls']:,}")
