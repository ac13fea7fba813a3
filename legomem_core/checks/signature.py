"""What is needed of a unit to compare it with others."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from legomem_core.extract.tool_purpose import HARMLESS, purpose_of_step
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.strings import compact_json, digest
from legomem_core.records.unit import Step, Unit
from legomem_core.text.actions import deeds_of
from legomem_core.text.dates import CALENDAR_WORDS
from legomem_core.text.names import GIVEN_NAMES
from legomem_core.text.sentences import sentences, topics, words

Stance = Literal["acted", "refused", "answered"]

_OPENING = 3
_FILLER = topics(
    """need want like hope hoping look looking help assist assistance make get try trying really
    possible upcoming recent recently prefer able think thought due day time today tomorrow morning
    afternoon id number good evening hello hi thanks lot"""
) | topics(" ".join(GIVEN_NAMES | CALENDAR_WORDS))
_MODAL = re.compile(
    r"\b(?:can|cannot|can't|may|must|should|always|never|do not|don't|avoid|allowed|permitted"
    r"|possible|required|needs?|\w+able|forbidden|prohibited)(?:n't)?\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:not|cannot|never|no|avoid|unable|impossible|forbidden|prohibited)\b|n't\b|\bnon-", re.I
)
_CONTINGENT = re.compile(
    r"\b(?:this|these|that|your|it|its|i|you|since|because|if|unless|only|but|without)\b|[?\d]",
    re.I,
)
_MODAL_TOPICS = topics(
    """must always never avoid allowed permitted possible impossible required need forbidden
    prohibited unable non ever declined sure make there"""
)


class Rule(NamedTuple):
    """A sentence that says what may or must be done in general."""

    about: frozenset[str]
    denies: bool
    text: str


@dataclass(frozen=True, slots=True)
class Procedure:
    stance: Stance
    effects: frozenset[str]
    """The tools that change something."""
    tools: frozenset[str]
    roles: frozenset[str]
    intent: frozenset[str]
    """The deeds that the request's first verb of doing may mean."""
    request: frozenset[str]
    opening: frozenset[str]
    """The first topics of the request, which say most about its kind."""
    method: frozenset[str]
    """The topics of the plan, and of the refusals."""


@dataclass(frozen=True, slots=True)
class Signature:
    unit_id: str
    procedure: Procedure
    task: str
    facts: frozenset[str]
    """Hashes of what the run saw before it decided."""
    rules: tuple[Rule, ...]
    dismissed: frozenset[str]


def signature(unit: Unit) -> Signature:
    steps = [step for subtask in unit.kept_subtasks for step in subtask.steps]
    purposes = {action_of_step(s): purpose_of_step(s) for s in steps if s.kind == "call"}
    tools = purposes.keys()
    effects = frozenset(tool for tool in tools if purposes[tool] in ("change", "unknown"))
    refusals = [step.text for step in steps if step.kind == "decline"]
    task = unit.task[:1000]
    procedure = Procedure(
        stance=_stance(unit, effects),
        effects=effects,
        tools=frozenset(tools),
        roles=frozenset(subtask.agent for subtask in unit.kept_subtasks),
        intent=frozenset(next(filter(None, (deeds_of([word]) for word in words(task))), ())),
        request=frozenset(topics(task) - _FILLER),
        opening=frozenset(islice(_in_order(task), _OPENING)),
        method=frozenset(topics(" ".join([*unit.plan, *refusals[:1]])) - _FILLER),
    )
    return Signature(
        unit_id=unit.id,
        procedure=procedure,
        task=task,
        facts=frozenset(_fact(s) for s in steps if s.tool and purpose_of_step(s) in HARMLESS),
        rules=_rules([unit.reflections, *unit.plan, *refusals, unit.answer]),
        dismissed=frozenset(unit.dismissed),
    )


def _in_order(task: str) -> Iterable[str]:
    return dict.fromkeys(topic for word in words(task) for topic in topics(word) - _FILLER)


def _stance(unit: Unit, effects: frozenset[str]) -> Stance:
    if unit.resolution in ("declined", "handed off"):
        return "refused"
    return "acted" if effects or unit.resolution == "done" else "answered"


def _fact(step: Step) -> str:
    return digest(f"{step.tool}{compact_json(step.arguments)}{step.observation}")


def _rules(texts: list[str]) -> tuple[Rule, ...]:
    rules: dict[frozenset[str], Rule] = {}
    for sentence in sentences(re.sub("[“”]", "\n", "\n".join(texts))):
        if not _CONTINGENT.search(sentence) and _MODAL.search(sentence):
            about = frozenset(topics(sentence) - _MODAL_TOPICS)
            if len(about) >= 3:
                rules.setdefault(
                    about, Rule(about, len(_NEGATION.findall(sentence)) == 1, sentence)
                )
    return tuple(rules.values())[:8]
