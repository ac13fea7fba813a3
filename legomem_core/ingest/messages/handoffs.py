"""The calls by which a team passes work among its roles."""

import re
from functools import lru_cache

from legomem_core.ingest.messages.loose_values import Json, first, label

SUBAGENT = "sub-agent"
"""The role of a sub-agent that the log does not name."""

_HANDS_OVER = re.compile(r"(?:transfer|hand[ _]?(?:off|over)|delegate|assign|route)(?:\b|_)", re.I)
_NO_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def hands_over(tool: str) -> bool:
    """It may. It does if the role that it names acts next."""
    return bool(_HANDS_OVER.match(tool))


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    """Equal for 'Math Agent' and 'math_agent'."""
    return _NO_LETTER.sub("", name).casefold()


def names_role(call: Json, role: str) -> bool:
    wanted = squashed(role)
    given = (value for value in call["arguments"].values() if isinstance(value, str))
    return squashed(call["tool"]).endswith((f"to{wanted}", f"to{wanted}agent")) or any(
        squashed(value[:200]) == wanted for value in given
    )


def subagent_of(call: Json) -> tuple[str, str] | None:
    """The role and the subtask of a call that starts a sub-agent, as Claude's `Task`, Deep
    Agents' `task` and CrewAI's delegation do."""
    arguments = call["arguments"]
    named = arguments.get("subagent_type") or arguments.get("coworker")
    if not named and not (call["tool"] in ("Task", "Agent") and "prompt" in arguments):
        return None
    subtask = first(arguments, "prompt", "task", "question", "description")
    return label(named) or SUBAGENT, label(subtask)
