"""The whole query of the Retrieval page, to and from the parameters of its address."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, ValidationError

from legomem_core.records.base import Record
from legomem_core.records.recall import DraftStep, RetrievalOptions, StepsBy, Variant
from legomem_core.records.strings import compact_json, one_line, storable

LARGEST = {"k": 50, "agent_k": 50, "budget": 100_000, "agent_budget": 100_000, "seed": 10**9}
LARGEST |= {"tool_k": 50, "links": 50}
"""What the page can show and its controls can hold."""

Authors = dict[str, StepsBy]


class Query(Record):
    view: Literal["", "lone", "task", "saved", "batch"] = ""
    """`task` is the team's view. Without one, the bank's runs choose between that and `lone`."""
    task: str = ""
    options: RetrievalOptions = RetrievalOptions()
    by: dict[Variant, Authors] = {}
    """Who wrote each role's steps in `options`."""
    why: str = ""
    """The unit that 'Why not this one?' is asked about."""
    asks_why: bool = False
    """That panel is open, though no unit may be chosen in it."""
    shows_options: bool = False
    run: str = ""
    """The logged run that a lone agent's view steps through, in place of `task`."""
    turn: int = Field(default=1, ge=1)
    unseen: bool = False
    """Leave out what was made from that run's task."""

    def with_options(self, **changes: Any) -> "Query":
        return self.model_copy(update={"options": self.options.model_copy(update=changes)})

    def with_task(self, task: str) -> "Query":
        """The steps belonged to the old task."""
        fresh = self.with_options(delegations={}, draft=[])
        return fresh.model_copy(update={"task": task, "by": {}})

    def with_steps(self, variant: Variant, steps: list[DraftStep], by: Authors) -> "Query":
        """Without any step, the variant goes back to its stand-ins."""
        if variant == "dynamic":
            changed = self.with_options(delegations={step.agent: step.subtask for step in steps})
        else:
            changed = self.with_options(draft=steps)
        others = {name: authors for name, authors in self.by.items() if name != variant}
        return changed.model_copy(update={"by": others | ({variant: by} if steps else {})})


def to_params(query: Query) -> dict[str, str]:
    fields = query.model_dump(exclude_defaults=True)
    return {name: v if isinstance(v, str) else compact_json(v) for name, v in fields.items()}


def from_params(params: Mapping[str, str]) -> tuple[Query, list[str]]:
    """All that can be used of a link, and what is wrong with the rest."""
    problems: list[str] = []
    fields: dict[str, Any] = {}
    for name, text in params.items():
        try:
            fields[name] = _object(text) if name in ("options", "by") else storable(text)
        except (ValueError, RecursionError):
            problems.append(f"'{name}' is cut off, or is no JSON object")
    options = RetrievalOptions(**_usable(RetrievalOptions, fields.pop("options", {}), problems))
    for name, largest in LARGEST.items():
        if not 0 <= (value := getattr(options, name)) <= largest:
            problems.append(f"{name} must be from 0 to {largest:,} on this page, not {value}")
            options = options.model_copy(update={name: getattr(RetrievalOptions(), name)})
    return Query(options=options, **_usable(Query, fields, problems)), problems


def _object(text: str) -> dict[str, Any]:
    value = json.loads(storable(json.dumps(json.loads(text), ensure_ascii=False)))
    if not isinstance(value, dict):
        raise ValueError(text)
    return value


def _usable(record: type[Record], fields: dict[str, Any], problems: list[str]) -> dict[str, Any]:
    try:
        record.model_validate(fields)
    except ValidationError as error:
        wrong = {
            str(e["loc"][0]): "no such option" if e["type"] == "extra_forbidden" else e["msg"]
            for e in error.errors()
        }
        problems += [
            f"{one_line(name, 30)} is {one_line(compact_json(fields[name]), 40)} ({cause})"
            for name, cause in wrong.items()
        ]
        return {name: value for name, value in fields.items() if name not in wrong}
    return fields
