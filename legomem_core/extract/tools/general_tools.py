"""Tools that do whatever they are told: a shell, SQL, HTTP. Their action is the command."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from legomem_core.extract.tool_purpose import COMMANDS, only_looks
from legomem_core.records.unit import Effect, Step

_READ_LIMIT = 2000
_WRITING = " >"
_STATEMENT = re.compile(
    r"\s*(?:with\s.+?\)\s*)?(?:(?P<select>select)\s.+?\bfrom|(?P<insert>insert)\s+(?:\w+\s+){0,2}into"
    r"|(?P<update>update)(?=\s+\S+\s+set\s)|(?P<delete>delete)\s+from|(?P<truncate>truncate)\s+table"
    r"|(?P<index>(?:create|drop)\s+(?:unique\s+)?index)\s+(?:\S+\s+){0,4}?on"
    r"|(?P<define>(?:create|alter|drop)\s+(?:table|view))(?:\s+if(?:\s+not)?\s+exists)?"
    r"|(?P<right>grant|revoke)\s[\w, ]+?\son)\s+(?=[\w\"`\[])",
    re.IGNORECASE | re.DOTALL,
)
_LINKS = {"SELECT": "rows from", "INSERT": "rows into", "UPDATE": "rows of", "DELETE": "rows from"}
_LINKS |= {"INDEX": "on", "GRANT": "rights on", "REVOKE": "rights on"}
_TABLE = re.compile(r"[\"`\[]?([\w.]+)")
_HOLDS_SQL = re.compile(r"sql|query|statement", re.IGNORECASE)
_METHODS = {"GET": False, "HEAD": False, "POST": True, "PUT": True, "PATCH": True, "DELETE": True}
_SHELL_PART = re.compile(r"&&|\|\||[;\n]| \| ")
_PROGRAM = re.compile(
    r"\s*(?:(?:\w+=\S*|sudo|time|timeout \d\S*|(?:npx|bunx|(?:uv|poetry|pipenv) run"
    r"|(?:bundle|pnpm) exec|(?:\S*/)?python[\d.]* -m)(?= +\w)) +)*"
    r"(?:\S*/)?([\w.-]+)"
    r"(?: +(?:(?<=npm )run +|(?<=bun )run +|(?<=yarn )run +)?([a-z][\w:-]*)(?!\S))?"
)
_TESTS = re.compile(
    r"pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|\S+ tests?(?::\S+)?"
)
_OTHER_CHECKS = re.compile(
    r"ruff|mypy|pyright|flake8|pylint|black|eslint|prettier|tsc|python3?|node|mkdir|echo"
    r"|\S+ (?:lint|check|typecheck|vet|clippy|fmt)"
)
_PREPARING = ("git add", "source", ".", "export", "mkdir", "echo", "sleep")
_WITH_SUBCOMMANDS = frozenset(
    """git gh npm npx pnpm yarn pip pip3 uv poetry cargo go docker kubectl helm terraform aws gcloud
    az apt apt-get brew make systemctl python python3 dotnet mvn gradle mvnw gradlew
    bun deno just mix swift rake bazel""".split()  # noqa: SIM905
)


class Command(NamedTuple):
    name: str
    """As in `git commit`, `DELETE sessions` or `POST /orders/…/refund`."""
    effect: Effect
    argument: str
    """The argument that holds it."""


def command_of(tool: str, arguments: Mapping[str, Any]) -> Command | None:
    for name, value in arguments.items():
        value = _script_in(value) if name in COMMANDS else value
        if not isinstance(value, str):
            continue
        if name in ("url", "path", "endpoint"):
            found = _request(name, value[:_READ_LIMIT], str(arguments.get("method", "")).upper())
        elif name in COMMANDS:
            found = _statement(name, value[:_READ_LIMIT]) or _shell(name, value[:_READ_LIMIT])
        else:
            found = _statement(name, value[:_READ_LIMIT]) if _holds_sql(tool, name) else None
        if found:
            return found
    return None


def commands_in(arguments: Mapping[str, Any]) -> list[str]:
    """Each part of a shell's chain or pipe."""
    given = next((arguments[name] for name in COMMANDS if name in arguments), "")
    text = _script_in(given)[:_READ_LIMIT]
    return [part.strip() for part in _SHELL_PART.split(text) if part.strip()]


