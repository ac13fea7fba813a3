"""`distil`, `rule`, `advice`, `tools` and `check`."""

from typing import get_args

import click

from legomem_core.bank.review.findings import bank_findings, findings
from legomem_core.bank.review.inspection import Inspection
from legomem_core.cli.common import json_option, open_bank, print_json, warn
from legomem_core.records.strings import counted, one_line
from legomem_core.records.tools import KNOWN_BY
from legomem_core.records.unit import Effect, Status


@click.command()
@click.option(
    "--curator",
    type=click.Choice(["rules", "llm"]),
    default="rules",
    show_default=True,
    help="With llm, the chat model rewords each skill's title.",
)
def distil(curator: str) -> None:
    """Make pending skills of runs that do the same, and pitfalls of what went wrong."""
    chat = None
    if curator == "llm":
        from legomem_core.models.chat_models import require_chat_model

        chat = require_chat_model("curator")
    bank = open_bank()
    report = bank.distil(chat=chat)
    for unit_id in [*report.skills, *report.pitfalls]:
        head = bank.lookup.head(unit_id)
        about = f"{pin.tool}: {head.task}" if (pin := head.unit.pin) else head.task
        click.echo(f"{unit_id:20}  {counted(len(head.sources), 'run'):>9}  {one_line(about, 100)}")
    click.echo(report)
    cover = bank.lookup.skill_cover()
    if cover.coverable:
        click.echo(f"Skills stand for {cover.coverable:,} of {counted(cover.runs, 'passed run')}.")
    if report.skills or report.pitfalls or report.proposals:
        click.echo("Next: review them with `ui`, or `approve` them by id.")
    for unit_id, why in report.failures.items():
        warn(f"{unit_id} keeps its plain title: {why}")
    if report.failures:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("text")
@click.option("--role", default="", help="Give it only to this role.")
@click.option("--tool", default="", help="Give it only with this tool.")
@click.option("--scope", default="", help="Give it only to callers of this scope.")
def rule(text: str, role: str, tool: str, scope: str) -> None:
    """Write a pending rule. Once approved it is given whatever the task."""
    bank = open_bank()
    rule_id = bank.add_rule(text, role=role, tool=tool, scope=scope)
    click.echo(rule_id)
    known = bank.trajectories.known_tools()
    if role and role not in known:
        warn(f"No run of this bank has the role {one_line(role)}.")
    if tool and not any(tool.partition(": ")[0] in tools for tools in known.values()):
        warn(f"No run of this bank has used the tool {one_line(tool)}.")
    if bank.lookup.head(rule_id).status == "pending":
        warn(f"Next: `approve {rule_id}`.")


@click.command()
@click.option("--status", type=click.Choice(get_args(Status)), help="Only those of this status.")
@json_option
def advice(status: Status | None, as_json: bool) -> None:
    """List the pitfalls and the rules."""
    found = open_bank().advice(status)
    if as_json:
        print_json([unit.model_dump(mode="json") for unit in found])
        return
    for unit in found:
        said = one_line(f"{unit.task} {unit.reflections}", 300)
        click.echo(f"{unit.id:20}  {unit.status:8}  {one_line(str(unit.pin), 80)}: {said}")
    if not found:
        click.echo("No pitfalls or rules. `distil` finds pitfalls, and `rule` writes a rule.")


@click.command()
@click.argument("tool", required=False)
@click.option("--effect", type=click.Choice(get_args(Effect)[:3]), help="Say what TOOL does.")
@click.option("--refusal", multiple=True, help="A reply of TOOL, as listed, that is a refusal.")
@click.option("--fine", multiple=True, help="A reply of TOOL, as listed, that is no refusal.")
@json_option
def tools(
    tool: str | None,
    effect: Effect | None,
    refusal: tuple[str, ...],
    fine: tuple[str, ...],
    as_json: bool,
) -> None:
    """List what the bank knows of its tools, or correct that for one TOOL."""
    corrects = bool(effect or refusal or fine)
    if corrects and not tool:
        raise click.UsageError("Name the tool that the correction is about.")
    bank = open_bank()
    if tool and corrects:
        proposed = bank.proposals.correct_tool(
            tool,
            effect,
            {**dict.fromkeys(refusal, "refusal"), **dict.fromkeys(fine, "fine")},
            author=bank.curation.author,
        )
        warn(f"{counted(len(proposed), 'unit')} got a proposal. `distil` again for the skills.")
    rows = [row for row in bank.tools.table().rows.values() if tool in (None, row.action)]
    if tool and not rows:
        raise click.ClickException(f"No run of this bank has the tool {one_line(tool, 80)}.")
    if as_json:
        print_json([row.model_dump(mode="json") for row in rows])
        return
    for row in rows:
        effect_said = f"{row.effect} ({KNOWN_BY[row.known_by]})"
        click.echo(one_line(f"{row.action}({', '.join(row.arguments)})", 200))
        click.echo(f"  {effect_said}, {counted(row.calls, 'call')}")
        for reply in row.replies if tool else row.errors:
            click.echo(f"  {reply.count:,} × {reply.meaning}: {one_line(reply.text, 240)}")
    if not rows:
        click.echo("No run of this bank calls a tool.")


@click.command()
@json_option
def check(as_json: bool) -> None:
    """List what the checks find in the pending and approved units, worst first."""
    entries = Inspection(open_bank()).entries()
    found, once = findings(entries), bank_findings(entries.named(sorted(entries)))
    if as_json:
        print_json([finding._asdict() for finding in found])
        return
    for finding in found:
        about = "the bank" if finding in once else finding.unit
        click.echo(
            f"{finding.severity:6}  {about}  {finding.kind}: {one_line(finding.message, 300)}"
        )
    if not found:
        click.echo("The checks find nothing.")
