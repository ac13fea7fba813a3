"""`backtest`."""

from collections import Counter

import click

from legomem_core.cli.common import json_option, open_bank, print_json, warn
from legomem_core.records.strings import counted, one_line

_GAPS_SHOWN = 8


@click.command()
@json_option
def backtest(as_json: bool) -> None:
    """Ask, with no model, whether memory from other tasks names what each passed run did."""
    bank = open_bank(existing=True)
    result = bank.backtest()
    if as_json:
        print_json(result.model_dump(mode="json"))
        return
    click.echo(f"{result}\n\n{'':8}{'Covered':>9}{'Needless actions':>18}{'Tokens':>8}")
    for name, arm in result.arms.items():
        click.echo(f"{name:8}{arm.covered:>9.0%}{arm.needless_actions:>18.1f}{arm.tokens:>8,.0f}")
    if result.gaps:
        runs = counted(result.runs, "run")
        click.echo(f"\n{len(result.gaps):,} of {runs} are not covered. Missing were:")
    lacking = Counter(action for gap in result.gaps for action in gap.missing)
    for action, count in lacking.most_common(_GAPS_SHOWN):
        example = next(gap.run for gap in result.gaps if action in gap.missing)
        click.echo(f"  {one_line(action, 80)}, in {counted(count, 'run')} such as {example}")
    for note in result.notes:
        warn(note)
