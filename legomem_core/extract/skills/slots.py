"""The calls of one step in many runs, as one step with constants and slots."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from legomem_core.extract.skills.run_paths import RunPath, Visit
from legomem_core.extract.tools.general_tools import command_of
from legomem_core.extract.values.value_kinds import GAP, POINTERS, by_argument, is_plain
from legomem_core.records.unit import DaySource, Item, Step, ValueSource

_NEARLY_ALL = 0.8
_SOME = 0.2
_FEW = 0.05
_MOST_CHOICES = 8
_MOST_CUES = 12
_MOST_THOUGHTS = 12
_MOST_READ = 300
"""Runs whose values are compared. All of them are counted."""
_LONGEST_FORM = {"text": 120, "path": 120, "command": 400}
_TOKEN = re.compile(r"\w+|\W")


class Use(NamedTuple):
    """One run's value of an argument."""

    path: RunPath
    source: ValueSource
    values: list[Any]
    alone: bool
    """The run made the call once."""
    typed: bool
    """A curator wrote the step."""


def general_step(visits: Sequence[tuple[RunPath, Visit]]) -> Step:
    uses: dict[str, list[Use]] = defaultdict(list)
    for number, (path, visit) in enumerate(visits):
        call = visit.calls[0]
        values = by_argument(call.arguments) if number < _MOST_READ else {}
        for source in call.sources:
            given = values.get(source.argument, [])
            uses[source.argument].append(
                Use(path, _taught(source, visit), given, len(visit.calls) == 1, not call.origins)
            )
    arguments, sources = {}, []
    # In a dialogue, a rare argument answers to no kind of request.
    least = len(visits) * (_SOME if visits[0][0].is_dialogue else _FEW)
    for name in _in_usual_order(visits):
        if len(used := uses[name]) < least:
            continue
        read = [use for use in used if use.values]
        if fixed := _constant(read):
            arguments[name] = fixed[0]
            holds = used[0].source.holds
            sources.append(ValueSource(argument=name, kind="constant", holds=holds, runs=len(used)))
        else:
            sources += _slot(used, read)
    first = visits[0][1].calls[0]
    command = command_of(first.tool, first.arguments)
    if command:  # what else a general tool is passed only describes the command
        sources = [s if s.holds != "text" else s.model_copy(update={"form": ""}) for s in sources]
    return Step(
        thought=_shared_thought(visits),
        tool=first.tool,
        command=command.name if command else "",
        arguments=arguments,
        sources=sources,
        effect=first.effect,
        each=sum(repeats(visit) for _, visit in visits) >= 0.1 * len(visits),
        origins=[origin for _, visit in visits for origin in visit.calls[0].origins[:1]],
    )


def _taught(source: ValueSource, visit: Visit) -> ValueSource:
    """A path that the error of a first try gave away is what the next run should know at once."""
    own_error = source.kind == "result" and (source.action, 0) == (visit.key.action, visit.key.nth)
    if own_error and source.holds == "path":
        return source.model_copy(update={"kind": "constant", "action": "", "field": ""})
    return source


def _in_usual_order(visits: Sequence[tuple[RunPath, Visit]]) -> list[str]:
    """A model that is held to a schema cannot go back to an argument that it has passed over.

    Where runs differ, a range is taken to be declared from its start to its end.
    """
    calls = [visit.calls[0] for _, visit in visits]
    orders = Counter(tuple(source.argument for source in call.sources) for call in calls)
    backwards = {tuple(s.argument for s in c.sources) for c in calls if _has_falling_dates(c)}
    names: list[str] = []
    for order in sorted(
        orders, key=lambda order: (-len(order), order in backwards, -orders[order])
    ):
        for at, name in enumerate(order):
            if name not in names:
                later = (names.index(other) for other in order[at + 1 :] if other in names)
                names.insert(min(later, default=len(names)), name)
    return names


def _has_falling_dates(call: Step) -> bool:
    dates = [str(call.arguments.get(s.argument, "")) for s in call.sources if s.holds == "date"]
    return dates != sorted(dates)


def _shared_thought(visits: Sequence[tuple[RunPath, Visit]]) -> str:
    """A reason that most runs gave in the same words is the procedure's, such as a house rule."""
    read = visits[:_MOST_THOUGHTS]
    tasks: dict[str, set[str]] = defaultdict(set)
    for path, visit in read if len(read) > 1 else ():
        if thought := visit.calls[0].thought:
            tasks[path.words.prose(thought)].add(path.task)
    shared = max(tasks, key=lambda thought: len(tasks[thought]), default="")
    return shared if len(tasks[shared]) >= max(2, len({p.task for p, _ in read}) / 2) else ""


def repeats(visit: Visit) -> bool:
    """For other items. A look-up that was only worded anew is no loop."""
    if len(visit.calls) == 1:
        return False
    items = [s.argument for s in visit.calls[-1].sources if s.kind != "worked out"]
    first, last = (by_argument(visit.calls[i].arguments) for i in (0, -1))
    return first.keys() == last.keys() and any(first[name] != last[name] for name in items)


def _tasks(uses: Sequence[Use]) -> int:
    return len({use.path.task for use in uses})


