"""The `legomem` command. Each subcommand is imported only when it is called."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from legomem_core.cli.quick_start import start_quickly
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import storable

COMMANDS = {
    "ui": "ui:ui",
    "import": "memory.logs:import_logs",
    "outcomes": "memory.outcomes_command:outcomes",
    "extract": "memory.logs:extract",
    "distil": "memory.skill_commands:distil",
    "check": "memory.skill_commands:check",
    "tools": "memory.skill_commands:tools",
    "rule": "memory.skill_commands:rule",
    "advice": "memory.skill_commands:advice",
    "export": "memory.export_command:export",
    "mcp": "mcp_command:mcp",
    "retrieve": "search.retrieve_command:retrieve",
    "reembed": "search.retrieve_command:reembed",
    "queries": "search.queries:queries",
    "batch": "search.batch_command:batch",
    "units": "memory.units_and_stats:units",
    "stats": "memory.units_and_stats:stats",
    "approve": "memory.decision_commands:approve",
    "reject": "memory.decision_commands:reject",
    "delete": "memory.decision_commands:delete",
    "restore": "memory.decision_commands:restore",
    "label": "memory.learning_commands:label",
    "learn": "memory.learning_commands:learn",
    "organise": "memory.learning_commands:organise",
    "proposals": "memory.learning_commands:proposals",
    "snapshot": "memory.snapshot_and_purge:snapshot",
    "purge": "memory.snapshot_and_purge:purge",
    "doctor": "doctor_command:doctor",
    "prepare": "prepare_command:prepare",
    "backtest": "studies.backtest_command:backtest",
    "compare": "studies.compare:compare",
    "next-step": "studies.next_step_command:next_step",
    "study": "studies.study:study",
    "evidence": "studies.evidence_commands:evidence",
    "test-unit": "studies.evidence_commands:try_unit",
    "blame": "studies.evidence_commands:blame",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"legomem_core.cli.{module}"), name)
        return command

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Whichever command the system refuses a file or its output, the user reads why."""
        start_quickly()
        try:
            return super().main(*args, **kwargs)
        except OSError as error:
            what = error.filename or "A file or the output failed"
            try:
                sys.stdout.flush()
            except OSError:  # Python would try once more as it ends
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            click.ClickException(storable(f"{what}: {error.strerror or error}.")).show()
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LegomemError as error:
            raise click.ClickException(storable(str(error))) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--bank",
    metavar="DIR",
    help="A folder or s3://BUCKET/PATH; a new one is an empty bank. Default: LEGOMEM_BANK, "
    "or the demo.",
)
@click.version_option(package_name="legomem")
def main(bank: str | None) -> None:
    """See, fix and prove the procedural memory of a team of LLM agents."""
