import json
import random

import pytest

from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.skills.distillation import distil_skills
from legomem_core.extract.skills.run_paths import path_of
from legomem_core.extract.tools.general_tools import action_of
from legomem_core.ingest.read import read_one_run
from tests.coding_sessions import adding, commit, covering, edit, fix, read, session_lines, shell

HABITS = [
    shell("ruff check .", "All checks passed!"),
    shell("mypy src", "Success"),
    shell('python -c "import app"'),
    shell("git diff", "+limit = 20"),
    shell("uv run pytest -x", "3 passed"),
]


def releasing(name):
    calls = [read("/repo/pyproject.toml"), edit("/repo/pyproject.toml"), commit()]
    return f"Release {name}", [*calls, shell(f"git tag {name}")], "Released."


KINDS = [lambda name: fix(name, "limit"), covering, adding, releasing]


def paths_of(kind, chance, names):
    for name in names:
        request, calls, answer = kind(name)
        turn = request, calls + chance.sample(HABITS, chance.randint(0, 3)), answer
        log = "\n".join(map(json.dumps, session_lines([turn])))
        yield path_of(extract_by_rules(read_one_run("log", log.encode()).trajectory))


@pytest.mark.parametrize("seed", range(3))
def test_runs_of_one_kind_make_one_skill_whatever_else_they_check(seed):
    chance = random.Random(seed)
    kinds = [list(paths_of(kind, chance, ["cart", "mail", "quota", "audit"])) for kind in KINDS]
    paths = [path for own in kinds for path in own]
    skills = distil_skills(paths)
    expected = [sorted(path.unit.sources[0] for path in own) for own in kinds]
    assert sorted(skill.sources for skill in skills) == sorted(expected)

    (later,) = paths_of(adding, chance, ["rich"])
    again = {skill.id: skill for skill in distil_skills([*paths, later], skills)}
    grown = [skill for skill in skills if skill.sources != again[skill.id].sources]
    assert len(again) == 4 and [skill.sources for skill in grown] == [expected[2]]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("uv run pytest -q", "pytest"),
        ("cd a && .venv/bin/python -m pytest", "pytest"),
        (["bash", "-lc", "npm run test"], "npm test"),
        ("git add -A && git commit -m x", "git commit"),
        ("git add -A", "git add"),
        ("sed -n 1,80p a.py", "sed -n"),
        ("docker run web", "docker run"),
    ],
)
def test_a_command_is_named_by_the_program_that_does_the_work(command, name):
    assert action_of("sh", {"command": command}) == f"sh: {name}"
