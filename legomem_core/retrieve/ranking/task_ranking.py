"""Scoring units and skills for a task, or for a conversation that is under way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from legomem_core.records.protocols import Vectors
from legomem_core.records.recall import Parts
from legomem_core.retrieve.conversation import Conversation
from legomem_core.retrieve.index.partition import Entry, Flags, Shelf
from legomem_core.retrieve.index.skill_index import SkillIndex
from legomem_core.retrieve.ranking.named_actions import named_actions
from legomem_core.retrieve.ranking.scoring import Ranking, Scorer

_RESCORED = 60
"""Of the best, how many have their steps compared with the conversation's calls."""
_OTHER_LOOK_UPS = 0.15
"""The share of its score that a procedure loses when it has none of the calls made so far."""
_DONE_ALREADY = 0.3
"""The share that it loses when its change is made, and the dialogue has moved on."""
_NOT_NAMED = 0.35
"""The share that it loses when the last turns name another change, and not its own."""
_NEUTRAL = 0.4
"""How far a procedure without a change counts as named."""


@dataclass(frozen=True)
class TaskRanking(Ranking):
    """A skill scores as the nearest of the requests that it was made from.

    Drawn by lot, it has a lot for each, so a common procedure comes up as often as its runs would.
    """

    via: dict[int, tuple[Ranking, int]] = field(default_factory=dict)
    """For a skill's row, the ranking of the wordings and the row of the nearest."""

    def parts(self, row: int) -> Parts:
        if row not in self.via:
            return super().parts(row)
        wordings, nearest = self.via[row]
        found_by = wordings.shelf.entries[nearest].text
        return wordings.parts(nearest).model_copy(update={"found_by": found_by})

    def matched(self, entry: Entry) -> list[str]:
        if via := self.via.get(self.shelf.row_of.get(entry.id, -1)):
            return via[0].matched(via[0].shelf.entries[via[1]])
        return super().matched(entry)


def rank_for_task(
    units: Shelf, index: SkillIndex, scorer: Scorer, task: str, skills: Sequence[str]
) -> Ranking:
    ranking = scorer.rank(units, task)
    if not skills:
        return ranking
    wordings = scorer.rank(index.wordings, task)
    scores, via = ranking.scores.copy(), {}
    meaning = None if ranking.meaning is None else ranking.meaning.copy()
    for skill in skills:
        row, own = units.row_of[skill], index.wording_rows(skill)
        if (
            len(own)
            and wordings.scores[nearest := own[wordings.scores[own].argmax()]] > scores[row]
        ):
            scores[row], via[row] = wordings.scores[nearest], (wordings, int(nearest))
            if meaning is not None and wordings.meaning is not None:
                meaning[row] = wordings.meaning[nearest]
    kept = {each.name: getattr(ranking, each.name) for each in fields(Ranking)}
    return replace(TaskRanking(**kept), scores=scores, meaning=meaning, via=via)


def conversation_scores(
    by_task: Ranking,
    by_turns: Sequence[Ranking],
    conversation: Conversation,
    floor: float,
    eligible: Flags,
) -> Vectors:
    """What was said last adds to what was asked, as far as it is above the floor. Then the calls
    so far, and the change that the last turns name, have a say."""
    scores = by_task.scores.copy()
    for turn in by_turns:
        scores += (1 - scores) * np.maximum(turn.scores - floor, 0) / max(1 - floor, 1e-6)
    rows = replace(by_task, scores=scores).best(eligible, _RESCORED)
    entries = [by_task.shelf.entries[row] for row in rows]
    named = named_actions({c for entry in entries for c in entry.changes}, conversation.latest)
    for row, entry in zip(rows, entries, strict=True):
        own = [named.get(change, 0) for change in entry.changes]
        if called := conversation.called:
            scores[row] *= 1 - _OTHER_LOOK_UPS * len(called - entry.actions) / len(called)
        if conversation.latest and own and entry.changes <= called and max(own) < 1:
            scores[row] *= 1 - _DONE_ALREADY
        if named:
            scores[row] *= 1 - _NOT_NAMED * (1 - (sum(own) / len(own) if own else _NEUTRAL))
    return scores
