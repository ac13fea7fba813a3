"""A large bank's flags and groups of near-duplicates, as they were last stored."""

import json
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, lru_cache

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter, ValidationError

from legomem_core.bank.intake.tool_knowledge import reading_version
from legomem_core.bank.review.entries import Entry
from legomem_core.bank.review.grounds import Grounds
from legomem_core.bank.review.summary import Summary, unchecked
from legomem_core.checks.similarity import Signature, claim_keys, group_keys
from legomem_core.records.base import Record
from legomem_core.records.flag import Flag
from legomem_core.records.revision import Revision
from legomem_core.records.stored.code_digest import code_digest
from legomem_core.records.strings import digest, storable
from legomem_core.store.heads.census import Census, Chosen
from legomem_core.store.index.check_table import SUMMARY, CheckTable, Postings
from legomem_core.store.lance_table import Row

_FEW = 16
"""Review asks for the unit in focus, and for the next, several times in each drawing."""


class Header(Record):
    id: str
    code: str
    grounds: Grounds


class _Found(Record):
    basis: str
    tags: list[str]
    dismissed: list[str]
    own_flags: list[Flag]
    flags: list[Flag]
    common_flags: list[Flag]


def code_version() -> str:
    return reading_version() + code_digest("bank/review/*.py")


def header_in(table: CheckTable) -> Header | None:
    try:
        header = Header.model_validate_json(table.header())
    except ValidationError:
        return None
    return header if header.code == code_version() else None


class StoredChecks:
    """It is also the `StoredGroups` of a `SimilarityIndex`."""

    def __init__(self, table: CheckTable, header: Header) -> None:
        self.header, self._table = header, table
        self._listed = table.listed()
        self._few_rows = lru_cache(_FEW)(self._rows)

    def summary_of(self, census: Census) -> tuple[Summary, Chosen]:
        """And for each unit, whether its latest revision is the one that was checked."""
        listed = self._listed
        places = pc.index_in(census.ids, listed["key"])
        same = pc.equal(listed["revision"].take(places).cast("string"), census.revision_ids)
        rows = pa.concat_tables([listed.select(SUMMARY.names), unchecked()])
        summary = Summary(rows.take(pc.fill_null(places, len(listed))))
        return summary, pc.fill_null(same, False).to_numpy()

    def entries(self, heads: Sequence[Revision]) -> list[Entry]:
        """Each with the revision given, whether or not that is the one that was checked."""
        unit_ids = tuple(head.unit_id for head in heads)
        rows = (self._few_rows if len(unit_ids) <= _FEW else self._rows)(unit_ids)
        return [_entry(head, rows[head.unit_id]) for head in heads if head.unit_id in rows]

    def _rows(self, unit_ids: Sequence[str]) -> dict[str, Row]:
        rows = self._table.having("key", unit_ids, ["key", "entry", "words", "tools"])
        return {row["key"]: row for row in rows}

    def saying(self, word: str) -> pa.ChunkedArray:
        return self._table.saying(word)

    def signatures(self, unit_ids: Iterable[str]) -> dict[str, tuple[Signature, str]]:
        rows = self._table.having("key", unit_ids, ["key", "signature", "leader"])
        return {
            row["key"]: (_signatures().validate_json(row["signature"]), row["leader"])
            for row in rows
            if row["signature"]
        }

    def members(self, leaders: Collection[str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        among = pc.is_in(self._listed["leader"], pa.array(leaders, pa.large_string()))
        rows = self._listed.select(["key", "leader"]).filter(among)
        for unit_id, leader in zip(*rows.to_pydict().values(), strict=True):
            group = groups.setdefault(leader, [])
            group.insert(0 if unit_id == leader else len(group), unit_id)
        return groups

    def sharing_most(self, name: Postings, keys: Iterable[Hashable], count: int) -> list[str]:
        return self._table.sharing_most(name, list(map(_term, keys)), count)

    def postings(
        self, name: Postings, keys: Iterable[Hashable], most: int
    ) -> dict[Hashable, list[str]]:
        by_term = {_term(key): key for key in keys}
        found = self._table.postings(name, list(by_term), most)
        return {by_term[term]: unit_ids for term, unit_ids in found.items()}


def row_of(entry: Entry, grouped: tuple[Signature, str] | None) -> Row:
    """`grouped` is its signature and its group's leader, for a unit that is compared."""
    found = _Found(**{name: getattr(entry, name) for name in _Found.model_fields})
    row = {
        **entry.summary(),
        "key": entry.head.unit_id,
        "revision": entry.head.id,
        "words": storable(entry.words),
        "entry": found.to_json(),
    }
    if not grouped:
        return row
    own, leader = grouped
    return row | {
        "leader": leader,
        "signature": _signatures().dump_json(own).decode(),
        "claims": " ".join(map(_term, claim_keys(own))),
        "leads": " ".join(map(_term, group_keys(own))) if leader == own.unit_id else "",
    }


def _entry(head: Revision, row: Mapping[str, str]) -> Entry:
    found = dict(_Found.model_validate_json(row["entry"]))
    return Entry(head=head, words=row["words"], tools=row["tools"], **found)


@cache
def _signatures() -> TypeAdapter[Signature]:
    return TypeAdapter(Signature)


@lru_cache(maxsize=1 << 12)
def _term(key: Hashable) -> str:
    """The same in every process, which the order of a set is not."""
    return digest(json.dumps(key, default=sorted))
