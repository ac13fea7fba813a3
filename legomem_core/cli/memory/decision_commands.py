"""`approve`, `reject`, `delete` and `restore`."""

import click

from legomem_core.bank.curation.decisions import ACTIONS
from legomem_core.cli.common import open_bank, warn
from legomem_core.records.errors import NotFoundError
from legomem_core.records.strings import counted
from legomem_core.records.unit import Status


def _command(status: Status, summary: str) -> click.Command:
    @click.command(ACTIONS[status], help=summary)
    @click.argument("ids", nargs=-1)
    @click.option("--all-pending", is_flag=True, help="Every pending unit.")
    @click.option("--reason", default="", help="Kept in the history.")
    def decide(ids: tuple[str, ...], all_pending: bool, reason: str) -> None:
        if bool(ids) == all_pending:
            raise click.UsageError("Give either ids or --all-pending.")
        bank = open_bank()
        known = []
        for given in ids:
            try:
                bank.curation.unit_id_of(given)
                known.append(given)
            except NotFoundError as error:
                warn(error)
        if all_pending:
            change = bank.curation.decide_pending(status, reason=reason)
        else:
            change = bank.curation.decide(known, status, reason=reason)
        bank.upkeep.mirror_units()
        click.echo(
            f"{ACTIONS[status].capitalize()}: {counted(len(change.revisions), 'unit')} changed."
        )
        if len(known) < len(ids):
            raise click.exceptions.Exit(1)

    return decide


approve = _command("approved", "Let units reach agents.")
reject = _command("rejected", "Keep units, or single subtasks, from agents.")
delete = _command("deleted", "Move units to the bin.")
restore = _command("pending", "Make units pending again.")
