"""One skill from a group of runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from legomem_core.extract.skills.branches import branch_steps
from legomem_core.extract.skills.grouping import Group
from legomem_core.extract.skills.narrowing import usages_of
from legomem_core.extract.skills.run_paths import Key, RunPath, Visit
from legomem_core.extract.skills.slots import general_step
from legomem_core.extract.skills.support import STEP_SHARE
from legomem_core.extract.skills.titles import phrase_of, when_to_use
from legomem_core.extract.tool_purpose import tool_words
from legomem_core.records.strings import digest
from legomem_core.records.unit import Step, Subtask, Unit, Wording
from legomem_core.text.names import TITLE
from legomem_core.text.plan_lines import plan_lines
from legomem_core.text.sentences import capitalised

MADE_BY = "distil"
CONFIRM = "Set out what will change, and wait for the user to confirm it."
_MOST_READ = 12
"""Runs whose wording is compared."""

T = TypeVar("T")
Visits = list[tuple[RunPath, Visit]]


class _Line(NamedTuple):
    role: str
    step: Step
    visits: Visits


def skill_id(group: Group, scope: str) -> str:
    """The same in any bank for runs that make these changes after these look-ups."""
    usual = Counter(tuple(sorted(path.look_ups)) for path in group.paths).most_common(1)[0][0]
    return f"skill-{digest(repr([scope, sorted(group.changes), usual]))[:12]}"


def skill_of(group: Group, unit_id: str) -> Unit:
    """It has no title yet, since that depends on the other skills."""
    paths = sorted(group.paths, key=lambda path: path.unit.id)
    every = sorted([*paths, *group.branches], key=lambda path: path.unit.id)
    lines = list(_lines(paths))
    role = lines[0].role if lines else next(s.agent for p in every for s in p.unit.kept_subtasks)
    team = len({line.role for line in lines}) > 1 or any(p.team for p in paths[:_MOST_READ])
    plan, parts = (
        _by_role(lines) if team else (plan_of(line.step for line in lines), [(role, "", lines)])
    )
    general = _without_slot_values(lines)
    steps = [[line.step for line in own] for _, _, own in parts]
    # Where nothing is changed, every run ends in one of the branches.
    steps[-1] += branch_steps(
        sorted(group.branches, key=lambda p: p.unit.id) if group.changes else every,
        bool(group.changes),
    )
    return Unit(
        id=unit_id,
        task="",
        when=general(when_to_use(paths, " ".join(tool_words(" ".join(sorted(group.changes)))))),
        sources=sorted({source for path in every for source in path.unit.sources}),
        plan=list(map(general, plan)) if team else plan,
        subtasks=[
            Subtask(id=f"{unit_id}.{number}", agent=agent, description=general(text), steps=own)
            for number, ((agent, text, _), own) in enumerate(zip(parts, steps, strict=True), 1)
        ],
        resolution="done" if group.changes else _commonest(p.unit.resolution for p in paths),
        made_by=MADE_BY,
        scope=paths[0].unit.scope,
        wordings=_wordings(every),
    )


def _without_slot_values(lines: Sequence[_Line]) -> Callable[[str], str]:
    """One run cannot tell that a word such as `billing` is a value. Runs that differ in it can."""
    words: set[str] = set()
    for line in lines:
        for slot in line.step.sources:
            if slot.kind == "request" and slot.holds == "text":
                passed = (v.calls[0].arguments.get(slot.argument) for _, v in line.visits)
                values = {value for value in passed if isinstance(value, str)}
                words |= set(filter(str.isalpha, values)) if len(values) > 1 else set()
    words -= {line.role for line in lines}
    return lambda text: re.sub(r"\w+", lambda word: TITLE if word[0] in words else word[0], text)


def _commonest(found: Iterable[T]) -> T:
    return Counter(found).most_common(1)[0][0]


def _lines(paths: Sequence[RunPath]) -> Iterator[_Line]:
    """The steps that enough runs took, or that such a step takes a value from."""
    by_key: dict[Key, Visits] = defaultdict(list)
    for path in paths:
        for visit in path.visits:
            if not visit.hands_off:
                by_key[visit.key].append((path, visit))
    least = STEP_SHARE * len(paths)
    steps = {key: general_step(visits) for key, visits in by_key.items() if len(visits) >= least}
    needed = {source.action for step in steps.values() for source in step.sources}
    rare = [key for key in by_key if key not in steps and key.action in needed and not key.nth]
    steps |= {key: general_step(by_key[key]) for key in rare}
    agreed: set[str] = set()
    for key in _in_order(steps, paths):
        visits = by_key[key]
        consents = [(p, v.consent) for p, v in visits if v.consent]
        origins = [origin for _, consent in consents for origin in consent.origins[:1]]
        # One consent may cover several changes.
        if len(consents) >= STEP_SHARE * len(visits) and not agreed.issuperset(map(repr, origins)):
            agreed.update(map(repr, origins))
            step = Step(kind="confirm", text=CONFIRM, origins=origins)
            yield _Line(key.role, step, visits)
        yield _Line(key.role, steps[key], visits)


def _in_order(steps: Mapping[Key, Step], paths: Sequence[RunPath]) -> list[Key]:
    """By how many of the other steps each usually follows; but none before one that feeds it."""
    keys = list(steps)
    before: Counter[tuple[Key, Key]] = Counter()
    wanted = set(keys)
    orders = Counter(tuple(v.key for v in path.visits if v.key in wanted) for path in paths)
    for order, count in orders.items():
        for place, key in enumerate(order):
            before.update(dict.fromkeys(((earlier, key) for earlier in order[:place]), count))
    ordered: dict[Key, None] = {}
    begun: set[Key] = set()

    def take(key: Key) -> None:
        if key not in begun:
            begun.add(key)
            givers = {source.action for source in steps[key].sources}
            for other in keys:
                if other.action in givers and before[other, key]:
                    take(other)
            ordered[key] = None

    keys.sort(key=lambda key: sum(before[k, key] > before[key, k] for k in steps))
    for key in keys:
        take(key)
    return list(ordered)


def plan_of(steps: Iterable[Step]) -> list[str]:
    """For a lone agent's skill."""
    phrases = (
        capitalised(phrase_of(step)) + ", for each" * step.each
        if step.kind == "call"
        else "Get the user to confirm"
        for step in steps
        if step.kind in ("call", "confirm") and not step.branch
    )
    return list(dict.fromkeys(phrases)) or ["Answer directly, without a tool"]