def _script_in(command: object) -> str:
    """Also of a list of words, such as `["bash", "-lc", "pytest -q"]`."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = list(map(str, command))
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)


def action_of(tool: str, arguments: Mapping[str, Any]) -> str:
    command = command_of(tool, arguments)
    return f"{tool}: {command.name}" if command else tool


def action_of_step(step: Step) -> str:
    return f"{step.tool}: {step.command}" if step.command else action_of(step.tool, step.arguments)


def runs_tests(command: str) -> bool:
    return bool(_TESTS.fullmatch(_program_in(command)))


def is_check(action: str) -> bool:
    """Its name suggests that it tests, lints or tries something, as any kind of work may."""
    command = action.partition(": ")[2].removesuffix(" …")
    return bool(_TESTS.fullmatch(command) or _OTHER_CHECKS.fullmatch(command))


def tool_of(action: str) -> str:
    return action.partition(": ")[0]


def phrase_of_command(name: str) -> str:
    """What it does, for a plan."""
    verb, _, target = name.rpartition(" ")
    if not verb.isupper():
        return f"run “{name}”"
    if verb in _METHODS and target.startswith("/"):
        return f"send {name}"
    return " ".join([verb.lower(), *_LINKS.get(verb.rpartition(" ")[2], "").split(), target])


def effect_of_command(action: str) -> Effect:
    """A statement or a request says it in its first word. A shell's command may do anything."""
    command = action.partition(": ")[2]
    verb, _, target = command.partition(" ")
    if command.endswith(_WRITING):
        return "changes"
    if verb in ("SELECT", "GET", "HEAD") or (
        "…" not in command and only_looks({"command": command})
    ):
        return "reads"
    return "changes" if verb.isupper() and target else "unknown"


@lru_cache(maxsize=1024)
def _holds_sql(tool: str, argument: str) -> bool:
    """A search's query may well start with 'update' or 'delete from'."""
    return bool(_HOLDS_SQL.search(argument)) and "search" not in tool.lower()


def _statement(argument: str, text: str) -> Command | None:
    found = _STATEMENT.match(text)
    if not found or not (table := _TABLE.match(text, found.end())):
        return None
    verb = " ".join(found[found.lastgroup or 0].upper().split())
    effect: Effect = "reads" if verb == "SELECT" else "changes"
    return Command(f"{verb} {table[1].lower()}", effect, argument)


def _request(argument: str, url: str, method: str) -> Command | None:
    if method not in _METHODS:
        return None
    try:
        parts = urlsplit(url).path.split("/")
    except ValueError:
        return None
    route = "/".join(p if re.fullmatch(r"[a-z_-]*|v\d", p) else "…" for p in parts) or "/"
    effect: Effect = "changes" if _METHODS[method] else "reads"
    return Command(f"{method} {route}", effect, argument)


def _program_in(command: str) -> str:
    """Alike for `pytest`, `python -m pytest` and `uv run pytest`."""
    if not (found := _PROGRAM.match(command)):
        return ""
    if command.startswith("sed -n ", found.start(1)):  # it only prints
        return "sed -n"
    return f"{found[1]} {found[2]}" if found[2] and found[1] in _WITH_SUBCOMMANDS else found[1]


def _shell(argument: str, text: str) -> Command | None:
    """Of a chain, the first part that does more than look or prepare."""
    parts = [part for part in _SHELL_PART.split(text.strip()) if part.strip()]
    acting = [part for part in parts if not only_looks({"command": part})]
    looking = [part for part in parts if not part.strip().startswith("cd ")]
    acting.sort(key=lambda part: _program_in(part) in _PREPARING)
    if not (name := _program_in(next(iter(acting or looking or parts), ""))):
        return None
    looks = only_looks({"command": text})
    # `cat` and `cat > file` are two actions.
    if not looks and only_looks({"command": name}):
        name += _WRITING if ">" in text else " …"
    return Command(name, "reads" if looks else "unknown", argument)
