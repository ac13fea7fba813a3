"""`label`, `learn`, `organise` and `proposals`."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

import click

from legomem_core.bank.bank import Bank
from legomem_core.bank.curation import organising
from legomem_core.bank.intake import learning
from legomem_core.bank.queries.leaks import copied_particulars
from legomem_core.cli.common import json_option, open_bank, print_json
from legomem_core.records.diff import diff_text
from legomem_core.records.stored.amendment import Amendment, AmendmentKind
from legomem_core.records.strings import counted, one_line, storable
from legomem_core.records.unit import MemoryType

_KINDS = get_args(AmendmentKind)


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--scope", help="As user:ana or team:sales. An empty one opens them to everyone.")
@click.option("--type", type=click.Choice(get_args(MemoryType)))
@click.option("--authority", type=click.Choice(["none", "curator"]), help="curator: you vouch.")
def label(ids: tuple[str, ...], **chosen: str | None) -> None:
    """Set the scope, type or authority of units."""
    if not (standing := {name: value for name, value in chosen.items() if value is not None}):
        raise click.UsageError("Give --scope, --type or --authority.")
    change = open_bank().curation.label(ids, standing)
    click.echo(f"Label: {counted(len(change.revisions), 'unit')} changed.")


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("--unit", metavar="ID", help="The unit to correct. Default: the likeliest.")
@click.option("--copied", is_flag=True, help="Only list what the run copied from its memory.")
@json_option
def learn(run_id: str, unit: str | None, copied: bool, as_json: bool) -> None:
    """Make a pending unit of a comparison's RUN, or if it failed, propose a correction."""
    from legomem_core.study.compare.stored_comparisons import comparison_of

    bank = open_bank()
    run = next(run for run in comparison_of(bank, run_id).runs if run.id == run_id)
    found = copied_particulars(run)
    lines = [f"Copied from memory into {c.tool or 'the answer'}: {c.value}" for c in found]
    made, proposed = None, None
    if copied:
        lines = lines or ["Nothing was found copied from memory."]
    elif run.outcome != "failure":
        made = learning.keep_run(bank, run)
        lines.append(f"Unit {made.id} is {made.status}.")
    elif suspect := unit or next(iter(learning.suspects(run)), None):
        proposed = learning.propose_correction(bank, run, suspect)
        lines.append(_described(bank, proposed) if proposed else "Nothing new to propose.")
    else:
        lines.append("The run failed without memory, so there is no unit to correct.")
    if as_json:
        ids = {"unit": made and made.id, "proposal": proposed and proposed.id}
        print_json({"copied": [each.model_dump() for each in found], **ids})
    else:
        click.echo(storable("\n".join(lines)))


@click.command()
def organise() -> None:
    """Propose merges, keywords, tags, context and links. No unit changes."""
    kinds = Counter(amendment.kind for amendment in organising.organise(open_bank()))
    merges, links = counted(kinds["merge"], "merge"), counted(kinds["links"], "unit")
    click.echo(f"Proposed: {merges}, and links for {links}. `legomem proposals` lists them.")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--kind", type=click.Choice(_KINDS), help="All of this kind.")
@click.option("--accept", is_flag=True)
@click.option("--discard", is_flag=True)
@json_option
def proposals(
    ids: Sequence[str], kind: str | None, accept: bool, discard: bool, as_json: bool
) -> None:
    """List the proposed corrections, merges and links; accept or discard by IDS or by kind."""
    if (accept and discard) or ((accept or discard) and bool(ids) == bool(kind)):
        raise click.UsageError("Give --accept or --discard, with either ids or --kind.")
    bank = open_bank()
    listed = [a for a in bank.amendments.waiting() if kind in (None, a.kind)]
    listed = [a for a in listed if a.id in ids or not ids]
    chosen = ids or [amendment.id for amendment in listed]
    if accept:
        changed = len(bank.amendments.accept(bank.curation, chosen).revisions)
        text = f"Accept: {counted(changed, 'unit')} changed."
    elif discard:
        bank.amendments.discard(chosen)
        text = f"Discarded {counted(len(chosen), 'proposal')}."
    else:
        text = "\n\n".join(_described(bank, a) for a in listed) or "No proposal is waiting."
    if as_json:
        print_json([{"id": a.id, **a.model_dump(exclude={"discarded"})} for a in listed])
    else:
        click.echo(storable(text))


def _described(bank: Bank, amendment: Amendment) -> str:
    unit, *absorbed = bank.amendments.applied(amendment)
    lines = [f"{amendment.id}  {amendment.kind} of {unit.id}: {one_line(unit.task, 70)}"]
    lines += [amendment.reason, diff_text(bank.lookup.head(unit.id).unit, unit)]
    lines += [f"To the bin: {other.id}  {one_line(other.task, 70)}" for other in absorbed]
    return "\n".join(filter(None, lines))
