"""What Dynamic and QueryRewrite search the agents' banks with, when no run is delegating."""

import re
from collections.abc import Sequence

from legomem_core.records.base import Record
from legomem_core.records.protocols import ChatModel
from legomem_core.records.recall import DraftStep
from legomem_core.records.runs.chat import Message
from legomem_core.records.strings import compact_json, shorten
from legomem_core.text.model_replies import ask_for
from legomem_core.text.sentences import sentences

MOST_STEPS = 5
_CLAUSE_BREAK = re.compile(
    r";|,? (?:and then|and also|then|and|otherwise) |[，；、]", re.IGNORECASE
)
_SHORTEST_CLAUSE = 2
_INSTRUCTION = (
    "Draft a plan of 3 to 5 steps for the task, or fewer if it needs fewer."
    " Give each step to one of these agents: {roles}.\n"
    'Reply with JSON only: {{"steps":[{{"agent":"...","subtask":"what that agent is to do"}}]}}'
)


class _Draft(Record):
    steps: list[DraftStep]


def draft_steps(
    chat: ChatModel, task: str, memory: str, roles: Sequence[str], seed: int
) -> list[DraftStep]:
    step = {
        "type": "object",
        "properties": {"agent": {"type": "string", "enum": roles}, "subtask": {"type": "string"}},
        "required": ["agent", "subtask"],
    }
    schema = {
        "type": "object",
        "properties": {"steps": {"type": "array", "items": step}},
        "required": ["steps"],
    }
    messages = [
        Message(role="system", content=_INSTRUCTION.format(roles=compact_json(roles))),
        Message(role="user", content=f"{memory}\n\nTask: {shorten(task, 4000)}".lstrip()),
    ]
    drafted = ask_for(chat, messages, _Draft, schema=schema, max_tokens=400, seed=seed).steps
    return [step for step in drafted if step.subtask.strip()][:MOST_STEPS]


def clauses(task: str) -> list[str]:
    """The task's own parts. A fragment, such as the second of two names, stays with its clause."""
    found: list[str] = []
    for sentence in sentences(task[:4000]):
        pieces = [piece.strip() for piece in _CLAUSE_BREAK.split(sentence)]
        for position, piece in enumerate(filter(None, pieces)):
            if position and piece.isascii() and len(piece.split()) < _SHORTEST_CLAUSE:
                found[-1] += f" and {piece}"
            else:
                found.append(piece)
    if len(found) > MOST_STEPS:
        found[MOST_STEPS - 1 :] = [" ".join(found[MOST_STEPS - 1 :])]
    return found or [task]


def one_per_role(steps: Sequence[DraftStep]) -> list[DraftStep]:
    """Dynamic shows each role the memory of one delegation, as a run would."""
    by_role: dict[str, list[str]] = {}
    for step in steps:
        by_role.setdefault(step.agent, []).append(step.subtask)
    return [DraftStep(agent=role, subtask=", ".join(parts)) for role, parts in by_role.items()]
