"""What goes wrong with a tool: the refusals that recur, and what failed runs did differently."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import sqrt

from legomem_core.extract.skills.alignment import MADE_BY
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.extract.values.value_kinds import GAP, POINTERS
from legomem_core.records.strings import digest
from legomem_core.records.tools import CallNote, Remedy, RunNotes
from legomem_core.records.trajectory import Outcome
from legomem_core.records.unit import Pin, Unit
from legomem_core.text.names import names_in

_LEAST_TASKS = 2
_LEAST_FAILED_TASKS = 3
_LEAST_Z = 2.6
"""Chance alone gives a difference this large about once in 200 comparisons."""
_LEAST_DIFFERENCE = 0.25


def find_pitfalls(
    notes: Sequence[RunNotes], outcomes: Mapping[str, Outcome], tools: ToolTable, scope: str
) -> list[Unit]:
    judged = [run for run in notes if outcomes[run.trajectory] != "unknown"]
    failed = {run.trajectory for run in judged if outcomes[run.trajectory] == "failure"}
    found = [*_from_refusals(notes, tools), *_from_failed_runs(judged, failed, tools)]
    return [
        unit.model_copy(
            update={"id": f"pitfall-{digest(f'{scope} {unit.id}')[:12]}", "scope": scope}
        )
        for unit in found
    ]


def _pitfall(
    identity: object, action: str, text: str, remedy: str, runs: Sequence[RunNotes]
) -> Unit:
    return Unit(
        id=repr([action, identity]),
        task=text,
        reflections=remedy,
        sources=sorted({run.trajectory for run in runs}),
        pin=Pin(tool=action),
        made_by=MADE_BY,
    )


def _from_refusals(notes: Sequence[RunNotes], tools: ToolTable) -> Iterator[Unit]:
    refused: dict[tuple[str, str], list[tuple[RunNotes, CallNote]]] = defaultdict(list)
    for run in notes:
        for call in run.calls:
            if tools.meaning_of(call) == "refusal":
                refused[call.action, call.sentence].append((run, call))
    for (action, sentence), calls in sorted(refused.items()):
        runs = [run for run, _ in calls]
        if len({run.task for run in runs}) >= _LEAST_TASKS:
            text = f"It refused calls with “{_without_names(sentence).rstrip('.')}”."
            yield _pitfall(sentence, action, text, _remedy([c for _, c in calls], sentence), runs)


def _without_names(text: str) -> str:
    for start, end in reversed(names_in(text, guess=False)):
        text = text[:start] + GAP + text[end:]
    return text


def _remedy(calls: Sequence[CallNote], error: str) -> str:
    """What most of the tries that got past it had changed."""
    mended = [call for call in calls if call.remedies]
    changes = Counter(
        change
        for call in mended
        for change in dict.fromkeys(_change(r, error) for r in call.remedies)
    )
    usual = [change for change, count in changes.most_common(2) if 2 * count > len(mended)]
    return f"It worked after {' and '.join(usual)}." if usual else ""


def _change(remedy: Remedy, error: str) -> str:
    source, name = remedy.source, remedy.source.argument.replace("[]", "")
    if remedy.dropped:
        return f"leaving out {name}"
    if remedy.was:
        return f"naming the argument {name}, not {remedy.was}"
    if source.choices and source.choices[0] in error:
        return f"spelling {name} exactly as the error does"
    if source.kind == "result" and source.holds in POINTERS:
        return f"taking {name} from the result of {source.action}"
    if source.kind == "user" and source.holds != "number":
        return f"asking the user for another {name}"
    return f"changing {name}"


def _from_failed_runs(
    judged: Sequence[RunNotes], failed: set[str], tools: ToolTable
) -> Iterator[Unit]:
    """For each action, the one habit that goes most clearly with failure, if any does."""
    callers: dict[str, list[tuple[RunNotes, set[str], dict[str, str]]]] = defaultdict(list)
    for run in judged:
        looked: set[str] = set()
        seen: set[str] = set()
        for call in run.calls:
            if tools.meaning_of(call) != "refusal":
                if call.action not in seen:
                    real = {n for n, key in call.unsourced.items() if key in tools.constants}
                    fed_by = {name: by for name, by in call.fed_by.items() if name not in real}
                    callers[call.action].append((run, set(looked), fed_by))
                seen.add(call.action)
                if tools.effect(call.action) == "reads":
                    looked.add(call.action)
    for action, calls in sorted(callers.items()):
        runs = [run for run, _, _ in calls]
        habits = [
            (_strength(having, runs, failed) * weight, text, remedy, having)
            for weight, text, remedy, having in _habits(
                calls, failed, tools.effect(action) == "changes"
            )
        ]
        strength, text, remedy, having = max(habits, key=lambda h: h[0], default=(0, "", "", []))
        if strength:
            lost, others = (sum(r.trajectory in failed for r in rs) for rs in (having, runs))
            counts = (
                f"{lost} of the {len(having)} runs that {text} failed, against {others - lost} of "
                f"the {len(runs) - len(having)} others. That is an association, not a proven cause."
            )
            yield _pitfall(text, action, counts, remedy, having)


def _habits(
    calls: Sequence[tuple[RunNotes, set[str], dict[str, str]]], failed: set[str], changes: bool
) -> Iterator[tuple[float, str, str, list[RunNotes]]]:
    """Each with a weight: an invented value is likelier to be a cause than a missing look-up."""
    passed = [(looked, fed_by) for run, looked, fed_by in calls if run.trajectory not in failed]
    for name in sorted({name for _, _, fed_by in calls for name, by in fed_by.items() if not by}):
        givers = Counter(fed_by[name] for _, fed_by in passed if fed_by.get(name))
        remedy = "".join(
            f"Passed runs took it from the result of {by}." for by, _ in givers.most_common(1)
        )
        having = [run for run, _, fed_by in calls if fed_by.get(name) == ""]
        yield 10, f"made up a value for “{name}”", remedy or "Look the value up first.", having
    usual = Counter(action for looked, _ in passed for action in sorted(looked))
    for action, count in usual.items():
        if changes and count >= 0.8 * len(passed):
            having = [run for run, looked, _ in calls if action not in looked]
            yield 1, f"called it without {action}", f"Call {action} first.", having


def _strength(having: Sequence[RunNotes], runs: Sequence[RunNotes], failed: set[str]) -> float:
    """The z of the two shares of failure, or 0 when it is too weak to show."""
    lost = [run for run in having if run.trajectory in failed]
    others, all_lost = len(runs) - len(having), sum(run.trajectory in failed for run in runs)
    if len({run.task for run in lost}) < _LEAST_FAILED_TASKS or not others:
        return 0
    difference = len(lost) / len(having) - (all_lost - len(lost)) / others
    if difference < _LEAST_DIFFERENCE:
        return 0
    share = all_lost / len(runs)
    z = difference / sqrt(share * (1 - share) * (1 / len(having) + 1 / others))
    return z if z >= _LEAST_Z else 0
