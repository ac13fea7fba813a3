"""The manual's commands and programs are run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.cli.main import main
from legomem_core.team import script
from tests.chat_server import ChatServer
from tests.samples import RUNS, write_log

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PLACEHOLDERS = {'"..."': '"Move my 3 pm to Friday"', "ID...": "u-6d25e9f01395"}
ONLY_PARSED = ("ui", "--officebench")
"""Browser tests start the app, and OfficeBench's studies need its folder and a named model."""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    text = "".join(blocks(page, "console"))
    for placeholder, value in PLACEHOLDERS.items():
        text = text.replace(placeholder, value)
    lines = [line for line in text.splitlines() if line.startswith("legomem ")]
    return [shlex.split(line, comments=True)[1:] for line in lines]


def idle_team(body):
    asked = body["response_format"]["json_schema"]["schema"]["properties"]
    if "plan" in asked:
        return script.plan([])
    return script.answer("Nothing done.") if "next" in asked else {"steps": []}


def parse(words):
    context = main.make_context("legomem", list(words))
    name, *rest = words[2:] if words[0] == "--bank" else words
    command = main.get_command(context, name)
    if name == "study":
        command = command.get_command(context, "run")
    command.make_context(name, rest, context)


@pytest.fixture(scope="module")
def embedded_demo(tmp_path_factory):
    bank = Bank.open(tmp_path_factory.mktemp("demo") / "bank")
    load_demo(bank.store)
    bank.snapshots.take("before-cleanup", "ana")
    bank.search.warm()
    return bank.folder


@pytest.fixture
def workplace(embedded_demo, tmp_path, monkeypatch):
    """A clone's examples, a log, a bank with the demo in it, and a scripted chat model."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    write_log(tmp_path / "runs.jsonl")
    shutil.copytree(embedded_demo, tmp_path / "my-bank")
    monkeypatch.chdir(tmp_path)
    with ChatServer(idle_team) as server:
        for name, value in {**server.env, "LEGOMEM_BANK": "my-bank"}.items():
            monkeypatch.setenv(name, value)
        yield


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_its_commands_run_in_their_order(page, workplace):
    for words in commands(page):
        if set(ONLY_PARSED).isdisjoint(words):
            result = CliRunner().invoke(main, words, catch_exceptions=False)
            previews = words[0] == "purge" and "--yes" not in words
            assert result.exit_code == (2 if previews else 0), (words, result.output)
        else:
            parse(words)


@pytest.mark.parametrize(("page", "printed"), [("library.md", "Friday"), ("agents.md", "u-")])
def test_its_program_runs(page, printed, workplace, capsys):
    [program] = blocks(ROOT / "docs" / page, "python")
    exec(program, {"task": RUNS[0]["task"], "messages": RUNS[0]["messages"]})
    assert printed in capsys.readouterr().out


def test_the_log_line_of_the_architecture_ends_in_its_prompt(tmp_path, monkeypatch):
    page = ROOT / "docs" / "architecture.md"
    (tmp_path / "data").mkdir()
    shutil.copy(ROOT / "data" / "sample-log.jsonl", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    [typed], [shown] = blocks(page, "sh"), blocks(page, "text")
    for line in typed.splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
    assert result.stdout.startswith(shown.removesuffix("...\n"))


def test_the_code_that_the_manual_names_exists():
    code = re.compile(r"`([\w/]+\.(?:py|jinja)|(?:legomem_core|tests|benchmarks)/[\w./-]*)`")
    named = {path for page in PAGES for path in code.findall(page.read_text("utf-8"))}
    assert "ingest/detecting.py" in named
    roots = (ROOT, ROOT / "legomem_core")
    assert [path for path in named if not any((root / path).exists() for root in roots)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs, file
