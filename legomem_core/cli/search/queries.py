"""`queries`: save, score and remove queries with the units that they should find."""

from typing import Any

import click

from legomem_core.bank.queries import saved_queries
from legomem_core.cli.common import json_option, open_bank, print_json, warn
from legomem_core.cli.search.retrieve_command import chosen_options, option_parameters
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted, one_line


@click.group()
def queries() -> None:
    """Keep queries with the units that they should find, and score retrieval on them."""


@queries.command()
@click.argument("task")
@click.argument("ids", nargs=-1, required=True)
def save(task: str, ids: tuple[str, ...]) -> None:
    """Save TASK with the IDS of the units or subtasks that it should find."""
    query = saved_queries.save_query(open_bank(), task, ids)
    click.echo(f"Saved {query.id}, which should find {counted(len(query.expected), 'unit')}.")


@queries.command()
@click.argument("ids", nargs=-1, required=True)
def remove(ids: tuple[str, ...]) -> None:
    """Remove saved queries by the IDS that `score` shows."""
    saved_queries.remove_queries(open_bank(), ids)
    click.echo(f"Removed {counted(len(set(ids)), 'query', 'queries')}.")


@queries.command(params=option_parameters())
@json_option
def score(as_json: bool, **chosen: Any) -> None:
    """List the saved queries with their right-first and recall at k, as the bank is now."""
    bank = open_bank()
    card = saved_queries.score_queries(bank, chosen_options(chosen))
    bank.upkeep.mirror_vectors()
    for note in card.notes:
        warn(note)
    if as_json:
        print_json(card.as_dict())
    elif card.queries:
        click.echo("\n".join([*map(_listing, card.queries), "", *_totals(card)]))
    else:
        raise LegomemError("No query is saved yet. Run: legomem queries save TASK ID...")


def _listing(scored: saved_queries.ScoredQuery) -> str:
    lines = [f"{scored.query.id}  {one_line(scored.query.task)}"]
    varies = any(scored.scores[v] != scored.scores["vanilla"] for v in scored.scores)
    for variant in saved_queries.VARIANTS[: None if varies else 1]:
        result = scored.scores[variant]
        first = "right first" if result.right_first else "not right first"
        lines.append(
            f"  {variant if varies else 'all variants'}: {first}, recall {result.recall:.2f}"
        )
        lines += [f"    {unit}: {reason}" for unit, reason in scored.misses[variant].items()]
    return "\n".join(lines)


def _totals(card: saved_queries.Scorecard) -> list[str]:
    lines = [f"{counted(len(card.queries), 'query', 'queries'):<15}right-first  recall at k"]
    for variant in saved_queries.VARIANTS:
        mean = card.mean(variant)
        lines.append(f"{variant:<15}{mean.right_first:>11.2f}{mean.recall:>13.2f}")
    return lines
