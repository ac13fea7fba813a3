"""Why each run of a comparison passed or failed, in a sentence or two."""

from dataclasses import dataclass

from legomem_core.bank.queries.leaks import copied_particulars
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import compact_json, counted, one_line
from legomem_core.study.compare.differences import (
    Act,
    Effects,
    answer_of,
    calls_of,
    changes_of,
    spelling,
    terms_of,
)
from legomem_core.study.compare.divergence import Weight, divergence, refused_tries
from legomem_core.text.particulars import particulars

_NAMED = 4
_SHORTEST_VALUE = 3
"""A shorter one stands in most results, so its source cannot be told."""


@dataclass(frozen=True)
class Explanation:
    """Of one run. Without a weight, it marks no step."""

    heading: str = ""
    text: str = ""
    weight: Weight | None = None
    event: int = 0
    """The step to mark. A run that left something undone is marked at its end."""
    values: tuple[str, ...] = ()
    """Those of that step in which the runs differ. If the checker names some, only these."""


def explain(first: Run, second: Run, effects: Effects) -> tuple[Explanation, Explanation]:
    found = divergence(first, second, effects)
    if found is None:
        return _alone(first, effects), _alone(second, effects)
    one, other = found.sides
    return (
        _beside(first, one, second, other, found.weight, effects),
        _beside(second, other, first, one, found.weight, effects),
    )


def accepted(run: Run) -> str:
    """What the checker passed. It lists faults only, so this is said from what the run left."""
    if run.outcome != "success":
        return ""
    paths = [one_line(change.path, 60) for change in run.changes]
    more = f" and {len(paths) - _NAMED} more" * (len(paths) > _NAMED)
    changed = f" in what changed: {', '.join(paths[:_NAMED])}{more}" * bool(paths)
    return f"The checker found no fault{changed}."


def _alone(run: Run, effects: Effects) -> Explanation:
    if run.outcome != "success":
        return Explanation()
    made = changes_of(run, effects)
    if not made:
        said = f"It changed nothing, and answered “{one_line(run.answer, 110)}”"
        return Explanation("Why it passed", said if run.answer else "It changed nothing.")
    actions = ", ".join(dict.fromkeys(act.action for act in made))
    return Explanation("Why it passed", f"It made {counted(len(made), 'change')}, with {actions}.")


def _beside(
    run: Run, own: Act | None, rival: Run, theirs: Act | None, weight: Weight, effects: Effects
) -> Explanation:
    verb = "passed" if run.outcome == "success" else "failed"
    headings = {"decides": f"Why it {verb}", "may decide": f"Why it probably {verb}"}
    heading = headings.get(weight, "Where they differ")
    if own is None:
        return Explanation(heading, *_undone(run, theirs, weight, effects))
    reasons = (reason for each in (run, rival) if each.verdict for reason in each.verdict.reasons)
    faults = terms_of(" ".join(reasons))
    theirs = theirs or next(iter(refused_tries(rival, own)), None)
    values = _values_of(own, theirs)
    named = tuple(value for value in values if value.casefold() in faults)
    if not own.action:
        text = f"It answered “{one_line(own.event.text, 130)}”"
        return Explanation(heading, text, weight, own.position, named)
    text = f"It called {own.action}{_arguments(own, theirs)}."
    # Where a change should not have been made at all, its values do not matter.
    text += _source(run, own, rival, named + values) if theirs or run.outcome == "success" else ""
    if theirs is None:
        return Explanation(heading, text, weight, own.position)
    checker_names_some = named or any(v.casefold() in faults for v in _values_of(theirs, own))
    return Explanation(heading, text, weight, own.position, named if checker_names_some else values)


def _undone(
    run: Run, wanted: Act | None, weight: Weight, effects: Effects
) -> tuple[str, Weight, int]:
    end = answer.position if (answer := answer_of(run)) else len(run.events)
    if wanted is None or not wanted.action:
        return "It ended without an answer.", weight, end
    action = wanted.action
    if tries := refused_tries(run, wanted):
        calls = f"Its call of {action} was" if len(tries) == 1 else ""
        calls = calls or f"Its {len(tries)} calls of {action} were"
        return f"{calls} refused: “{one_line(tries[0].reply, 90)}”", weight, tries[0].position
    if any(act.action == action for act in changes_of(run, effects)):
        return f"It made no call of {action}{_arguments(wanted, None)}.", weight, end
    return f"It never called {action}.", weight, end


def _arguments(own: Act, theirs: Act | None) -> str:
    """Those in which the calls differ."""
    others = theirs.gist[1] if theirs else {}
    shown = [
        f"{name} = {_value(value)}"
        for name, value in own.arguments.items()
        if others.get(name) != spelling(value)
    ]
    shown += [f"no {name}" for name in others if name not in own.arguments]
    return f" with {', '.join(shown[:_NAMED])}{', …' * (len(shown) > _NAMED)}" if shown else ""


def _value(value: object) -> str:
    if isinstance(value, str):
        return f"“{one_line(value, 50)}”"
    return one_line(compact_json(value), 60)


def _values_of(own: Act, theirs: Act | None) -> tuple[str, ...]:
    shared = terms_of(theirs.said) if theirs else set()
    values = (value for value in particulars(own.said) if len(value) >= _SHORTEST_VALUE)
    return tuple(value for value in values if value.casefold() not in shared)


def _source(run: Run, own: Act, rival: Run, values: tuple[str, ...]) -> str:
    """Where a value that only this run has came from: a call that only it made, or its memory."""
    known = terms_of(run.task).union(*(terms_of(act.reply) for act in calls_of(rival)))
    news = [value for value in values if value.casefold() not in known]
    for act in calls_of(run):
        if act.position < own.position and not act.refused:
            found = terms_of(act.reply) - terms_of(act.said)
            if taken := next((value for value in news if value.casefold() in found), None):
                return f" {taken} came from its call of {act.action}{_arguments(act, None)}."
    copied = (each.value for each in copied_particulars(run) if each.event <= own.position)
    taken = next((value for value in copied if value in values), None)
    return f" {taken} came from its memory." if taken else ""
