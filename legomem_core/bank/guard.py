"""The lone agent's guard, for a user's own agent."""

from collections.abc import Iterable, Mapping
from typing import Any

from legomem_core.bank.queries.conversations import as_run
from legomem_core.extract.values.call_guard import refusal_of


def check_call(messages: Iterable[object], arguments: Mapping[str, Any]) -> str:
    """Why a call with these arguments should not be run, or an empty text if it may.

    It should not when it holds an id, an address or a placeholder that neither the user, the system
    prompt nor a result in `messages` has given. Hand the text to the model as the call's result.
    """
    run = as_run(messages)
    return refusal_of(run.task, run.events, arguments)
