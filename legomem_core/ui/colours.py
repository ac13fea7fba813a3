"""One colour for each role and status, on every page. A colour always comes with its word."""

import threading
import zlib

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.ui.safe import esc

GREY = "#8a8f98"
GOOD, WARNING, BAD = "#1f9d55", "#d98a00", "#e5484d"
SKILL = "#14b8a6"
PALETTE = ["#3b82f6", "#f97316", "#14b8a6", "#ec4899", "#84a816", "#a9744f", "#d4a800", "#06a8e0"]
_UNLIKE = 6  # the later ones resemble these, so a role gets them last
STATE_COLOURS = {
    **dict.fromkeys(("approved", "success", "done"), GOOD),
    **dict.fromkeys(("pending", "medium", "declined"), WARNING),
    **dict.fromkeys(("rejected", "failure", "high", "error"), BAD),
}

_roles = {ORCHESTRATOR: "#8b5cf6", "user": GREY, "system prompt": GREY}
_guard = threading.Lock()


def role_colour(role: str) -> str:
    """Chosen by the role's name; the next free one if another role has it."""
    with _guard:
        if role not in _roles:
            first = zlib.crc32(role.encode("utf-8", "replace")) % _UNLIKE
            choices = PALETTE[first:_UNLIKE] + PALETTE[:first] + PALETTE[_UNLIKE:]
            _roles[role] = next((c for c in choices if c not in _roles.values()), choices[0])
        return _roles[role]


def state_colour(state: str) -> str:
    """For a status, an outcome, a resolution or a severity."""
    return STATE_COLOURS.get(state, GREY)


def chip(text: str, colour: str = GREY) -> str:
    return f'<span class="lm-chip" style="--c:{colour}">{esc(text)}</span>'


def role_chip(role: str) -> str:
    return chip(role, role_colour(role))


def state_chip(state: str) -> str:
    return chip(state, state_colour(state))
