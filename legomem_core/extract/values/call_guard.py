"""A call that holds an id, an address or a placeholder which its run has not seen."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from legomem_core.extract.values.provenance import Provenance
from legomem_core.extract.values.value_kinds import by_argument, kind_of_value, names_an_id
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Event

_PLACEHOLDER = re.compile(
    r"<[\w' -]{1,40}>|\{\{?[\w ]{1,40}\}\}?|\[[\w' -]{1,40}\]|YYYY-MM-DD.*|HH:MM.*"
    r"|.*\bstep \d's result|from the (?:request|user)"
)
"""The whole value. Within a text, brackets may be meant."""
_IN_WORDS = re.compile(r"\w[ _]\w|^(?:null|none|undefined|unknown)$", re.IGNORECASE)
_CONSTANT = re.compile(r' = "((?:[^"\\]|\\.)*)"')


def refusal_of(task: str, events: Sequence[Event], arguments: Mapping[str, Any]) -> str:
    """Empty when the call may be made. Of memory, only a procedure's constants count as seen."""
    seen = [
        Event(kind="system", role="", text="\n".join(_CONSTANT.findall(event.text)))
        if event.kind == "memory"
        else event
        for event in events
    ]
    told = "\n".join(
        [task, *(e.text for e in seen if e.kind in ("user", "system", "result") and not e.error)]
    )
    provenance = Provenance(task, [*seen, Event(kind="call", role="", arguments=dict(arguments))])
    for name, values in by_argument(dict(arguments)).items():
        for value in values:
            if isinstance(value, str) and _PLACEHOLDER.fullmatch(value) and value not in told:
                return f"{name} holds a placeholder. Put the real value in its place."
            # A small model may describe the id in words, where the id should be.
            described = names_an_id(name) and isinstance(value, str) and _IN_WORDS.search(value)
            is_path = kind_of_value(name, value) == "path"
            invented = not is_path and provenance.invented(len(seen), name, value)
            if invented or (described and value not in told):
                shown = one_line(str(value), 80)
                return (
                    f"{name} holds “{shown}”, which neither the user nor a result gave. "
                    "Look the value up first, and never make one up."
                )
    return ""
