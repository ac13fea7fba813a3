"""Over many passed runs: how often the model proposes the change that the log made next.

It takes one passed run of each task, in a fixed random order, with the memory of the task's fold
held out. A reply that cannot be read counts against the model, and a server's error for neither
arm. Grades are kept in the bank's `studies/next-steps.jsonl` under a hash of the model and the
question, without any text. They are no evidence for a unit.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import get_args

from legomem_core.bank.backtest.backtesting import FOLDS
from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.turns import turn_at, turn_starts
from legomem_core.bank.upkeep.study_records import studies_folder
from legomem_core.models.cache import ReplyCache
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import ChatModel
from legomem_core.records.read_only import refuse_if_read_only
from legomem_core.records.runs.chat import Reply
from legomem_core.records.runs.run import NO_MEMORY
from legomem_core.records.runs.statistics import Estimate, difference, rate
from legomem_core.records.strings import compact_json, counted, digest
from legomem_core.study.arms import DEFAULT
from legomem_core.study.next_step.step_comparison import (
    ARMS,
    Agreement,
    Proposal,
    Question,
    Questions,
    first_change,
    propose,
)

TASKS = 50
NOT_SUCCESS = "This is agreement with the log, not success: another step may be as good."
MEASURES: dict[str, tuple[Agreement, ...]] = {
    "same call": ("same call",),
    "same action": ("same call", "same action"),
}
_GRADES = "next-steps.jsonl"
_MOST_ERRORS_IN_A_ROW = 8


class Point(Record):
    run: str
    turn: int
    arms: dict[str, Agreement]


class Measure(Record):
    arms: dict[str, Estimate]
    gain: Estimate
    """Of memory over none, paired by task."""


class StepStudy(Record):
    points: list[Point]
    """One for each task."""
    measures: dict[str, Measure]
    errors: int
    """Points that count for neither arm, since the server failed on one."""
    model: str
    scripted: bool
    notes: list[str]

    def __str__(self) -> str:
        judged = _judged(self.points)
        same = Counter(arm for p in judged for arm in ARMS if p.arms[arm] == "same call")
        gain = self.measures["same call"].gain
        return (
            f"{'Scripted: ' * self.scripted}In {counted(len(judged), 'task')}, {self.model} "
            f"proposed the log's next change, with its arguments, for {same[NO_MEMORY]:,} without "
            f"memory and for {same[DEFAULT]:,} with it. The difference is {_points(gain)}."
        )

    def table(self) -> list[list[str]]:
        """A header, and a row for each measure."""
        rows = [["", *ARMS.values(), "Difference"]]
        for name, measure in self.measures.items():
            shares = (f"{e.value:.0%} ({e.low:.0%} to {e.high:.0%})" for e in measure.arms.values())
            rows.append([name.capitalize(), *shares, _points(measure.gain)])
        return rows


def study_steps(
    bank: Bank, model: ChatModel, tasks: int = TASKS, *, progress: Progress = unwatched
) -> StepStudy:
    """Asks at the first change of one passed run of each task. Called again, it resumes."""
    refuse_if_read_only()
    questions, grader = Questions(bank), _Grader(bank, model)
    chosen = list(islice(_changes(bank, questions.tasks), tasks))
    if not chosen:
        raise LegomemError("No passed run changes anything, so there is no next change to ask for.")
    points: list[Point] = []
    notes = dict.fromkeys([NOT_SUCCESS])
    for fold in sorted({place % FOLDS for place, _, _ in chosen}):
        search = questions.memory_without(set().union(*questions.tasks[fold::FOLDS]))
        for place, run, turn in chosen:
            if place % FOLDS == fold:
                question = questions.at(bank.trajectories.get(run), turn, search)
                notes |= dict.fromkeys(question.notes)
                arms: dict[str, Agreement] = {}
                for arm in ARMS:
                    progress(len(points), len(chosen))
                    arms[arm] = grader.grade(question, arm)
                points.append(Point(run=run, turn=turn, arms=arms))
    if not (judged := _judged(points)):
        raise ModelError(f"No task was answered on both sides. {grader.problem}")
    if errors := len(points) - len(judged):
        left_out = (
            f"Left out for a server's error: {counted(errors, 'task')}. Run it again to retry."
        )
        notes[left_out] = None
    return StepStudy(
        points=points,
        measures={name: _measure(judged, counts) for name, counts in MEASURES.items()},
        errors=errors,
        model=model.name,
        scripted=model.scripted,
        notes=list(notes),
    )


def _changes(bank: Bank, tasks: Sequence[set[str]]) -> Iterator[tuple[int, str, int]]:
    """The place of a task, a passed run of it, and the turn of that run's first change."""
    summaries = bank.trajectories.summaries()
    for place, trials in enumerate(tasks):
        for run in sorted(i for i in trials if summaries[i].outcome == "success"):
            trajectory = bank.trajectories.get(run)
            turn = first_change(bank, trajectory)
            if turn and turn_at(trajectory, turn_starts(trajectory)[turn - 1]).so_far.task.strip():
                yield place, run, turn
                break


class _Grader:
    """Keeps each grade under a hash of its question, and no text for a purge to find."""

    def __init__(self, bank: Bank, model: ChatModel) -> None:
        studies_folder(bank.store).mkdir(parents=True, exist_ok=True)
        self._kept, self._model = ReplyCache(studies_folder(bank.store) / _GRADES), model
        self._who = [model.name, model.endpoint.url if isinstance(model, OpenAIChat) else ""]
        self._errors, self.problem = 0, ""

    def grade(self, question: Question, arm: str) -> Agreement:
        """Where memory gives nothing, the arms have one prompt, and so one grade."""
        asked = [record.to_json() for record in (*question.prompts[arm], *question.logged)]
        key = digest(compact_json([self._who, asked, question.reply_schema]))
        if (kept := self._kept.get(key)) and kept.text in get_args(Agreement):
            return Proposal.model_validate({"agreement": kept.text}).agreement
        proposal = propose(self._model, question, arm)
        if proposal.agreement != "error":
            self._errors = 0
            self._kept.put({key: Reply(text=proposal.agreement)})
            return proposal.agreement
        self._errors, self.problem = self._errors + 1, proposal.problem
        if self._errors >= _MOST_ERRORS_IN_A_ROW:
            raise ModelError(f"The study paused after {self._errors} errors. {self.problem}")
        return "error"


def _judged(points: Sequence[Point]) -> list[Point]:
    return [point for point in points if "error" not in point.arms.values()]


def _measure(points: Sequence[Point], counts: Sequence[Agreement]) -> Measure:
    hits = {arm: [Fraction(point.arms[arm] in counts) for point in points] for arm in ARMS}
    gain = difference([a - b for a, b in zip(hits[DEFAULT], hits[NO_MEMORY], strict=True)])
    return Measure(arms={arm: rate(own) for arm, own in hits.items()}, gain=gain)


def _points(gain: Estimate) -> str:
    return f"{100 * gain.value:+.0f} points ({100 * gain.low:+.0f} to {100 * gain.high:+.0f})"
