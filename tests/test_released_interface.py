"""What the manual of a release has shown keeps working. Add to these lists, and remove nothing."""

import re
from importlib import import_module
from inspect import signature
from pathlib import Path

import click
import pytest

from legomem_core import Bank
from legomem_core.cli.main import main

IMPORTS = {
    "legomem_core": (
        "Bank Environment LegomemError RetrievalOptions Role Suite SuiteTask Tool ToolResult "
        "Verdict WorkspaceChange check_call "
    ),
    "legomem_core.office.catalog": "load_task typed_task",
    "legomem_core.office.environment": "Office",
    "legomem_core.study.suites": "passes_untouched",
    "legomem_core.study.next_step.step_comparison": "compare_step",
    "legomem_core.study.next_step.step_study": "study_steps",
}
METHODS = {
    "open": "folder embedder",
    "import_logs": "outcomes success_if reread",
    "distil": "chat",
    "advice": "status",
    "add_rule": "text role tool scope",
    "backtest": "",
    "extract": "curator chat mask",
    "units": "status",
    "history": "",
    "stats": "",
    **dict.fromkeys(("approve", "reject", "delete", "restore"), "reason"),
    "edit": "unit base reason",
    "purge": "",
    "retrieve": "task variant role subtask options chat",
    "record": "task messages success scope mask",
    "report": "run_id success reason",
    "export": "file form status",
    "dataframe": "rows",
    "reembed": "embedder",
}
RETRIEVAL = (
    "--retriever --placement -k --k --agent-k --floor --agent-floor --diversity --budget "
    "--agent-budget --thoughts --no-thoughts --include-pending --without --scope --type "
    "--authority --form --for --links --two-tiers --tool-k --cite --discreet "
)
FLAGS = {
    "": "--bank --version",
    "ui": "--port --host --read-only",
    "import": "--outcomes --dry-run",
    "extract": "--curator --mask --ray",
    "export": "--format --status",
    "mcp": "--scope --mask",
    "retrieve": RETRIEVAL
    + (
        "--variant --role --subtask --on-stall --on-error --error --stand-ins --prompt "
        "--why-not --json "
    ),
    "reembed": "",
    "queries": "",
    "queries remove": "",
    "queries save": "",
    "queries score": RETRIEVAL + "--json",
    "batch": RETRIEVAL + "--column --csv --units-csv --json",
    "units": "--status --json",
    "stats": "--json",
    "approve": "--all-pending --reason",
    "reject": "--all-pending --reason",
    "delete": "--all-pending --reason",
    "restore": "--all-pending --reason",
    "label": "--scope --type --authority",
    "learn": "--unit --copied --json",
    "organise": "",
    "proposals": "--kind --accept --discard --json",
    "snapshot": "",
    "purge": "--yes",
    "doctor": "--json",
    "prepare": "--yes -y --embedder-only",
    "compare": ("--variant --k --agent-k --snapshot --suite --seed --steps --seconds --json "),
    "study": "",
    "study list": "",
    "study report": "--format --beside --json",
    "study run": "--out --arm --workers --estimate --officebench --ray --yes -y",
    "evidence": "--retire --json",
    "test-unit": "--tasks --suite --proposal --officebench --yes -y",
    "blame": "--study --budget --retire --officebench --json",
}


@pytest.mark.parametrize("module", IMPORTS)
def test_an_import_works(module):
    assert [n for n in IMPORTS[module].split() if not hasattr(import_module(module), n)] == []


def test_the_manual_lists_every_import_and_method():
    page = (Path(__file__).parents[1] / "docs" / "library.md").read_text("utf-8")
    names = {*IMPORTS, *" ".join(IMPORTS.values()).split(), *METHODS}
    assert names - set(re.findall(r"`([\w.]+)", page)) == set()


@pytest.mark.parametrize("method", METHODS)
def test_a_method_of_the_bank_takes_its_arguments(method):
    assert set(METHODS[method].split()) <= set(signature(getattr(Bank, method)).parameters)


@pytest.mark.parametrize("words", FLAGS)
def test_a_command_takes_its_flags(words):
    command = main
    for word in words.split():
        command = command.get_command(click.Context(command), word)
        assert command and command.name == word
    flags = {flag for option in command.params for flag in option.opts + option.secondary_opts}
    assert set(FLAGS[words].split()) <= flags