def _by_role(lines: Sequence[_Line]) -> tuple[list[str], list[tuple[str, str, list[_Line]]]]:
    """A subtask for each stretch of one role, in the words that most of its runs used."""
    plan, parts = [], []
    for role, stretch in groupby(lines, lambda line: line.role):
        own = list(stretch)
        visits = max(reversed(own), key=lambda line: len(line.visits)).visits[:_MOST_READ]
        descriptions = [(p.task, p.words.editable(v.subtask.description)) for p, v in visits]
        described = _commonest(text for _, text in descriptions)
        planned = [(p, plan_lines(p.unit).get(v.subtask.id)) for p, v in visits]
        said = [p.words.editable(p.unit.plan[at]) for p, at in planned if at is not None]
        line = _commonest(said or [described]).removeprefix(f"{role}: ")
        plan.append(f"{role}: {line}")
        # Words that only some of the tasks used are those tasks' own.
        agreeing = {task for task, text in descriptions if text == described}
        shared = len(agreeing) > max(1, len(dict(descriptions)) / 2)
        parts.append((role, described if shared else line, own))
    return plan, parts


def _wordings(paths: Sequence[RunPath]) -> list[Wording]:
    """Each run's request and, since that says best what is about to be done, what it got consent
    for."""
    asked: dict[str, list[RunPath]] = defaultdict(list)
    for path in paths:
        offers = (path.words.for_search(v.consent.text) for v in path.visits if v.consent)
        for text in dict.fromkeys([path.request, *offers]):
            asked[text].append(path)
    return [
        Wording(text=text, runs=[s for p in own for s in p.unit.sources], usages=usages_of(own))
        for text, own in asked.items()
    ]
