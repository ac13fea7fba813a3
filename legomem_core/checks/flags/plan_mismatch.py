"""Whether a unit's plan says what its subtasks do. The wording is free."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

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


def plan_flags(unit: Unit, roles: Collection[str]) -> Iterator[Flag]:
    if not any(subtask.steps for subtask in unit.kept_subtasks):
        return
    if unit.kind == "skill" and len(unit.subtasks) == 1:
        return  # its plan is made from its steps, and its subtask is described by its title
    roles = {*roles, *(subtask.agent for subtask in unit.subtasks)}
    lines = [_line(text, roles) for text in unit.plan if text.strip()]
    works = {subtask.id: _work(subtask) for subtask in unit.subtasks}
    vocabulary = topics(unit.task).union(*(work.about for work in works.values()))
    done = list(works.values())
    stray = [
        line.text
        for line in lines
        if not _is_done(line, done, vocabulary) or _is_surplus(line, lines, done)
    ]
    unplanned = [
        (subtask, place)
        for subtask, place in kept_subtasks(unit)
        if subtask.steps and not _is_planned(works[subtask.id], lines)
    ]
    problems = [f"No subtask does the plan's step “{one_line(text)}”." for text in stray[:2]]
    problems += [
        f"{capitalised(place.name)} (“{one_line(subtask.description, 80)}”) is not in the plan."
        for subtask, place in unplanned[:2]
    ]
    if not problems and _is_out_of_order(unit.kept_subtasks, lines):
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


def _is_out_of_order(subtasks: list[Subtask], lines: list[_Line]) -> bool:
    """Judged only by subtasks that one line, and no other, names beyond doubt."""
    naming = [[i for i, line in enumerate(lines) if _names(line, s)] for s in subtasks]
    uses = Counter(index for indexes in naming for index in indexes)
    order = [indexes[0] for indexes in naming if len(indexes) == 1 == uses[indexes[0]]]
    return order != sorted(order)


def _names(line: _Line, subtask: Subtask) -> bool:
    if line.role not in ("", subtask.agent):
        return False
    tools = {step.tool for step in subtask.steps if step.kind == "call"}
    if "decline" in line.mentions:
        refuses = not tools and any(step.kind == "decline" for step in subtask.steps)
        return refuses and line.about <= topics(subtask.description)
    phrases = topics(" ".join(map(tool_phrase, tools)).replace("_", " "))
    return bool(line.role) or (bool(phrases) and phrases <= line.about)


def _line(text: str, roles: Collection[str]) -> _Line:
    prefix, colon, rest = text.partition(":")
    role = prefix.strip() if colon and prefix.strip() in roles else ""
    said = re.sub(r"^\W*(?:step )?\d+\W+", "", rest if role else text, flags=re.IGNORECASE)
    parts = clauses(said)
    claims = [] if _CONDITIONAL.search(" ".join(map(" ".join, parts))) else parts
    return _Line(
        text=text,
        role=role,
        about=topics(said.replace("_", " ")),
        claims=[deeds for part in claims if (deeds := deeds_of(tool_words(part[0])[:1]))],
        mentions=deeds_of(word for part in parts for word in _possible_verbs(part)),
    )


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


def _is_done(line: _Line, works: list[_Work], vocabulary: set[str]) -> bool:
    works = [work for work in works if line.role in ("", work.subtask.agent)]
    if not works:
        return False
    if any(_repeats(line, work.subtask) for work in works):
        return True
    for claim in line.claims:
        if not any(claim & w.deeds or _may_do(w, line, claim) for w in works):
            return False
    particular = line.about - _ROUTINE
    shared = len(particular & vocabulary)
    return len(particular) < 2 or shared > (0 if line.claims else len(particular) / 4)


def _repeats(line: _Line, subtask: Subtask) -> bool:
    """The line is the subtask's description or, after a merge, a part of it."""
    said = subtask.description
    return bool(said) and (line.text.endswith(said) or line.text in said)


def _is_surplus(line: _Line, lines: list[_Line], works: list[_Work]) -> bool:
    """It claims a change to something else than the changes made, which have their own lines."""
    claimed = set().union(*line.claims) - {"decline"}
    changing = [work for work in works if any(claimed & deeds for deeds in work.owed)]
    thing = {topic for topic in line.about - _ROUTINE if not deeds_of([topic])}
    return bool(changing and thing and not line.role) and all(
        not thing & work.touched
        and not work.opaque
        and any(other is not line and _names(other, work.subtask) for other in lines)
        for work in changing
    )


def _may_do(work: _Work, line: _Line, claim: set[str]) -> bool:
    """A tool of unknown effect may do anything, and a look-up may be called a search."""
    shared = (line.about - _ROUTINE) & work.named
    looks = claim == {"search"} and line.about - _ROUTINE - {"search"} <= work.named
    return bool(shared) and (work.opaque or looks)


def _is_planned(work: _Work, lines: list[_Line]) -> bool:
    subtask = work.subtask
    lines = [line for line in lines if line.role in ("", subtask.agent)]
    if any(subtask.description and line.text.endswith(subtask.description) for line in lines):
        return True
    if work.owed:
        return all(any(_mentions(line, work, deeds) for line in lines) for deeds in work.owed)
    calls = any(step.kind == "call" for step in subtask.steps)
    if "decline" in work.deeds and not calls:
        return any("decline" in line.mentions or _REFUSING.search(line.text) for line in lines)
    passive = [line for line in lines if line.mentions != {"decline"} or not calls]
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
