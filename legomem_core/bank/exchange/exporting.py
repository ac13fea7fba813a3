"""The forms of an export. The command, the library and the app's downloads all come here."""

import gzip
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from legomem_core.bank.exchange.agent_skills import skill_files, write_folder, zipped
from legomem_core.bank.exchange.dataframes import units_csv, units_parquet
from legomem_core.bank.exchange.export_lines import bank_lines
from legomem_core.bank.exchange.paper import to_paper
from legomem_core.bank.exchange.playbook import playbooks
from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.bank.queries.lookup import Lookup
from legomem_core.bank.queries.search import Search
from legomem_core.records.base import new_id
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Revision
from legomem_core.records.unit import ADVICE, Status, UnitKind
from legomem_core.store.store import Store

WHOLE, SKILLS, ALL = "bank", "skills", "all"
STATUSES = (ALL, *get_args(Status))


class Form(NamedTuple):
    suffix: str
    status: str
    """Which units it holds unless told. What an agent may read holds only approved ones."""


FORMS = {
    WHOLE: Form(".jsonl", ALL),
    "csv": Form(".csv", ALL),
    "parquet": Form(".parquet", ALL),
    "markdown": Form(".md", "approved"),
    "paper": Form(".json", "approved"),
    SKILLS: Form(".zip", "approved"),
}


_KINDS = {WHOLE: get_args(UnitKind), SKILLS: ("skill",), "paper": ("run",)}
"""The paper's shape has no place for a slot."""


def form_of(file: Path) -> str:
    name = file.name.lower().removesuffix(".gz")
    for form, (suffix, _) in FORMS.items():
        if name.endswith(suffix):
            return form
    suffixes = ", ".join(form.suffix for form in FORMS.values())
    raise LegomemError(f"{file.name} ends in none of {suffixes}. Rename it, or name a format.")


class Exports:
    """A bank, or some of its units, in one of the forms."""

    def __init__(self, store: Store, search: Search, lookup: Lookup) -> None:
        self._store, self._search, self._lookup = store, search, lookup

    def units(self, form: str, status: str | None = None) -> list[Revision]:
        return self._store.heads().many(sorted(self.unit_ids(form, status)))

    def unit_ids(self, form: str, status: str | None = None) -> list[str]:
        if form not in FORMS:
            raise LegomemError(f"There is no format {form!r}. Choose from: {', '.join(FORMS)}.")
        status = status or FORMS[form].status
        if status not in STATUSES:
            raise LegomemError(f"A status is one of {', '.join(STATUSES)}; not {status!r}.")
        if form == WHOLE and status != ALL:
            raise LegomemError(
                "The export of a whole bank holds every status. Only units are chosen."
            )
        census, kinds = self._store.heads().census, _KINDS.get(form, ("run", "skill"))
        return census.ids_of(census.having(kinds, STATUSES if status == ALL else [status]))

    def pieces(self, form: str, status: str | None = None) -> Iterator[bytes]:
        heads = self.units(form, status)
        if form == WHOLE:
            yield from map(str.encode, bank_lines(self._store))
        elif form == SKILLS:
            yield zipped(self._skill_files(heads))
        elif form == "csv":
            yield units_csv(heads)
        elif form == "parquet":
            yield units_parquet(heads, Embeddings(self._store, self._search.embedder))
        elif form == "markdown":
            yield from map(str.encode, playbooks(head.unit for head in heads))
        else:
            units = [to_paper(head.unit) for head in heads]
            yield f"{json.dumps(units, ensure_ascii=False, indent=2)}\n".encode()

    def to_file(self, file: Path, form: str | None, status: str | None) -> None:
        """An earlier file of that name stays until the new one is whole."""
        if form == SKILLS and file.suffix.lower() != FORMS[SKILLS].suffix:
            write_folder(file, self._skill_files(self.units(form, status)))
            return
        pieces = self.pieces(form or form_of(file), status)
        try:
            if file.exists() and not file.is_file():  # a pipe or a device must not be replaced
                _write(file, pieces, packed=False)
                return
            if file.exists() and file.stat().st_size and self._is_empty():
                raise LegomemError(
                    f"This bank is empty and {file} is not, so it was left as it is. "
                    "Check which bank you meant, or remove the file first."
                )
            target = Path(os.path.realpath(file))
            draft = target.with_name(new_id(".export"))
            try:
                _write(draft, pieces, packed=file.suffix.lower() == ".gz")
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise LegomemError(f"{file} cannot be written: {error.strerror}.") from None

    def _skill_files(self, skills: list[Revision]) -> dict[str, str]:
        return skill_files([head.unit for head in skills], self._lookup.units(ADVICE, "approved"))

    def _is_empty(self) -> bool:
        return not (self._store.heads() or self._store.trajectories.summaries())


def _write(file: Path, pieces: Iterator[bytes], *, packed: bool) -> None:
    with file.open("wb") as plain, gzip.GzipFile("", "wb", 6, plain) if packed else plain as stream:
        stream.writelines(pieces)
