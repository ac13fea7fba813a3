"""The task of a run whose log states none."""

import re
from collections.abc import Sequence

from legomem_core.records.strings import one_line
from legomem_core.text.user_requests import requests_in, spoken, without_opener

CONVERSATION_LIMIT = 360
SINGLE_TURN_LIMIT = 1000

_WRAPPED_TASK = re.compile(
    r"(?:^-* ?(?:new )?task description:? ?-*\r?\n|<(?:task|\w+_description)>"
    r"|^Please solve this issue: )(?P<task>.+?)(?=^-+ END OF|^Current terminal state:"
    r"|</(?:task|\w+_description)>|^You can execute bash commands|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
"""Harnesses put the task inside their own instructions, in the user's turn."""


def task_of(user_turns: Sequence[str]) -> str:
    """What the user asked for, in the user's words, short enough to read and to embed."""
    turns = [text for turn in user_turns if (text := spoken(turn))]
    if len(turns) <= 1:
        text = "".join(turns)
        return one_line(without_opener(text) or text, SINGLE_TURN_LIMIT)
    task = ""
    for _, request in requests_in(turns):
        if not task or len(task) + len(request) < CONVERSATION_LIMIT:
            task += f" {request}"
    return one_line(task or max(turns, key=len), CONVERSATION_LIMIT)


def task_within(prompt: str) -> str:
    """The task that a harness put into its prompt; else the whole prompt."""
    lowered = prompt.lower()
    marked = any(mark in lowered for mark in ("description", "<task>", "solve this issue"))
    found = _WRAPPED_TASK.search(prompt) if marked else None
    return (found["task"].strip() if found else "") or prompt
