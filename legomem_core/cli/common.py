"""What the commands share."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from legomem_core.records.strings import storable

if TYPE_CHECKING:
    from legomem_core.bank.bank import Bank

COUNT, AT_LEAST_ONE = click.IntRange(min=0), click.IntRange(min=1)
FOLDER = click.Path(file_okay=False, path_type=Path)
_INDEXED_UNNOTICED = 2000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
ray_option = click.option("--ray", metavar="ADDRESS", help="Do the work on this Ray cluster.")
officebench_option = click.option(
    "--officebench", "--workbench", "officebench", type=FOLDER, help="The benchmark's clone."
)
suite_option = click.option(
    "--suite", default="office", help="Or officebench, workbench, or your own as module:SUITE."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Start without asking.")


class Number(click.FloatRange):
    """Click's own range lets `nan` through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def chosen_folder() -> str | None:
    """The value of `--bank`."""
    folder: str | None = click.get_current_context().find_root().params.get("bank")
    return folder


def ready_folder(*, existing: bool = False) -> Path:
    """The bank's folder. One that holds no bank may be mistyped: with `existing` it is refused,
    and otherwise the user is told that it has become an empty bank."""
    from legomem_core.bank import locations

    folder = locations.bank_folder(chosen_folder())
    if existing:
        locations.require_existing(folder)
    elif not locations.is_bank(folder):
        locations.require_bank(folder)
        warn(f"Made a new, empty bank in {locations.address_of(folder)}.")
    return folder


def open_bank(*, existing: bool = False) -> "Bank":
    from legomem_core.bank.bank import Bank

    bank = Bank.open(ready_folder(existing=existing))
    bank.search.indexing = _indexing
    return bank


def _indexing(done: int, total: int) -> None:
    if total >= _INDEXED_UNNOTICED:
        warn(f"Indexing the bank for search: {done:,} of {total:,} units. If stopped, it resumes.")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def warn(message: object) -> None:
    click.echo(storable(str(message)), err=True)
