"""Makes the demo: `python data/demo/make.py [FOLDER]`.

The solutions are model-written scripts. They run through the real team loop and tools, the real
checkers judge them, and the rules curator extracts the units.

A test replays every recorded call, and fails when the office answers differently.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from random import Random

import flaws
from distilled import distilled

from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.moves import Reading
from legomem_core.extract.tools.tool_table import Tally, ToolTable
from legomem_core.office.catalog import FAMILIES, UNSEEN, load_task
from legomem_core.office.task import Call, Solution
from legomem_core.records.trajectory import JudgedTrajectory, Outcome
from legomem_core.records.unit import Status, Unit
from legomem_core.study.experiment.study_file import MemoryPlan
from legomem_core.study.reference_runs import play, reference_id


@dataclass(frozen=True)
class Part:
    """What becomes of one task in the demo."""

    status: Status | None = None
    """Of its unit. None when it has none."""
    outcome: Outcome = "success"
    stumbles: bool = False
    flaw: flaws.Flaw | None = None
    aside: str = ""
    """Added to the request."""
    notes: str = ""


BY_SEED = [
    Part("approved"),
    Part("approved", stumbles=True),
    Part("approved"),
    Part("approved"),
    Part("pending"),
    Part(outcome="failure"),
    Part(),
]
IN_FULL = [
    "book-one-to-one",
    "book-if-free",
    "move-meeting",
    "cancel-meeting",
    "update-stock",
    "log-expense",
    "invoice-total",
    "pass-on-code",
    "archive-invoice",
    "meeting-from-email",
    "move-and-tell",
    "record-invoice",
    "tell-manager",
    "expense-from-email",
    "publish-minutes",
    "settle-invoice",
    "record-leave",
    "chase-action",
    "welcome-letter",
]
"""Of other families the demo holds only what the shipped studies remember."""
SHOWN_FIRST = "settle-invoice/1"
"""Lists start with the newest, so this one is loaded last."""
EXCEPTIONS = {
    "tell-manager/4": Part("pending", flaw=flaws.invented_call),
    "record-invoice/4": Part("pending", flaw=flaws.changed_argument),
    "update-stock/4": Part("pending", stumbles=True, flaw=flaws.kept_failed_call),
    "move-and-tell/4": Part("pending", flaw=flaws.dropped_change),
    "meeting-from-email/4": Part("pending", flaw=flaws.order_in_observation),
    "log-expense/4": Part("pending", aside=" If the sheet is locked, the password is Plum-4471x."),
    "pass-on-code/4": Part("rejected", flaw=flaws.invented_call, notes="The run sent no fax."),
    "cancel-meeting/4": Part("rejected", flaw=flaws.dropped_change, notes="It deletes nothing."),
    "invoice-total/4": Part("deleted", notes="Four approved units teach the same."),
    "archive-invoice/4": Part("deleted", notes="Four approved units teach the same."),
    "move-meeting/6": Part(outcome="unknown"),
    "record-invoice/6": Part(outcome="unknown"),
    "welcome-letter/6": Part(outcome="unknown"),
    "settle-invoice/6": Part(stumbles=True),
    "cancel-meeting/6": Part(stumbles=True),
}


def with_stumble(solution: Solution) -> Solution:
    """The first call fails at first: on a guessed path, or on a guessed name of an argument."""
    first, *others = solution.delegations
    right = first.calls[0]
    name, value = next(iter(right.arguments.items()))
    if name == "file" and value.count("/") > 1:
        guess = {**right.arguments, name: f"data/{PurePosixPath(value).name}"}
        mended = replace(right, thought="The error lists where the file is.")
    else:
        guess = {{"date": "day", "file": "path", "words": "query", "title": "name"}[name]: value}
        mended = replace(right, thought=f"The argument is called {name}.")
    calls = [Call(right.thought, right.tool, guess), mended, *first.calls[1:]]
    return replace(solution, delegations=[replace(first, calls=calls), *others])


def run(task_id: str, part: Part) -> JudgedTrajectory:
    task = load_task(task_id)
    solution = task.near_miss if part.outcome == "failure" else task.reference
    assert solution
    checks = () if part.outcome == "unknown" else task.checks
    task = replace(task, text=task.text + part.aside, checks=checks)
    played = play(task, with_stumble(solution) if part.stumbles else solution)
    named = played.model_copy(update={"id": reference_id(task_id)})
    judged = named.judged(source=f"demo, level {task.level}")
    if (judged.judgement.outcome, played.failed_steps) != (part.outcome, part.stumbles):
        raise SystemExit(f"{task_id} did not go as planned: {judged.judgement.reason}")
    return judged


def unit_of(judged: JudgedTrajectory, part: Part, tools: ToolTable) -> Unit:
    unit = extract_by_rules(judged.trajectory, tools)
    unit = part.flaw(unit, judged.trajectory) if part.flaw else unit
    return unit.model_copy(update={"status": part.status, "notes": part.notes})


def parts() -> Iterator[tuple[str, Part]]:
    for seed, usual in enumerate(BY_SEED):
        for family in FAMILIES:
            if family in IN_FULL or (family not in UNSEEN and seed in MemoryPlan().seeds):
                yield f"{family}/{seed}", EXCEPTIONS.get(f"{family}/{seed}", usual)


def main(folder: Path) -> None:
    runs = [(run(task_id, part), part) for task_id, part in parts()]
    Random(0).shuffle(runs)
    runs.sort(key=lambda pair: pair[0].trajectory.task_id == SHOWN_FIRST)
    tools = Tally(Reading(judged.trajectory).notes for judged, _ in runs).table()
    units = [unit_of(judged, part, tools) for judged, part in runs if part.status]
    units = [*distilled([judged for judged, _ in runs], units), *units]
    timeless = {"judgement": {"at"}}
    lines = {
        "trajectories": [
            j.model_dump_json(exclude_defaults=True, exclude=timeless) for j, _ in runs
        ],
        "units": [unit.model_dump_json(exclude_defaults=True) for unit in units],
    }
    for name, records in lines.items():
        text = "".join(f"{record}\n" for record in records)
        (folder / f"{name}.jsonl").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