def _constant(uses: Sequence[Use]) -> list[Any]:
    """The one value that nearly all runs chose by themselves, if there is one."""
    if not uses:
        return []
    commonest = Counter(repr(use.values[0]) for use in uses).most_common(1)[0][0]
    agreeing = [use for use in uses if repr(use.values[0]) == commonest]
    use, value = agreeing[0], agreeing[0].values[0]
    if len(agreeing) < len(uses) or len({repr(value) for value in use.values}) > 1:
        return []
    kinds = Counter(use.source.kind for use in agreeing)
    if kinds["constant"] >= 0.5 * len(agreeing):
        # Plain words, such as `Pay Alder`, may hold a name. Only a second task shows they do not.
        unproven = _tasks(agreeing) == 1 and not use.typed
        return [] if unproven and use.path.words.holds_own(value) else [value]
    if kinds["worked out"] < _NEARLY_ALL * len(agreeing) or use.source.holds in (*POINTERS, "date"):
        return []
    if use.source.holds == "number":
        return [value] if _tasks(agreeing) >= 3 else []
    return [value] if _tasks(agreeing) >= 2 and use.path.words.gaps(value) == value else []


def _slot(uses: Sequence[Use], read: Sequence[Use]) -> list[ValueSource]:
    """Its commonest source, and the next if that is common too."""
    choices = _choices(read)
    usual = choices and sum(use.values[0] in choices for use in read) >= _NEARLY_ALL * len(read)
    if usual and _tasks(read) >= 2:
        source = ValueSource(argument=uses[0].source.argument, kind="constant", runs=len(uses))
        return [source.model_copy(update={"choices": choices})]
    by_source: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for use in uses:
        kind = {"user": "request", "constant": "worked out"}.get(use.source.kind, use.source.kind)
        by_source[kind, use.source.action].append(use)
    first, *others = sorted(by_source.values(), key=len, reverse=True)
    second = [used for used in others[:1] if len(used) >= max(2, _SOME * len(uses))]
    found = [_source(used) for used in [first, *second]]
    # These are only for filling the slot. They are one run's values, and are never shown.
    spelt = read[0].source.choices if len(uses) == 1 and read else []
    counted = len(uses) - sum(map(len, second))
    return [found[0].model_copy(update={"runs": counted, "choices": spelt}), *found[1:]]


def _choices(uses: Sequence[Use]) -> list[str]:
    """The tool's own words, such as the names of its boards. They recur, as data does not."""
    by_value: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        if isinstance(value := use.values[0], str) and use.source.holds in ("text", "path"):
            by_value[value].append(use)
    if len(by_value) > min(_MOST_CHOICES, max(2, _tasks(uses) // 2)):
        return []
    return sorted(
        value
        for value, used in by_value.items()
        if any(use.source.kind == "constant" for use in used)
        or (any(use.source.choices for use in used) and _tasks(used) >= 2)
        or (is_plain(value) and " " not in value and _tasks(used) >= 2)
    )


def _source(uses: Sequence[Use]) -> ValueSource:
    def commonest(name: str) -> Any:
        return Counter(getattr(use.source, name) for use in uses).most_common(1)[0][0]

    kind, holds = commonest("kind"), commonest("holds")
    kind = "worked out" if kind == "constant" else kind
    cues = Counter(cue for use in uses for cue in use.source.cues if cue != "|")
    return ValueSource(
        argument=uses[0].source.argument,
        kind=kind,
        holds=holds,
        action=uses[0].source.action,
        field=commonest("field"),
        item=_usual_item(uses),
        day=_usual_day(uses),
        form=_form([u for u in uses if u.values], holds)
        if kind == "worked out" and holds in _LONGEST_FORM
        else _with_clock(commonest("form"), uses),
        cues=sorted(cue for cue, _ in cues.most_common(_MOST_CUES)),
        runs=len(uses),
    )


def _usual_item(uses: Sequence[Use]) -> Item:
    """Among the runs that chose one of several."""
    chose = [use for use in uses if use.alone and use.source.item]
    items = {use.source.item for use in chose}
    if _tasks(chose) < 3 or len(items) > 1:
        return ""
    return "first" if "first" in items else "last" if "last" in items else ""


def _usual_day(uses: Sequence[Use]) -> DaySource:
    day, count = Counter(use.source.day for use in uses).most_common(1)[0]
    return day if count >= _NEARLY_ALL * len(uses) else ""


def _with_clock(form: str, uses: Sequence[Use]) -> str:
    """A time of day that several tasks all chose by themselves is a habit of the house."""
    clocks = {str(use.values[0])[11:] for use in uses if use.values}
    told = any(use.source.kind != "worked out" for use in uses)
    if "HH" in form[11:] and len(clocks) == 1 and _tasks(uses) >= 3 and not told:
        return form[:11] + clocks.pop()
    return form


def _form(uses: Sequence[Use], holds: str) -> str:
    """What the runs' texts have in common, with gaps for the rest."""
    texts = [use for use in uses[:20] if isinstance(use.values[0], str)]
    if not texts or len(texts[0].values[0]) > _LONGEST_FORM[holds]:
        return ""
    shared = Counter(token for use in texts for token in set(_TOKEN.findall(use.values[0])))
    words, value = texts[0].path.words, texts[0].values[0]
    general = words.path_with_gaps(value) if holds == "path" else words.gaps(value)
    # With no other task to compare, what a result had is taken to be this run's own.
    alone = holds == "text" and _tasks(texts) == 1

    def is_common(token: str) -> bool:
        return shared[token] >= _NEARLY_ALL * len(texts) and not (
            alone and words.was_observed(token)
        )

    kept = (t if not t[0].isalnum() or is_common(t) else GAP for t in _TOKEN.findall(general))
    form = re.sub(rf"{GAP}(?:[ ,.'’-]*{GAP})+", GAP, "".join(kept))
    # In a path, or in a few plain words such as `Pay …`, one word for each gap says enough.
    terse = holds != "text" or (GAP in form and texts[0].source.kind == "constant")
    return form if len(re.findall(r"\w+", form)) > form.count(GAP) - terse else ""
