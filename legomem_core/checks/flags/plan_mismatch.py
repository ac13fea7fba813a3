"""Whether a unit's plan says what its subtasks do. The wording is free."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from legomem_core.checks.unit_texts import kept_subtasks
from legomem_core.extract.tool_purpose import HARMLESS, purpose_of, tool_phrase, tool_words, verb_of
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.strings import compact_json, one_line
from legomem_core.records.unit import Subtask, Unit
from legomem_core.text.actions import clauses, deeds_of
from legomem_core.text.sentences import capitalised, topics

_ROUTINE = topics(
    """user customer ask get confirm confirmation look check verify detail details information
    request result answer tell inform explain provide retrieve fetch find read identify gather
    obtain collect review determine proceed process need necessary relevant current go ahead
    whether"""
)
_READING = topics(
    "look get check verify retrieve fetch find read list search identify review pull calculate"
    " calculation"
)
_REFUSING = re.compile(
    r"\b(?:explain|inform|tell|polic|cannot|can't|not\b|unable|eligib|apolog|reject)", re.IGNORECASE
)
_CONDITIONAL = re.compile(r"\b(?:if|unless|otherwise|or)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Line:
    text: str
    role: str
    opening: str
    about: set[str]
    claims: list[set[str]]
    """For each clause that starts with a verb of doing, what it might mean."""
    mentions: set[str]


@dataclass(frozen=True)
class _Work:
    subtask: Subtask
    about: set[str]
    named: set[str]
    """The topics of its description and tools alone."""
    touched: set[str]
    """Those, and the topics of its calls' arguments."""
    deeds: set[str]
    owed: list[set[str]]
    """What the plan has to mention: the deeds of each tool that does something."""
    opaque: bool


class _Plan:
    """Lines and work, indexed so that a long plan is not held against each subtask in full."""

    def __init__(self, lines: list[_Line], works: list[_Work]) -> None:
        self.lines, self.works = lines, works
        self._described: dict[str, list[_Work]] = defaultdict(list)
        for work in works:
            self._described[_opening(work.subtask.description)].append(work)
        self._saying: dict[str, list[_Line]] = defaultdict(list)
        self._of_role: dict[str, list[int]] = defaultdict(list)
        self._about: dict[str, set[int]] = defaultdict(set)
        self._declining: list[int] = []
        for index, line in enumerate(lines):
            self._saying[line.opening].append(line)
            if "decline" in line.mentions:
                self._declining.append(index)
            elif line.role:
                self._of_role[line.role].append(index)
            else:
                for topic in line.about:
                    self._about[topic].add(index)
        self.naming = {work.subtask.id: self._naming(work.subtask) for work in works}
        """For each subtask, the lines that name it beyond doubt."""

    def works_for(self, line: _Line) -> Iterator[_Work]:
        """Those of its role. Any that open as it does come first as well, since they likely fit."""
        works = chain(self._described.get(line.opening, ()), self.works)
        return (work for work in works if line.role in ("", work.subtask.agent))

    def lines_for(self, subtask: Subtask) -> Iterator[_Line]:
        """Likewise."""
        lines = chain(self._saying.get(_opening(subtask.description), ()), self.lines)
        return (line for line in lines if line.role in ("", subtask.agent))

    def _naming(self, subtask: Subtask) -> list[int]:
        tools = {step.tool for step in subtask.steps if step.kind == "call"}
        found = [*self._of_role.get(subtask.agent, ())]
        if phrases := topics(" ".join(map(tool_phrase, tools)).replace("_", " ")):
            found += set.intersection(*sorted((self._about[topic] for topic in phrases), key=len))
        if not tools and any(step.kind == "decline" for step in subtask.steps):
            described = topics(subtask.description)
            declining = ((index, self.lines[index]) for index in self._declining)
            found += (
                index
                for index, line in declining
                if line.role in ("", subtask.agent) and line.about <= described
            )
        return found


