"""`bank.json`: the format of a bank, and the embedder of its vectors."""

import os
from pathlib import Path

from pydantic import ValidationError

from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError

FORMAT = 1
MANIFEST = "bank.json"


class Manifest(Record):
    format: int
    embedder: str = ""


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except ValidationError:
        raise LegomemError(
            f"{folder / MANIFEST} is damaged or is not a bank's. "
            f'A bank of this release has one that reads {{"format": {FORMAT}}}.'
        ) from None
    if manifest.format > FORMAT:
        raise LegomemError(
            f"The bank in {folder} has format {manifest.format}, and this release reads up to "
            f"format {FORMAT}. Upgrade legomem to open it."
        )
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Call with the bank's lock held."""
    draft = folder / f"{MANIFEST}.new"
    with draft.open("w", encoding="utf-8") as file:
        file.write(manifest.model_dump_json(indent=1) + "\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / MANIFEST)
