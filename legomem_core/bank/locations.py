"""Which folder a bank is in."""

import os
import re
from pathlib import Path

from legomem_core.models.home import home
from legomem_core.records.errors import LegomemError
from legomem_core.store.manifest import MANIFEST

DEMO_NAME = "demo"
_NAME = re.compile(r"\w[\w .-]{0,59}(?<![ .])")


def bank_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """The folder given, else `LEGOMEM_BANK`, else the user's default bank."""
    place = os.fspath(given or "") or os.environ.get("LEGOMEM_BANK")
    if not place:
        return named_bank(DEMO_NAME)
    if "://" in place:
        raise LegomemError(f"A bank is a local folder, and {place} is a URL.")
    return Path(place).expanduser().resolve()


def named_bank(name: str) -> Path:
    """The folder of one of the user's own banks."""
    if not _NAME.fullmatch(name):
        raise LegomemError(
            "A bank's name has up to 60 letters, digits, spaces, dots and dashes, "
            "and starts with a letter or a digit."
        )
    return (home() / "banks").resolve() / name


def bank_names() -> list[str]:
    found = {manifest.parent.name for manifest in (home() / "banks").glob(f"*/{MANIFEST}")}
    return [DEMO_NAME, *sorted(found - {DEMO_NAME})]


def unused_bank_name(wish: str) -> str:
    """A free name like `wish`, which may be a file's name."""
    stem = re.sub(r"[^\w-]+", "-", wish.split(".")[0]).strip("-")[:50] or "bank"
    taken = {name.casefold() for name in bank_names()}
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3))]
    return next(name for name in candidates if name.casefold() not in taken)