def plan_flags(unit: Unit, roles: Collection[str]) -> Iterator[Flag]:
    if not any(subtask.steps for subtask in unit.kept_subtasks):
        return
    if unit.kind == "skill" and len(unit.subtasks) == 1:
        return  # its plan is made from its steps, and its subtask is described by its title
    roles = {*roles, *(subtask.agent for subtask in unit.subtasks)}
    lines = [_line(text, roles) for text in unit.plan if text.strip()]
    works = {subtask.id: _work(subtask) for subtask in unit.subtasks}
    vocabulary = topics(unit.task).union(*(work.about for work in works.values()))
    plan = _Plan(lines, list(works.values()))
    stray = [
        line.text
        for line in lines
        if not _is_done(line, plan, vocabulary) or _is_surplus(line, plan)
    ]
    unplanned = [
        (subtask, place)
        for subtask, place in kept_subtasks(unit)
        if subtask.steps and not _is_planned(works[subtask.id], plan)
    ]
    problems = [f"No subtask does the plan's step “{one_line(text)}”." for text in stray[:2]]
    problems += [
        f"{capitalised(place.name)} (“{one_line(subtask.description, 80)}”) is not in the plan."
        for subtask, place in unplanned[:2]
    ]
    if not problems and _is_out_of_order(unit.kept_subtasks, plan):
        problems = ["The plan has its steps in another order than the subtasks."]
    if problems:
        yield Flag(
            key=flag_key("plan-mismatch", stray, sorted(subtask.id for subtask, _ in unplanned)),
            kind="plan-mismatch",
            severity="medium",
            message=" ".join(problems) if lines else "The unit has subtasks but no plan.",
            subtask=unplanned[0][0].id if unplanned else "",
            quotes=[*stray, *(s.description for s, _ in unplanned if s.description)],
            fix="Write the plan from the subtasks",
        )


def _is_out_of_order(subtasks: list[Subtask], plan: _Plan) -> bool:
    """Judged only by subtasks that one line, and no other, names beyond doubt."""
    naming = [plan.naming[subtask.id] for subtask in subtasks]
    uses = Counter(chain.from_iterable(naming))
    order = [indexes[0] for indexes in naming if len(indexes) == 1 == uses[indexes[0]]]
    return order != sorted(order)


def _line(text: str, roles: Collection[str]) -> _Line:
    prefix, colon, rest = text.partition(":")
    role = prefix.strip() if colon and prefix.strip() in roles else ""
    said = re.sub(r"^\W*(?:step )?\d+\W+", "", rest if role else text, flags=re.IGNORECASE)
    parts = clauses(said)
    claims = [] if _CONDITIONAL.search(" ".join(map(" ".join, parts))) else parts
    return _Line(
        text=text,
        role=role,
        opening=_opening(said),
        about=topics(said.replace("_", " ")),
        claims=[deeds for part in claims if (deeds := deeds_of(tool_words(part[0])[:1]))],
        mentions=deeds_of(word for part in parts for word in _possible_verbs(part)),
    )


def _opening(text: str) -> str:
    return text.partition(",")[0].strip(" .")


def _possible_verbs(clause: list[str]) -> Iterator[str]:
    """In 'look up the order' nothing is ordered; in 'process the refund' something is refunded."""
    reads = bool(topics(clause[0]) & _READING) and "search" not in deeds_of(clause[:1])
    return (word for token in clause[: 1 if reads else None] for word in tool_words(token))


