"""What is wrong with a bank or the set-up, and how to mend it. Nothing is changed."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from legomem_core.bank.queries.search import Search
from legomem_core.models.chat_models import chat_model
from legomem_core.models.settings import JOBS, settings_file
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import Unit
from legomem_core.store.index.index_table import INDEX
from legomem_core.store.lance_table import DamagedTableError
from legomem_core.store.lock import BankBusyError, UnwritableError
from legomem_core.store.store import Store

_LITTLE_ROOM = 500_000_000
_BATCH = 500
_RESTORE = "Restore the bank from a copy, or import its last export into a new folder."


@dataclass(frozen=True)
class Finding:
    level: Literal["damage", "warning"]
    what: str
    remedy: str


Check = Callable[[Store], Iterator[Finding]]


def examine(store: Store, checks: Sequence[Check]) -> list[Finding]:
    """One check that cannot read its table does not hide what the others find."""
    findings: list[Finding] = []
    for check in checks:
        try:
            findings.extend(check(store))
        except DamagedTableError as error:
            findings.append(_damaged_table(error))
        except LegomemError as error:
            findings.append(Finding("warning", str(error), ""))
        except (OSError, RuntimeError, ValueError) as error:
            what = f"The {check.__name__[1:]} cannot be read: {one_line(str(error), 200)}"
            findings.append(Finding("damage", what, _RESTORE))
    return list(dict.fromkeys(findings))


def _damaged_table(error: DamagedTableError) -> Finding:
    held, folder = "units" if error.table == "revisions" else error.table, error.folder
    expended = f"{INDEX}/" if folder.startswith(INDEX) else folder
    remedy = f"Delete {expended} and mirror/ in the bank. They are made again."
    what = f"The {held} cannot be read from {folder}: {error.cause}."
    return Finding("damage", what, remedy if error.expendable else _RESTORE)


def examine_folder(folder: Path) -> list[Finding]:
    """Without `Bank.open`, which would fill an empty demo and stumble over a damaged one."""
    return examine(Store(folder), [*OF_THE_DATA, *OF_THE_SET_UP])


def _units(store: Store) -> Iterator[Finding]:
    chains, unreadable = defaultdict(list), set()
    for row in store.revisions.columns(["unit_id", "n", "id", "parent", "body"]).to_pylist():
        chains[row["unit_id"]].append((row["n"], row["id"], row["parent"]))
        try:
            Unit.model_validate_json(row["body"])
        except ValidationError:
            unreadable.add(row["unit_id"])
    if unreadable:
        yield Finding("damage", f"A revision cannot be read in {_some(unreadable)}.", _RESTORE)
    broken = [
        unit
        for unit, chain in chains.items()
        if any(
            (n + 1, revision) != (later, parent)
            for (n, revision, _), (later, _, parent) in pairwise([(0, "", ""), *sorted(chain)])
        )
    ]
    if broken:
        yield Finding("damage", f"The history has a gap or a twin in {_some(broken)}.", _RESTORE)


def _trajectories(store: Store) -> Iterator[Finding]:
    ids, purged = list(store.trajectories.summaries()), store.purged()
    for start in range(0, len(ids), _BATCH):
        store.trajectories.get_many(ids[start : start + _BATCH])
    if left := purged.keys() & {*ids, *store.heads()}:
        remedy = f"Finish it: legomem purge {' '.join(sorted(left))} --yes"
        yield Finding("damage", "A purge was interrupted, and left some of its text.", remedy)
    known = {*ids, *store.trajectories.summaries().episodes, *purged}
    if lost := [unit for unit, head in store.heads().items() if not known.issuperset(head.sources)]:
        remedy = "Import their logs, so that they can be checked against them."
        yield Finding("warning", f"A source is not in the bank for {_some(lost)}.", remedy)


def _documents(store: Store) -> Iterator[Finding]:
    for kind in store.documents.unknown_kinds():
        what = f"A later release has stored records of the kind {one_line(kind, 40)!r}."
        yield Finding("warning", what, "Upgrade legomem to use them, or to purge.")
    for kind, collection in store.documents.kinds.items():
        unreadable = list(collection.all_references().values()).count(None)
        if unreadable and not collection.derived:
            what = f"{counted(unreadable, f'stored {kind} record')} cannot be read."
            yield Finding("damage", what, _RESTORE)


def _vectors(store: Store) -> Iterator[Finding]:
    store.vectors.verify()
    store.index.verify()
    store.checks.scan()
    yield from ()


def _folder(store: Store) -> Iterator[Finding]:
    if (free := shutil.disk_usage(store.folder).free) < _LITTLE_ROOM:
        yield Finding("warning", f"The disk has {free / 1e6:.0f} MB free.", "Make room on it.")
    try:
        with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
            Path(scratch, "file").touch()
            os.link(Path(scratch, "file"), Path(scratch, "link"))
        with store.lock(wait=2):
            pass
    except (OSError, UnwritableError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.args[0]
        remedy = "A bank needs a folder that can be written, on a file system with hard links."
        yield Finding("damage", f"A trial write failed: {cause}.", remedy)
    except BankBusyError:
        yield Finding("warning", "Another process is writing.", "Wait for it, or stop it.")


def _embedder(store: Store) -> Iterator[Finding]:
    if not getattr(Search(store).embedder, "downloaded", True):
        remedy = "The first search fetches it; so does `legomem prepare`."
        yield Finding("warning", "The embedder is not downloaded.", remedy)


def _models(store: Store) -> Iterator[Finding]:
    if missing := [job for job in JOBS if chat_model(job) is None]:
        remedy = "For live runs and studies, run `legomem prepare` or choose a server in Settings."
        yield Finding("warning", f"No chat model is set up for: {', '.join(missing)}.", remedy)
    file = settings_file()
    if os.name != "nt" and file.exists() and file.stat().st_mode & 0o077:
        yield Finding("warning", "Others can read your saved keys.", f"Run: chmod 600 {file}")


def _some(unit_ids: Sequence[str] | set[str]) -> str:
    return f"{counted(len(unit_ids), 'unit')} ({one_line(', '.join(sorted(unit_ids)), 100)})"


OF_THE_DATA: list[Check] = [_units, _trajectories, _documents, _vectors]
OF_THE_SET_UP: list[Check] = [_folder, _embedder, _models]
