"""`snapshot` and `purge`."""

import click

from legomem_core.bank.upkeep.purge import STOP_OTHERS
from legomem_core.cli.common import open_bank, warn
from legomem_core.records.strings import counted


@click.command()
@click.argument("name", required=False)
def snapshot(name: str | None) -> None:
    """Name the approved set as it is now. Without a name, list the snapshots."""
    bank = open_bank()
    if name is None:
        listed = bank.snapshots.all()
    else:
        listed = [bank.snapshots.take(name, bank.curation.author)]
    for one in listed:
        size = counted(len(one.revisions), "unit")
        click.echo(f"{one.name}: {size}, by {one.author}, {one.at:%Y-%m-%d %H:%M} UTC")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Destroy what is listed. There is no undo.")
def purge(ids: tuple[str, ...], yes: bool) -> None:
    """Destroy units or trajectories, and all that holds their text."""
    bank = open_bank()
    plan = bank.upkeep.plan_purge(ids)
    listing = "".join(f"\n  {line}" for line in plan.lines())
    if not yes:
        if bank.upkeep.is_remote:
            warn(STOP_OTHERS)
        click.echo(f"This would destroy:{listing}\n{plan.out_of_reach()}")
        raise click.UsageError("Nothing was purged. Add --yes to go ahead.")
    bank.upkeep.purge(plan, bank.curation.author)
    click.echo(f"Destroyed:{listing}\n{plan.out_of_reach()}" if listing else "Purged already.")
