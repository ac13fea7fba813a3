"""A unit's calls against the calls of its sources."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from legomem_core.checks.flags.argument_values import ABSENT, Difference
from legomem_core.checks.flags.call_matching import Match, Matching, SourceCall
from legomem_core.extract.values.value_kinds import by_argument
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.strings import compact_json, counted, one_line
from legomem_core.text.sentences import capitalised

FIXES = {
    "invented-call": "Remove the call, or put back the run's own",
    "invented-value": "",
    "changed-argument": "Use the run's arguments",
    "failed-call": "Remove the failed call",
    "missing-change": "Put the step back",
}


def call_flags(matching: Matching) -> Iterator[Flag]:
    for match in matching.matches:
        if match.placed.subtask.rejected:
            continue
        if match.verdict == "invented" or match.call is None:
            yield _invented(match, matching)
            continue
        if match.verdict == "failed":
            yield _failed(match, match.call)
            continue
        yield from _invented_values(match, match.call, matching)
        if match.verdict == "changed":
            yield _changed(match, match.call, matching)
    left_out: dict[str, list[SourceCall]] = defaultdict(list)
    for call in matching.left_out():
        left_out[call.event.tool].append(call)
    yield from map(_missing, left_out.values())


def _invented(match: Match, matching: Matching) -> Flag:
    step = match.placed.step
    made = any(
        m.placed.step.tool == step.tool and m.verdict != "invented" for m in matching.matches
    )
    problem = " once more than the run did." if made else ", which the run never did."
    if match.call:
        problem += f" The run called {match.call.event.tool} there."
    identity = (step.tool, sorted(step.arguments), step.origins or match.placed.subtask.id)
    return _flag("invented-call", match, f"calls {step.tool}{problem}", [step.tool], identity)


def _invented_values(match: Match, call: SourceCall, matching: Matching) -> Iterator[Flag]:
    """Of the values that the step still has from the run, masked or not."""
    ours, theirs = by_argument(match.placed.step.arguments), by_argument(call.event.arguments)
    for source in call.reading.sources(call.position):
        name = source.argument
        if source.kind != "nowhere" or not matching.comparer.same(ours.get(name), theirs[name]):
            continue
        unseen = partial(call.reading.provenance.invented, call.position, name)
        places = [place for place, value in enumerate(theirs[name]) if unseen(value)]
        shown = [str(ours[name][place]) for place in places]
        problem = (
            f"passes {name} {_shown(shown[0])} to {call.event.tool}. Neither the user nor a result "
            "gave that value, so the agent made it up, and the run may have passed by luck."
        )
        yield _flag("invented-value", match, problem, shown, (call.origin, name))


def _failed(match: Match, call: SourceCall) -> Flag:
    result = call.reading.results.get(call.position)
    answered = result and (result.error or not call.event.text)
    error = one_line(result.text, 120) if result and answered else "malformed arguments"
    problem = f"keeps a call of {call.event.tool} that failed: {error}"
    return _flag("failed-call", match, problem, [call.event.tool, error.rstrip("…")], call.origin)


def _changed(match: Match, call: SourceCall, matching: Matching) -> Flag:
    found = list(matching.comparer.differences(match.placed.step.arguments, call.event.arguments))
    more = f", and {counted(len(found) - 2, 'more difference')}" if found[2:] else ""
    problem = f"calls {call.event.tool} {'; '.join(map(_difference, found[:2]))}{more}."
    quotes = [_quote(d.path, value) for d in found[:5] for value in (d.ours, d.theirs)]
    identity = (call.origin, [(d.path, _shown(d.ours)) for d in found])
    return _flag("changed-argument", match, problem, quotes, identity)


def _difference(difference: Difference) -> str:
    path, ours, theirs = difference
    if ours is ABSENT:
        return f"without {path}, which the run set to {_shown(theirs)}"
    if theirs is ABSENT:
        return f"with {path}, which the run did not pass"
    start = _first_difference(ours, theirs)
    return f"with {path} {_shown(ours, start)} where the run had {_shown(theirs, start)}"


def _first_difference(ours: Any, theirs: Any) -> int:
    """Where to start showing two long values, so that what differs is in view."""
    pairs = enumerate(zip(compact_json(ours), compact_json(theirs), strict=False))
    at = next((index for index, (our, their) in pairs if our != their), None)
    at = min(len(compact_json(ours)), len(compact_json(theirs))) if at is None else at
    return at - 20 if at > 60 else 0


def _shown(value: Any, start: int = 0) -> str:
    return "" if value is ABSENT else "…" * bool(start) + one_line(compact_json(value)[start:], 80)


def _quote(path: str, value: Any) -> str:
    if value is ABSENT:
        return path.rpartition(".")[2]
    return value if isinstance(value, str) else compact_json(value)


def _flag(kind: str, match: Match, problem: str, quotes: list[str], identity: object) -> Flag:
    place = match.placed.place
    return Flag(
        key=flag_key(kind, identity),
        kind=kind,
        severity="high",
        message=f"{capitalised(place.name)} {problem}",
        subtask=place.subtask,
        step=place.step,
        origin=match.call.origin if match.call else None,
        quotes=[quote for quote in dict.fromkeys(quotes) if quote],
        fix=FIXES[kind],
    )


def _missing(calls: list[SourceCall]) -> Flag:
    tool = calls[0].event.tool
    purpose = calls[0].reading.purpose(calls[0].position)
    certain = purpose != "unknown"
    effect = "changed something" if certain else "may have changed something"
    effect = "handed the request over" if purpose == "hand off" else effect
    return Flag(
        key=flag_key("missing-change", [call.origin for call in calls]),
        kind="missing-change",
        severity="high" if certain else "medium",
        message=f"The unit leaves out {counted(len(calls), 'call')} of {tool}, which {effect}.",
        origin=calls[0].origin,
        quotes=[tool],
        fix=FIXES["missing-change"],
    )