def _work(subtask: Subtask) -> _Work:
    tools = {step.tool for step in subtask.steps if step.kind == "call"}
    owed = [deeds for tool in tools if (deeds := _tool_deeds(tool))]
    described = deeds_of(part[0] for part in clauses(subtask.description))
    deeds = described.union(*owed)
    if any(step.kind == "decline" for step in subtask.steps):
        deeds.add("decline")
    if any(purpose_of(tool) == "search" for tool in tools):
        deeds.add("search")
    named = topics(" ".join([subtask.description, *(w for t in tools for w in tool_words(t))]))
    said = [f"{s.thought} {s.text} {compact_json(s.arguments)[:300]}" for s in subtask.steps]
    said += map(tool_phrase, tools)
    about = named | topics(" ".join([subtask.observations, *said]).replace("_", " "))
    opaque = any(purpose_of(tool) not in HARMLESS and not _tool_deeds(tool) for tool in tools)
    arguments = " ".join(compact_json(step.arguments)[:1000] for step in subtask.steps)
    touched = named | topics(arguments.replace("_", " "))
    return _Work(subtask, about, named, touched, deeds, [deed | described for deed in owed], opaque)


def _tool_deeds(tool: str) -> set[str]:
    if purpose_of(tool) == "hand off":
        return {"hand off"}
    return deeds_of([verb_of(tool)]) if purpose_of(tool) == "change" else set()


def _is_done(line: _Line, plan: _Plan, vocabulary: set[str]) -> bool:
    particular = line.about - _ROUTINE
    shared = len(particular & vocabulary)
    is_known = len(particular) < 2 or shared > (0 if line.claims else len(particular) / 4)
    claims_hold = all(
        any(claim & work.deeds or _may_do(work, line, claim) for work in plan.works_for(line))
        for claim in line.claims
    )
    if is_known and claims_hold:
        return any(plan.works_for(line))
    return any(_repeats(line, work.subtask) for work in plan.works_for(line))


def _repeats(line: _Line, subtask: Subtask) -> bool:
    """The line is the subtask's description or, after a merge, a part of it."""
    said = subtask.description
    return bool(said) and (line.text.endswith(said) or line.text in said)


def _is_surplus(line: _Line, plan: _Plan) -> bool:
    """It claims a change to something else than the changes made, which have their own lines."""
    claimed = set().union(*line.claims) - {"decline"}
    thing = {topic for topic in line.about - _ROUTINE if not deeds_of([topic])}
    if line.role or not thing or not claimed:
        return False
    is_another = (
        not thing & work.touched
        and not work.opaque
        and any(plan.lines[index] is not line for index in plan.naming[work.subtask.id])
        for work in plan.works_for(line)
        if any(claimed & deeds for deeds in work.owed)
    )
    return next(is_another, False) and all(is_another)


def _may_do(work: _Work, line: _Line, claim: set[str]) -> bool:
    """A tool of unknown effect may do anything, and a look-up may be called a search."""
    shared = (line.about - _ROUTINE) & work.named
    looks = claim == {"search"} and line.about - _ROUTINE - {"search"} <= work.named
    return bool(shared) and (work.opaque or looks)


def _is_planned(work: _Work, plan: _Plan) -> bool:
    said, lines = work.subtask.description, partial(plan.lines_for, work.subtask)
    return _is_meant(work, lines) or any(said and line.text.endswith(said) for line in lines())


def _is_meant(work: _Work, lines: Callable[[], Iterator[_Line]]) -> bool:
    if work.owed:
        return all(any(_mentions(line, work, deeds) for line in lines()) for deeds in work.owed)
    calls = any(step.kind == "call" for step in work.subtask.steps)
    if "decline" in work.deeds and not calls:
        return any("decline" in line.mentions or _REFUSING.search(line.text) for line in lines())
    passive = (line for line in lines() if line.mentions != {"decline"} or not calls)
    return any(
        line.role or line.about & (_READING if calls else _ROUTINE) or _is_alike(line, work)
        for line in passive
    )


def _mentions(line: _Line, work: _Work, deeds: set[str]) -> bool:
    """By a verb of the same kind or, where the line has no verb that we know, by its words."""
    unread = not line.mentions and not line.about & _READING
    return bool(line.mentions & deeds) or (unread and (bool(line.role) or _is_alike(line, work)))


def _is_alike(line: _Line, work: _Work) -> bool:
    particular = line.about - _ROUTINE
    return len(particular & work.named) >= len(particular) / 2 > 0
