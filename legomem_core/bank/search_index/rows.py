"""A unit or a subtask as a row of the stored index, and back."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

import numpy as np

from legomem_core.records.revision import Revision
from legomem_core.records.stored.code_digest import code_digest
from legomem_core.records.strings import compact_json, digest
from legomem_core.records.unit import Standing
from legomem_core.retrieve.index.partition import Entry, normal
from legomem_core.retrieve.index.tfidf import Terms, hashed
from legomem_core.text.outline import Outline

_SHAPE_A_ROW = ("text/*.*", "retrieve/index/*.py", "bank/search_index/rows.py")
_BESIDE_THE_BODY = [field.name for field in fields(Revision) if field.name != "body"]


def recipe_for(embedder: str) -> str:
    """A release that masks or splits a text differently builds the index again."""
    return digest(f"{embedder} {code_digest(*_SHAPE_A_ROW)}")


def row_of(entry: Entry, cover: str) -> dict[str, Any]:
    revision = entry.revision
    about = {
        "id": entry.id,
        "text": entry.text,
        "role": entry.role,
        "standing": entry.standing,
        "masked": entry.masked,
        "words": as_text(entry.words),
        "outline": None if entry.role else entry.outline,
        "revision": [getattr(revision, name) for name in _BESIDE_THE_BODY],
    }
    return {
        "key": entry.id,
        "unit": revision.unit_id,
        "state": state_of(revision.unit_id, revision.id, cover),
        "status": revision.status,
        "role": entry.role,
        "standing": compact_json(entry.standing),
        "cover": cover,
        "words": f"{exact_term(entry.text)} {about['words']}",
        "topics": entry.topics.tobytes(),
        "entry": f"{json.dumps(about, default=datetime.isoformat)}\n{revision.body}",
    }


def entry_in(stored: str) -> Entry:
    line, _, body = stored.partition("\n")
    about = json.loads(line)
    beside = dict(zip(_BESIDE_THE_BODY, about["revision"], strict=True))
    beside["at"] = datetime.fromisoformat(beside["at"])
    revision = Revision(**beside, body=body)
    standing = Standing(*about["standing"])
    entry = Entry(revision.unit_id, revision.task, "", revision, standing)
    if about["id"] != revision.unit_id:
        entry = Entry(about["id"], about["text"], about["role"], revision, standing, entry)
    elif about["outline"]:
        entry.outline = Outline(*about["outline"])
    entry.masked, entry.words = about["masked"], terms_in(about["words"])
    return entry


def state_of(unit_id: str, revision_id: str, cover: str) -> str:
    """A unit's rows are written again when this changes."""
    return f"{unit_id} {revision_id} {cover}"


def as_text(terms: Terms) -> str:
    return terms.tobytes().hex(" ", terms.itemsize)


def terms_in(text: str) -> Terms:
    return np.frombuffer(bytes.fromhex(text), np.uint64)


def exact_term(text: str) -> str:
    """It has no weight. It lets the full-text index find a request that is asked word for word."""
    return as_text(hashed({normal(text): 0}))


class Covers:
    """Which skills could take a unit's place, whatever their status: approving one rewrites no row.

    A cover lists, for each of the unit's runs, the skills that stand for that run.
    """

    def __init__(self, skills: Iterable[tuple[str, Sequence[str]]]) -> None:
        self._skills: dict[str, tuple[str, ...]] = {}
        for skill, sources in sorted(skills):
            for run in sources:
                self._skills[run] = (*self._skills.get(run, ()), skill)

    def of(self, sources: Sequence[str]) -> str:
        own = {self._skills.get(run, ()) for run in sources}
        return compact_json(sorted(own)) if own and all(own) else ""


def skill_sources(skills: Iterable[tuple[str, Sequence[str]]]) -> str:
    return digest(compact_json(sorted(skills)))


def is_covered(cover: str, skills: Collection[str]) -> bool:
    return bool(cover) and all(any(s in skills for s in own) for own in json.loads(cover))
