"""Writes the runs that a clone of WorkBench has of a model as plain logs, with their verdicts.

python -m legomem_core.workbench.logs CLONE FOLDER --split train
"""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, get_args

import click

from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.suite import Split
from legomem_core.records.strings import counted, one_line, storable
from legomem_core.workbench.checker import judge
from legomem_core.workbench.clone import Clone, Task, bad_row, read_clone, read_csv
from legomem_core.workbench.environment import CONTEXT, state_after
from legomem_core.workbench.python_text import parse_value
from legomem_core.workbench.tools import as_text

Log = dict[str, Any]
Step = tuple[str, str, Any, Any]
"""A thought, a tool, its arguments and its result."""
_ALL_TOOLS = "_all_"
"""In the name of a file of runs that were offered every app: MODEL_all_TIME.csv."""


def write_logs(
    clone: Path, folder: Path, model: str = "gpt-4", splits: Collection[Split] = ()
) -> dict[Path, list[Log]]:
    """A file `DOMAIN.jsonl` for each domain with runs. Without `splits`, all runs are written."""
    found = logged_runs(read_clone(clone), model, splits)
    files = {folder / f"{domain}.jsonl": logs for domain, logs in found.items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, logs in files.items():
            lines = (json.dumps(log, ensure_ascii=False) + "\n" for log in logs)
            file.write_text(storable("".join(lines)), "utf-8", newline="\n")
    except OSError as error:
        raise LegomemError(f"{folder} cannot be written: {error.strerror}.") from None
    return files


def logged_runs(clone: Clone, model: str, splits: Collection[Split] = ()) -> dict[str, list[Log]]:
    """By domain, from the model's latest file."""
    results = clone.folder / "data" / "results"
    files = sorted(results.glob(f"*/*{_ALL_TOOLS}*.csv"))
    latest = {(f.name.rpartition(_ALL_TOOLS)[0], f.parent.name): f for f in files}
    wanted = [task for task in clone.tasks if not splits or task.split in splits]
    found = {
        domain: logs
        for (name, domain), file in latest.items()
        if name == model and (logs := _logs(clone, [t for t in wanted if t.domain == domain], file))
    }
    if not found:
        models = ", ".join(sorted({name for name, _ in latest})) or "none"
        raise LegomemError(
            f"{results} has no runs of {one_line(model, 60)} on these tasks. Its models: {models}."
        )
    return found


def _logs(clone: Clone, tasks: list[Task], file: Path) -> list[Log]:
    rows = read_csv(file, ("query", "full_response", "error")) if tasks else []
    places: dict[str, list[int]] = {}
    for number, row in enumerate(rows):
        places.setdefault(row["query"], []).append(number)
    logs = []
    for task in tasks:
        if task.text not in places:
            continue
        # Where two tasks have the same words, each takes the run in its own row.
        numbers = places[task.text]
        number = next((n for n in numbers if task.id == f"{task.domain}/{n}"), numbers[0])
        try:
            logs.append(_log(clone, task, rows[number]))
        except ValueError as error:
            raise bad_row(file, number, error) from None
    return logs


def _log(clone: Clone, task: Task, row: dict[str, str]) -> Log:
    """A run that ended in an error has failed, whatever it changed."""
    steps, answer = _response(row["full_response"]) if row["full_response"] else ([], None)
    calls = [(tool, arguments) for _, tool, arguments, _ in steps if isinstance(arguments, dict)]
    verdict = judge(state_after(clone.start, task.reference), state_after(clone.start, calls))
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": CONTEXT},  # the published prompt says the same
        {"role": "user", "content": task.text},
    ]
    for number, (thought, tool, arguments, result) in enumerate(steps):
        function = {"name": tool, "arguments": json.dumps(arguments, ensure_ascii=False)}
        call = {"id": f"c{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": thought or None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": as_text(result)})
    if answer is not None:
        messages.append({"role": "assistant", "content": as_text(answer)})
    success = verdict.passed and not row["error"]
    return {"task_id": task.id, "task": task.text, "success": success, "messages": messages}


def _response(text: str) -> tuple[list[Step], Any]:
    response = parse_value(text)
    try:
        steps = [
            (_thought(str(action["log"])), str(action["tool"]), action["tool_input"], result)
            for action, result in response["intermediate_steps"]
        ]
        return steps, response["output"]
    except (KeyError, TypeError, ValueError):
        raise ValueError("Its full_response is not the steps and the output of a run") from None


def _thought(reply: str) -> str:
    """What the model wrote before the first sign of its call: a label, a fence or a brace."""
    words = re.split(r"Action:|```|\{", reply, maxsplit=1)[0]
    return words.strip().removeprefix("Thought:").strip()


@click.command()
@click.argument("clone", type=click.Path(file_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", default="gpt-4", show_default=True, help="As the clone's files name it.")
@click.option(
    "--split", "splits", type=click.Choice(get_args(Split)), multiple=True, help="Only these tasks."
)
def main(clone: Path, folder: Path, model: str, splits: tuple[Split, ...]) -> None:
    """Write a model's runs in a CLONE of WorkBench to FOLDER, as logs to import."""
    try:
        files = write_logs(clone, folder, model, splits)
    except LegomemError as error:
        raise click.ClickException(str(error)) from None
    for file, logs in files.items():
        passed = sum(log["success"] for log in logs)
        click.echo(f"{file}: {counted(len(logs), 'run')}, {passed} passed")


if __name__ == "__main__":
    main()
