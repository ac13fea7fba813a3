"""The task of a run whose log states none."""

from collections.abc import Sequence

from legomem_core.records.strings import one_line
from legomem_core.text.user_requests import requests_in, spoken, without_opener

CONVERSATION_LIMIT = 360
SINGLE_TURN_LIMIT = 1000


def task_of(user_turns: Sequence[str], mid_turn: Sequence[str] = ()) -> str:
    """What the user asked for, in the user's words, short enough to read and to embed.

    What was typed `mid_turn`, while the agent worked, always belongs to it.
    """
    if mid_turn:
        parts = filter(None, [task_of(user_turns), *map(spoken, mid_turn)])
        stopped = (f"{part}." if part[-1].isalnum() else part for part in parts)
        return one_line(" ".join(stopped), SINGLE_TURN_LIMIT)
    turns = [text for turn in user_turns if (text := spoken(turn))]
    if len(turns) <= 1:
        text = "".join(turns)
        return one_line(without_opener(text) or text, SINGLE_TURN_LIMIT)
    task = ""
    for _, request in requests_in(turns):
        if not task or len(task) + len(request) < CONVERSATION_LIMIT:
            task += f" {request}"
    return one_line(task or max(turns, key=len), CONVERSATION_LIMIT)
