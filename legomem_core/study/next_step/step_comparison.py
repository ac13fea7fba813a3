"""One point of a logged run: what the model proposes there, beside what the log did."""

from collections.abc import Sequence, Set
from functools import cached_property
from typing import Any, Literal

from legomem_core.bank.backtest.held_out import HeldOutMemory, trials_by_task
from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.search import Search
from legomem_core.bank.queries.turns import turn_at, turn_starts
from legomem_core.extract.moves import Reading
from legomem_core.extract.tools.general_tools import action_of
from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import ChatModel
from legomem_core.records.recall import Given, RetrievalOptions
from legomem_core.records.runs.chat import Message
from legomem_core.records.runs.run import NO_MEMORY
from legomem_core.records.strings import compact_json, counted, storable
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import Unit
from legomem_core.study.arms import DEFAULT
from legomem_core.study.next_step.step_prompt import step_prompt, tools_for
from legomem_core.team.reply_schemas import Action, Report, action_schema
from legomem_core.text.model_replies import parse_reply

ARMS = {NO_MEMORY: "Without memory", DEFAULT: "With memory"}
Agreement = Literal["same call", "same action", "both speak", "differs", "unusable", "error"]
AGREEMENTS: dict[Agreement, str] = {
    "same call": "The same call",
    "same action": "The same action, other arguments",
    "both speak": "No call, as in the log",
    "differs": "Another step",
    "unusable": "An unusable reply",
    "error": "The server failed",
}
_REPLY_TOKENS = 800


class Question(Record):
    """All that is asked at one point, and what the log did there."""

    run: str
    turn: int
    logged: list[Event]
    prompts: dict[str, list[Message]]
    """By arm."""
    reply_schema: dict[str, Any]
    given: list[Given]
    notes: list[str]


class Proposal(Record):
    agreement: Agreement
    step: Event | None = None
    problem: str = ""
    """Why there is no step."""


class StepComparison(Record):
    question: Question
    proposals: dict[str, Proposal]
    """By arm."""
    model: str
    scripted: bool


def compare_step(
    bank: Bank,
    run_id: str,
    model: ChatModel,
    turn: int | None = None,
    *,
    progress: Progress = unwatched,
) -> StepComparison:
    """Turns count from 1. The default is that of the run's first change, or else the first."""
    run, questions = bank.trajectories.get(run_id), Questions(bank)
    trials = next(trials for trials in questions.tasks if run.id in trials)
    turn = (first_change(bank, run) or 1) if turn is None else turn
    question = questions.at(run, turn, questions.memory_without(trials))
    proposals: dict[str, Proposal] = {}
    for arm in ARMS:
        progress(len(proposals), len(ARMS))
        proposals[arm] = propose(model, question, arm)
    return StepComparison(
        question=question, proposals=proposals, model=model.name, scripted=model.scripted
    )


def first_change(bank: Bank, run: Trajectory) -> int | None:
    """The turn in which the run first changed something, on its path that worked."""
    moves = Reading(run, bank.tools.table()).moves()
    at = next((move.position for move in moves if move.step.effect == "changes"), -1)
    return sum(start <= at for start in turn_starts(run)) or None


class Questions:
    """Puts points of a bank's runs as questions."""

    def __init__(self, bank: Bank) -> None:
        self._bank, self._memory = bank, HeldOutMemory(bank.store, bank.tools)
        self._pending = self._memory.status == "pending"
        self.tasks = trials_by_task(bank.trajectories.summaries().values())

    def memory_without(self, runs: Set[str]) -> Search:
        return self._bank.search.at(self._memory.without(runs))

    def at(self, run: Trajectory, turn: int, search: Search) -> Question:
        starts = turn_starts(run)
        if not 1 <= turn <= len(starts):
            raise LegomemError(
                f"There is no turn {turn}: the run has {counted(len(starts), 'turn')}."
            )
        so_far, logged = turn_at(run, starts[turn - 1])
        if not so_far.task.strip():
            raise LegomemError("Nothing has been asked by this turn, so there is no step to take.")
        options = RetrievalOptions(
            scope=self._scopes.get(run.id, ""), include_pending=self._pending
        )
        recall = search.retrieve(so_far, options=options)
        memory, tools = recall.memory(), tools_for(run, self._bank.tools.table())
        notes = [note for note in recall.notes if note.startswith("Searched by")]
        if self._pending:
            notes.append("Nothing is approved yet, so the pending memory was used.")
        texts = {NO_MEMORY: "", DEFAULT: memory.text}
        return Question(
            run=run.id,
            turn=turn,
            logged=logged,
            prompts={arm: step_prompt(so_far, tools, text) for arm, text in texts.items()},
            reply_schema=action_schema(tools),
            given=list(memory.given),
            notes=notes,
        )

    @cached_property
    def _scopes(self) -> dict[str, str]:
        heads = (head for head in self._bank.lookup.heads().values() if head.kind == "run")
        return {run: Unit.standing_in(head.body).scope for head in heads for run in head.sources}


def propose(model: ChatModel, question: Question, arm: str) -> Proposal:
    """A reply that cannot be read is the model's failure. No reply is the server's."""
    try:
        reply = model.complete(
            question.prompts[arm], schema=question.reply_schema, max_tokens=_REPLY_TOKENS
        )
    except ModelError as error:
        return Proposal(agreement="error", problem=storable(str(error)))
    try:
        move = parse_reply(reply.text, Action).next
    except ModelError as error:
        return Proposal(agreement="unusable", problem=storable(str(error)))
    if isinstance(move, Report):
        step = Event(kind="message", role="assistant", text=move.report)
    else:
        step = Event(kind="call", role="assistant", tool=move.tool, arguments=move.arguments)
    return Proposal(agreement=agreement(step, question.logged), step=step)


def agreement(step: Event, logged: Sequence[Event]) -> Agreement:
    """With any call of the turn, since calls that were made at once have no order."""
    calls = [event for event in logged if event.tool]
    if step.kind != "call":
        return "differs" if calls else "both speak"
    action = action_of(step.tool, step.arguments)
    alike = [call for call in calls if action_of(call.tool, call.arguments) == action]
    if any(_plain(call.arguments) == _plain(step.arguments) for call in alike):
        return "same call"
    return "same action" if alike else "differs"


def _plain(value: Any) -> Any:
    """Case, empty arguments and the quotes around a number make no difference."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item not in ("", None)}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (value if isinstance(value, str) else compact_json(value)).strip().casefold()
