"""The difference between two runs of one task that their verdicts turn on."""

from dataclasses import dataclass
from typing import Literal

from legomem_core.records.runs.run import Run
from legomem_core.study.compare.differences import (
    Act,
    Difference,
    Effects,
    answer_of,
    calls_of,
    differences,
    terms_of,
)

Weight = Literal["decides", "may decide", "differs"]
_JUDGED = ("success", "failure", "unchecked")


@dataclass(frozen=True)
class Divergence:
    sides: tuple[Act | None, Act | None]
    """None for a run that did no such thing."""
    weight: Weight
    """It decides if the checker's findings name it, or if nothing else differs."""


def divergence(first: Run, second: Run, effects: Effects) -> Divergence | None:
    """Where the verdicts are alike or absent, the first change that differs.

    None when both passed, when neither did and both made the same changes, and until both end.
    """
    outcomes = first.outcome, second.outcome
    if outcomes == ("success", "failure"):
        found = _deciding(second, first, effects)
        return found and Divergence((found.sides[1], found.sides[0]), found.weight)
    if outcomes == ("failure", "success"):
        return _deciding(first, second, effects)
    if "success" in outcomes or not all(outcome in _JUDGED for outcome in outcomes):
        return None
    changed = _differing_changes(first, second, effects)
    return Divergence(_likeliest(changed).sides, "differs") if changed else None


def refused_tries(run: Run, wanted: Act) -> list[Act]:
    """The run's calls of an action that the other run got through, if all were refused."""
    tries = [act for act in calls_of(run) if act.action == wanted.action]
    return tries if all(act.refused for act in tries) else []


def _deciding(failed: Run, passed: Run, effects: Effects) -> Divergence | None:
    changed = _differing_changes(failed, passed, effects)
    changed.sort(key=lambda difference: _place(failed, difference))
    findings = [terms_of(reason) for reason in failed.verdict.reasons] if failed.verdict else []
    named = [best for finding in findings if (best := _named_by(finding, changed))]
    if named:
        return Divergence(min(named, key=changed.index).sides, "decides")
    answers = Difference((answer_of(failed), answer_of(passed)))
    if any(_named_by(finding, [answers]) for finding in findings):
        return Divergence(answers.sides, "decides")
    if changed:
        return Divergence(_likeliest(changed).sides, "may decide" if changed[1:] else "decides")
    return Divergence(answers.sides, "may decide") if failed.answer != passed.answer else None


def _differing_changes(first: Run, second: Run, effects: Effects) -> list[Difference]:
    """Calls that left the world the same do not differ, however they were spelt."""
    if first.changes and first.changes == second.changes:
        return []
    return differences(first, second, effects)


def _named_by(finding: set[str], found: list[Difference]) -> Difference | None:
    """The one that has most in common with what the checker said."""
    best = max(found, key=lambda difference: len(difference.terms & finding), default=None)
    return best if best and best.terms & finding else None


def _likeliest(found: list[Difference]) -> Difference:
    return min(found, key=lambda difference: difference.answered_alike)


def _place(run: Run, difference: Difference) -> int:
    """A change that the run lacks stands where it first tried to make it, or at its end."""
    own, other = difference.sides
    tries = [own] if own else refused_tries(run, other) if other else []
    return tries[0].position if tries else len(run.events)
