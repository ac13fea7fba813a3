"""The curator that needs no model."""

from dataclasses import dataclass
from itertools import pairwise

from legomem_core.extract.cutting import Stretch, by_purpose, by_role
from legomem_core.extract.describing import Describer, plan_line
from legomem_core.extract.lessons import answer_of, reflections_of, resolution_of
from legomem_core.extract.moves import OBSERVATION_LIMIT, TASK_LIMIT, Move, Reading
from legomem_core.extract.phrases import speech_phrase
from legomem_core.extract.repeats import cut_short, without_repeats
from legomem_core.extract.result_outline import outline
from legomem_core.extract.role_shares import shares
from legomem_core.extract.speech import gist
from legomem_core.extract.tool_purpose import closes_run, purpose_of
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.strings import one_line, shorten
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Subtask, Unit, unit_id_for
from legomem_core.text.sentences import capitalised, topics

_DESCRIPTION_LIMIT = 400
_FINDING_LIMIT = 200
_OWN_FORMATS = ("team", "")
"""Runs of our team, whose orchestrator only delegates, and always in words."""


@dataclass(frozen=True)
class _Part:
    agent: str
    description: str
    moves: list[Move]
    observations: str


def extract_by_rules(trajectory: Trajectory, tools: ToolTable | None = None) -> Unit:
    reading = Reading(trajectory, tools)
    moves = list(reading.moves())
    logged_team = _is_logged_team(reading)
    cut = _of_logged_team if logged_team else _of_team if reading.delegated else _of_chat
    plan, parts = cut(reading, moves)
    kept = [move for part in parts for move in part.moves]
    called = any(move.step.kind == "call" for move in kept) or logged_team
    unit_id = unit_id_for(trajectory.id)
    subtasks = [
        Subtask(
            id=f"{unit_id}.{number}",
            agent=part.agent,
            description=part.description,
            steps=[move.step for move in part.moves],
            observations=part.observations,
        )
        for number, part in enumerate(parts if called else [], 1)
    ]
    return Unit(
        id=unit_id,
        task=shorten(trajectory.task, TASK_LIMIT),
        sources=[trajectory.id],
        plan=plan or ["Answer directly, without a tool"],
        subtasks=subtasks,
        answer=answer_of(reading, moves),
        reflections=reflections_of(reading, moves, kept),
        resolution=resolution_of(trajectory.task, moves),
    )


def _is_logged_team(reading: Reading) -> bool:
    return reading.delegated and reading.trajectory.format not in _OWN_FORMATS


def _of_team(reading: Reading, moves: list[Move]) -> tuple[list[str], list[_Part]]:
    """A subtask for each delegation that led to a call that worked."""
    events = reading.events
    starts = [i for i, event in enumerate(events) if event.kind == "delegation"]
    parts = []
    for start, end in pairwise([*starts, len(events)]):
        agent = events[start].to
        own = [move for move in moves if start < move.position < end and move.role == agent]
        reports = [event.text for event in events[start:end] if event.kind == "report"]
        found = (
            shorten(reports[-1].strip(), OBSERVATION_LIMIT) if reports else _finding(reading, own)
        )
        description = one_line(events[start].text, _DESCRIPTION_LIMIT)
        parts.append(_Part(agent, description, cut_short(own), found))
    parts = [part for part in parts if any(m.step.kind == "call" for m in part.moves)] or parts
    return _team_plan(reading, parts), parts


def _of_logged_team(reading: Reading, moves: list[Move]) -> tuple[list[str], list[_Part]]:
    """A subtask for each delegation, and for each purpose in what the lead did itself."""
    describer = Describer(reading)
    parts, plan = [], []
    for share in shares(reading, moves):
        whole = Stretch("turn", share.moves)
        for stretch in [whole] if share.delegated else by_purpose(without_repeats(share.moves)):
            if not share.delegated and not stretch.of_kind("call"):
                continue
            told = one_line(share.subtask, _DESCRIPTION_LIMIT)
            found = shorten(share.report, OBSERVATION_LIMIT) or _finding(reading, stretch.moves)
            parts.append(
                _Part(share.role, told or describer.description(stretch), stretch.moves, found)
            )
            plan.append(f"{share.role}: {gist(told, _FINDING_LIMIT) or told or plan_line(stretch)}")
    return plan, parts


def _team_plan(reading: Reading, parts: list[_Part]) -> list[str]:
    """The orchestrator's own plan if it was followed, else what was really delegated."""
    done = [f"{part.agent}: {part.description}" for part in parts]
    plans = [event.text for event in reading.events if event.kind == "plan"]
    lines = [line.strip() for line in "\n".join(plans).splitlines() if line.strip()]
    followed = len(lines) == len(parts) and all(
        line.startswith(f"{part.agent}:")
        and topics(line.partition(":")[2]) & topics(part.description)
        for line, part in zip(lines, parts, strict=True)
    )
    return lines if followed else done


def _of_chat(reading: Reading, moves: list[Move]) -> tuple[list[str], list[_Part]]:
    moves = cut_short(without_repeats(moves))
    several = len({move.role for move in moves}) > 1 or len(reading.trajectory.roles) > 1
    stretches = (by_role(moves) if several else []) or by_purpose(moves)
    describer = Describer(reading)
    parts = [
        _Part(s.moves[0].role, describer.description(s), s.moves, _finding(reading, s.moves))
        for s in stretches
    ]
    if not any(stretch.of_kind("call") for stretch in stretches):
        return _spoken_plan(stretches), parts
    if several:
        return [f"{s.moves[0].role}: {plan_line(s)}" for s in stretches], parts
    return [plan_line(stretch) for stretch in stretches], parts


def _spoken_plan(stretches: list[Stretch]) -> list[str]:
    """With no subtask to hold the dialogue, the plan holds each turn of it."""
    lines: dict[frozenset[str], str] = {}
    for step in (step for stretch in stretches for step in stretch.steps):
        line = capitalised(speech_phrase(step))
        lines.setdefault(frozenset(topics(line)), line)
    return list(lines.values())


def _finding(reading: Reading, moves: list[Move]) -> str:
    """What the agent made of its last call, in its own words; else the call's result."""
    calls = [move for move in moves if move.step.kind == "call"]
    calls = [m for m in calls if not closes_run(m.step.tool, m.step.arguments)] or calls
    if not calls:
        return next((m.step.text for m in moves if m.step.kind in ("tell", "decline")), "")
    for event in reading.events[calls[-1].position + 1 :]:
        if event.role != calls[-1].role and _is_logged_team(reading):
            break
        if event.kind in ("message", "answer") and (said := gist(event.text, _FINDING_LIMIT)):
            return said
        if event.kind in ("user", "delegation") or (
            event.kind == "call" and purpose_of(event.tool) not in ("think", "compute")
        ):
            break
    result = reading.results.get(calls[-1].position)
    return outline(result.text, _FINDING_LIMIT) if result else ""
