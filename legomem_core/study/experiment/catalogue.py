"""Finding studies: those that ship with the product, and those of a bank."""

import re
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.bank.shipped_files import SHIPPED_STUDIES
from legomem_core.bank.upkeep.study_records import MANIFEST, studies_folder
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.study.experiment.conductor import Conductor
from legomem_core.study.experiment.results_folder import Folder, is_file
from legomem_core.study.experiment.study_file import read_study

SHIPPED = SHIPPED_STUDIES
SHIPPED_MARK = "shipped/"


def ready_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(SHIPPED.glob("*.toml"))}


def begun(bank: Bank) -> dict[str, Folder]:
    """By name: the bank's own, newest first, then the shipped results."""
    own = studies_folder(bank.store).glob(f"*/{MANIFEST}")
    newest = sorted(own, key=lambda file: -file.stat().st_mtime)
    shipped = sorted(SHIPPED.glob(f"*/{MANIFEST}"))
    return {file.parent.name: Folder(file.parent) for file in newest} | {
        SHIPPED_MARK + file.parent.name: Folder(file.parent) for file in shipped
    }


def folder_for(bank: Bank, name: str) -> Folder:
    if not re.fullmatch(r"\w[\w .-]{0,79}", name):
        raise LegomemError("A study's name has up to 80 letters, digits, spaces, dots and dashes.")
    return Folder(studies_folder(bank.store) / name)


def find_results(bank: Bank, name: str) -> Folder:
    """By a folder's path, or by a name that `begun` gives."""
    known = begun(bank)
    for folder in (Folder(Path(name)), known.get(name), known.get(SHIPPED_MARK + name)):
        if folder and folder.begun:
            return folder
    raise NotFoundError(f"There are no results {name!r}. There are: {', '.join(known) or 'none'}.")


def conductor_for(bank: Bank, what: str, out: Path | None, officebench: Path | None) -> Conductor:
    """`what` is a study file or a ready study's name, or results or their manifest.

    Results are resumed, or with another `out` run again on the memory that they had.
    """
    file = Path(what) if is_file(Path(what)) else ready_files().get(what, Path(what))
    if file.name != MANIFEST and (is_file(file) or file.suffix == ".toml"):
        folder = Folder(out) if out else folder_for(bank, file.stem)
        return Conductor(bank, read_study(file), folder, officebench)
    source = find_results(bank, str(file.parent) if file.name == MANIFEST else what)
    manifest = source.manifest()
    memory = source.memory() if manifest.memory and source.has_memory else None
    if manifest.memory and not memory and manifest.study.memory.source == "bank":
        raise NotFoundError(f"{source.path} no longer has the memory that it ran with.")
    return Conductor(bank, manifest.study, Folder(out) if out else source, officebench, memory)
