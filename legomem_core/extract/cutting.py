"""Where a run without delegations falls into subtasks."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from legomem_core.extract.moves import Move
from legomem_core.extract.tool_purpose import HARMLESS, closes_run, only_looks, purpose_of_step
from legomem_core.records.unit import Step
from legomem_core.text.sentences import topics

_MOST_SPEECH = 3
"""Of one kind in one stretch. Beyond it a dialogue is going round in circles."""


@dataclass
class Stretch:
    """Moves of one role with one purpose."""

    purpose: str
    moves: list[Move] = field(default_factory=list)

    @property
    def steps(self) -> list[Step]:
        return [move.step for move in self.moves]

    def of_kind(self, kind: str) -> list[Step]:
        return [step for step in self.steps if step.kind == kind]


def by_role(moves: list[Move]) -> list[Stretch]:
    """A stretch for each turn in which a role called a tool or declined."""
    turns = [Stretch("turn", list(turn)) for _, turn in groupby(moves, lambda move: move.role)]
    return [turn for turn in turns if turn.of_kind("call") or turn.of_kind("decline")]


def by_purpose(moves: list[Move]) -> list[Stretch]:
    """A question belongs to what it leads to; a statement, to what led to it."""
    stretches: list[Stretch] = []
    waiting: list[Move] = []
    for move in moves:
        current = stretches[-1] if stretches else None
        if move.step.kind in ("ask", "confirm") or (move.step.kind == "tell" and not current):
            waiting.append(move)
            continue
        purpose = _purpose(move.step, current)
        if current is None or purpose != current.purpose or _refuses_anew(move, current):
            current = Stretch(purpose)
            stretches.append(current)
        current.moves += [*_leading_to(move, waiting), move]
        waiting = []
    if waiting and (not stretches or stretches[-1].purpose != "decline"):
        stretches.append(Stretch("talk", waiting))
    return [_without_circles(stretch) for stretch in stretches]


def _purpose(step: Step, current: Stretch | None) -> str:
    if step.kind == "decline":
        return "decline"
    acts = step.kind == "call" and not closes_run(step.tool, step.arguments)
    purpose = purpose_of_step(step) if acts else "tell"
    if current and purpose == "tell":
        return current.purpose
    looks = purpose != "tell" and only_looks(step.arguments)
    if current and (looks or purpose == "compute") and current.purpose in ("look up", "search"):
        return current.purpose
    return f"{purpose} {step.tool}" if purpose in ("change", "unknown") else purpose


def _refuses_anew(move: Move, current: Stretch) -> bool:
    """The refusal shares hardly a word with those before it, so it is of something else."""
    if move.step.kind != "decline":
        return False
    about = topics(move.step.text)
    before = topics(" ".join(step.text for step in current.of_kind("decline")))
    return len(about & before) < len(about) / 3


def _leading_to(move: Move, waiting: list[Move]) -> list[Move]:
    """Only the last request for confirmation counts, and only if something is then done."""
    acts = move.step.kind == "call" and purpose_of_step(move.step) not in HARMLESS
    confirmations = [m for m in waiting if m.step.kind == "confirm"]
    return [m for m in waiting if m.step.kind != "confirm" or (acts and m is confirmations[-1])]


def _without_circles(stretch: Stretch) -> Stretch:
    kept: list[Move] = []
    counts: Counter[str] = Counter()
    for move in stretch.moves:
        counts[move.step.kind] += 1
        if move.step.kind == "call" or counts[move.step.kind] <= _MOST_SPEECH:
            kept.append(move)
    return Stretch(stretch.purpose, kept)
