"""`bank.json`: the format of a bank, its tables, and the embedder of its vectors."""

from pydantic import ValidationError

from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError
from legomem_core.store.place import Place

FIRST_FORMAT, FORMAT = 1, 2
"""A bank takes format 2 with its first stored index, which an earlier release would not purge."""
MANIFEST = "bank.json"


class Manifest(Record):
    format: int
    embedder: str = ""
    tables: list[str] = []
    """Those that have been written, so that one which goes missing does not pass for empty."""


def read_manifest(place: Place) -> Manifest:
    if (content := place.read(MANIFEST)) is None:
        raise LegomemError(f"The bank in {place.address} has been moved or removed.")
    try:
        manifest = Manifest.model_validate_json(content)
    except ValidationError:
        raise LegomemError(
            f"{place.address}/{MANIFEST} is damaged or is not a bank's. "
            f'A bank of this release has one that reads {{"format": {FIRST_FORMAT}}}.'
        ) from None
    if manifest.format > FORMAT:
        raise LegomemError(
            f"The bank in {place.address} has format {manifest.format}, and this release reads "
            f"up to format {FORMAT}. Upgrade legomem to open it."
        )
    return manifest


def write_manifest(place: Place, manifest: Manifest) -> None:
    """Call with the bank's lock held."""
    place.write(MANIFEST, f"{manifest.model_dump_json(indent=1)}\n".encode())


def amend_manifest(place: Place, **fields: object) -> None:
    """Call with the bank's lock held."""
    write_manifest(place, read_manifest(place).model_copy(update=fields))
