"""`export`."""

from pathlib import Path

import click

from legomem_core.bank.exchange.exporting import FORMS, SKILLS, STATUSES, WHOLE, form_of
from legomem_core.cli.common import open_bank, warn
from legomem_core.records.strings import counted


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--format", "form", type=click.Choice(list(FORMS)), help="Default: by the suffix.")
@click.option("--status", type=click.Choice(STATUSES), help="Which units; not for a whole bank.")
def export(file: Path, form: str | None, status: str | None) -> None:
    """Write the bank, or its units, to FILE. Add .gz to compress it.

    \b
    .jsonl    the whole bank with its history, which `import` restores or merges
    .csv      all units, for a spreadsheet
    .parquet  all units, with vectors
    .md       approved units, as playbooks
    .json     approved units in the paper's shape, which `import` reads too

    With --format skills, FILE is a folder, and gets a subfolder with a SKILL.md for each approved
    skill. A .zip holds the same.
    """
    form = form or form_of(file)
    bank = open_bank(existing=True)
    bank.export(file, form, status=status)
    status = status or FORMS[form].status
    noun = f"{status} {'skill' if form == SKILLS else 'unit'}".removeprefix("all ")
    held = counted(len(bank.exports.unit_ids(form, status)), noun)
    if form == WHOLE:
        runs = len(bank.trajectories.summaries())
        held += f" and {counted(runs, 'trajectory', 'trajectories')}"
    warn(f"Wrote {held} to {file}.")
