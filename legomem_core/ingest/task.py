"""The task of a run whose log states none."""

from collections.abc import Sequence

from legomem_core.records.requests import requests_in, spoken, without_opener
from legomem_core.records.text import one_line

CONVERSATION_LIMIT = 360
SINGLE_TURN_LIMIT = 1000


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
