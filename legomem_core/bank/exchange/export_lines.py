"""The lines of a whole bank's export. Each stands alone, so a broken one costs only itself.

Each is a JSON object whose key `legomem` says what it is: `bank` (with the `format`), `purge`,
`unit`, `document`, `trajectory` or `end`. What can be made again is left out: vectors, map layouts,
notes on calls and cached flags.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field, model_validator
from pydantic_core import from_json

from legomem_core.records.base import Record, now
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Revision, next_revision
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.strings import digest, one_line
from legomem_core.records.trajectory import Judgement, Trajectory
from legomem_core.records.unit import Unit
from legomem_core.store.store import Store

FORMAT = 1
_TRAJECTORIES_PER_READ = 500


def _plausible(time: datetime) -> datetime:
    """A bank dates each change after the last, so one wrong date would spoil all later ones."""
    if time.tzinfo is None or time > now() + timedelta(days=1):
        raise ValueError("The time needs a zone, and cannot be more than a day ahead of this clock")
    if time.year < 1900:
        raise ValueError("The time cannot be before 1900")
    return time


Time = Annotated[AwareDatetime, AfterValidator(_plausible)]
Id = Annotated[str, Field(min_length=1)]


class _Line(Record):
    @model_validator(mode="after")
    def _readable_once_stored(self) -> Self:
        try:
            from_json(self.model_dump_json())
        except ValueError:
            raise ValueError("It is nested too deeply, or holds half a character") from None
        return self


class Start(_Line):
    legomem: Literal["bank"] = "bank"
    format: int
    embedder: str = ""


class PurgeLine(_Line):
    legomem: Literal["purge"] = "purge"
    at: Time
    author: str
    ids: list[Id]


class State(Record):
    """A revision, less what follows from its unit and from its place in the history."""

    id: Id
    change: Id
    action: str
    author: str
    reason: str = ""
    at: Time
    unit: Unit


class UnitLine(_Line):
    legomem: Literal["unit"] = "unit"
    history: list[State] = Field(min_length=1)

    @model_validator(mode="after")
    def _one_history(self) -> Self:
        if len({state.unit.id for state in self.history}) > 1 or not self.history[0].unit.id:
            raise ValueError("Its revisions are not those of one unit")
        if len({state.id for state in self.history}) < len(self.history):
            raise ValueError("Two of its revisions have the same id")
        return self

    def revisions(self) -> list[Revision]:
        """Not yet numbered: the bank that adopts them does that."""
        return [
            replace(next_revision(s.unit, None, **s.model_dump(exclude={"id", "unit"})), id=s.id)
            for s in self.history
        ]


class DocumentLine(_Line):
    legomem: Literal["document"] = "document"
    kind: str
    name: str
    at: Time
    body: str
    digest: str
    """Of the body."""

    @model_validator(mode="after")
    def _intact(self) -> Self:
        if digest(self.body) != self.digest:
            raise ValueError("It was changed after the export")
        return self

    def check_kind(self, store: Store) -> None:
        """Raises unless the body is a record of a kind that is exported."""
        if self.kind not in store.documents.kinds.keys() - _not_exported(store):
            raise LegomemError(
                f"An export of this release has no record of the kind {one_line(self.kind, 40)!r}."
            )
        store.documents.kinds[self.kind].record.model_validate_json(self.body)


class TrajectoryLine(_Line):
    legomem: Literal["trajectory"] = "trajectory"
    added: Time
    judgements: list[Judgement]
    trajectory: Trajectory

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        events = self.trajectory.events
        if any(event.call is not None and not 0 <= event.call < len(events) for event in events):
            raise ValueError("A result answers a call that is not there")
        for judgement in self.judgements:
            _plausible(judgement.at)
            if self.trajectory.id not in (judgement.trajectory, whole_id(judgement.trajectory)):
                raise ValueError("It holds a judgement of another trajectory")
        return self


class End(_Line):
    legomem: Literal["end"] = "end"
    lines: int
    """Before this one."""


Line = Start | PurgeLine | UnitLine | DocumentLine | TrajectoryLine | End
LINES: dict[str, type[Line]] = {
    "bank": Start,
    "purge": PurgeLine,
    "unit": UnitLine,
    "document": DocumentLine,
    "trajectory": TrajectoryLine,
    "end": End,
}


def bank_lines(store: Store) -> Iterator[str]:
    count = 0
    for line in _records(store):
        count += 1
        yield _one_line(line)
    yield _one_line(End(lines=count))


def _not_exported(store: Store) -> list[str]:
    """A tombstone has a line of its own."""
    derived = (kind for kind, collection in store.documents.kinds.items() if collection.derived)
    return [store.documents.tombstones.kind, *derived]


def _one_line(line: Line) -> str:
    """Some readers of lines break at these three characters, which JSON leaves as they are."""
    text = line.to_json()
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, json.dumps(separator)[1:-1])
    return text + "\n"


def _records(store: Store) -> Iterator[Line]:
    """Takes no lock: what is referred to is read after what refers to it, so it is there.

    Units come before their sources, so that a restore which is cut short leaves no success that
    seems to need extracting.
    """
    yield Start(format=FORMAT, embedder=store.embedder)
    purges: dict[tuple[datetime, str], list[str]] = defaultdict(list)
    for purged_id, stone in store.purged().items():
        purges[stone.at, stone.author].append(purged_id)
    for (at, author), ids in sorted(purges.items()):
        yield PurgeLine.model_construct(at=at, author=author, ids=sorted(ids))
    documents = store.documents.of_all_kinds(but=_not_exported(store))
    for history in store.revisions.histories():
        states = [{name: getattr(r, name) for name in State.model_fields} for r in history]
        yield UnitLine.model_construct(history=[State.model_construct(**s) for s in states])
    for document in documents:
        yield DocumentLine.model_construct(**document._asdict(), digest=digest(document.body))
    summaries = store.trajectories.summaries()
    in_order = sorted(summaries, key=lambda i: (summaries[i].added, i))
    for start in range(0, len(in_order), _TRAJECTORIES_PER_READ):
        part = in_order[start : start + _TRAJECTORIES_PER_READ]
        judgements = store.trajectories.judgements_within(part)
        for run in store.trajectories.get_many(part):
            yield TrajectoryLine.model_construct(
                added=summaries[run.id].added, judgements=judgements[run.id], trajectory=run
            )
