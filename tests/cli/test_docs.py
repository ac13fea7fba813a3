"""The manual's commands and programs are run, and print what it shows. Its links lead somewhere.

In a `console` block, a line that opens with `$` is a command, and the lines under it are its
output. A `text` block right after a `python` block is that program's output. In an output, `...`
stands for any lines. The commands of an `sh` block only have to succeed.
"""

import io
import re
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.bank.editing import skill_editing
from legomem_core.cli.main import main
from legomem_core.team import script
from legomem_core.workbench.logs import write_logs
from tests.chat_server import ChatServer
from tests.samples import RUNS, write_log

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
ONLY_PARSED = {"ui", "workbench", "--officebench", "next-step"}
"""Other tests start the app and ask for a next step. The benchmarks need their clones."""
BLOCK = re.compile(r"```(\w+)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


def steps(text):
    """Each command's words or program's source, with the output that is shown for it."""
    for language, body, printed in BLOCK.findall(text):
        if language == "python":
            yield body, printed
        elif language in ("console", "sh"):
            for part in re.split(r"^\$ " if language == "console" else "\n", body, flags=re.M):
                line, _, shown = part.partition("\n")
                if line.startswith("legomem "):
                    yield shlex.split(line, comments=True)[1:], shown


def agrees(shown, printed):
    """A score's last digit may differ from one processor to the next."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + " *\n"
        for line in shown.strip("\n").splitlines()
    )
    pattern = re.sub(r"(?<=0\\\.\d\d)\d\b", r"\\d", pattern)
    return bool(re.fullmatch(pattern, printed.strip("\n") + "\n"))


def parse(words):
    context = main.make_context("legomem", list(words))
    name, *rest = words[2:] if words[0] == "--bank" else words
    command = main.get_command(context, name)
    if name == "study":
        command = command.get_command(context, "run")
    command.make_context(name, rest, context)


def output_of(step, names):
    if isinstance(step, str):
        with redirect_stdout(io.StringIO()) as printed:
            exec(step, names)
        return printed.getvalue()
    result = CliRunner().invoke(main, step, catch_exceptions=False)
    assert result.exit_code == 0, (step, result.output)
    return result.output


def follow(text):
    names = {}
    for step, shown in steps(text):
        if isinstance(step, list) and ONLY_PARSED.intersection(step) and "report" not in step:
            assert not shown
            parse(step)
            continue
        printed = output_of(step, names).replace(f"{Path.cwd()}/", "")
        assert not shown or agrees(shown, printed), f"{step} prints:\n{printed}"


def idle_team(body):
    asked = body["response_format"]["json_schema"]["schema"]["properties"]
    if "plan" in asked:
        return script.plan([])
    return script.answer("Nothing done.") if "next" in asked else {"steps": []}


@pytest.fixture(scope="module")
def banks(tmp_path_factory):
    """The demo, and the tutorial's bank."""
    folder = tmp_path_factory.mktemp("banks")
    demo, shop = Bank.open(folder / "demo"), Bank.open(folder / "shop")
    load_demo(demo.store)
    demo.search.warm()
    shop.import_logs(ROOT / "examples" / "shop-log.jsonl")
    shop.distil()
    shop.curation.decide_pending("approved")
    return folder


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "data").mkdir()
    shutil.copy(ROOT / "data" / "sample-log.jsonl", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def workplace(banks, clone, monkeypatch):
    """A user's own log and outcomes, the demo as the default bank, and a scripted chat model."""
    write_log(clone / "runs.jsonl", [{**run, "id": f"run-{n}"} for n, run in enumerate(RUNS)])
    (clone / "results.csv").write_text("id,success\nrun-0,true\n")
    (clone / "exits.csv").write_text("id,exit_code\nrun-1,0\n")
    shutil.copytree(banks, clone, dirs_exist_ok=True)
    with ChatServer(idle_team) as server:
        for name, value in {**server.env, "LEGOMEM_BANK": "demo"}.items():
            monkeypatch.setenv(name, value)
        yield


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != TUTORIAL and any(steps(page.read_text("utf-8")))],
    ids=lambda page: page.name,
)
def test_a_page_shows_what_its_commands_print(page, workplace):
    follow(page.read_text("utf-8"))


def test_the_tutorial_leads_from_a_log_to_an_agent(clone):
    """Its one step in the app is made here as the form makes it."""
    before, name, note, after = re.split(
        r"\*(\w+): where to get it\*, type `(.*?)`", TUTORIAL.read_text("utf-8")
    )
    follow(before)
    bank = Bank.open("shop")
    [skill] = (unit for unit in bank.units() if unit.kind == "skill" and name in unit.to_json())
    [subtask] = skill.subtasks
    noted = [
        skill_editing.with_note(step, name, note) if step.tool == "refund" else step
        for step in subtask.steps
    ]
    edited = skill.model_copy(update={"subtasks": [subtask.model_copy(update={"steps": noted})]})
    bank.edit(edited, base=bank.history(skill.id)[-1].id)
    assert any(note in shown for _, shown in steps(after))
    follow(after)


@pytest.mark.slow
def test_the_skill_of_the_readme_comes_from_workbench(shared_data, tmp_path):
    logs = write_logs(shared_data / "workbench" / "repository", tmp_path, "gpt-4", ("train",))
    bank = Bank.open(tmp_path / "bank")
    bank.import_logs(*logs)
    made = bank.distil()
    bank.approve(*made.skills, *made.pitfalls)
    bank.export(tmp_path / "skills", "skills")
    exported = (tmp_path / "skills" / "forward-the-email" / "SKILL.md").read_text("utf-8")
    shown = re.findall(r"^> (- .*)", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert shown == re.findall(r"^- .*", exported, re.MULTILINE)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("one\n0.512 two\nthree", True),
        ("...\n0.513 two\n...", True),
        ("one\n...\n0.612 two\nthree", False),
        ("one\n0.512 two", False),
    ],
)
def test_an_output_agrees_only_where_nothing_is_left_out_unmarked(shown, expected):
    assert agrees(shown, "one\n0.512 two\nthree\n") == expected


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
