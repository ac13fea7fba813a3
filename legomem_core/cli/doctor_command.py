"""`legomem doctor`."""

from dataclasses import asdict

import click

from legomem_core.bank.upkeep.doctor import examine_folder
from legomem_core.cli.common import json_option, print_json, ready_folder


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the bank and the set-up, and say how to mend what is wrong.

    The exit status is 1 when something is damaged.
    """
    findings = examine_folder(ready_folder(existing=True))
    damaged = any(finding.level == "damage" for finding in findings)
    if as_json:
        print_json(list(map(asdict, findings)))
    else:
        for finding in findings:
            click.echo(f"{finding.level.capitalize()}: {finding.what} {finding.remedy}".strip())
        click.echo("The bank needs mending." if damaged else "The bank is whole.")
    if damaged:
        raise click.exceptions.Exit(1)
