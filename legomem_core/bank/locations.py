"""Which folder a bank is in."""

import os
import re
from pathlib import Path

from legomem_core.models.home import home
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import digest
from legomem_core.store.manifest import MANIFEST
from legomem_core.store.place import POINTER, Folder
from legomem_core.store.store import Store

DEMO_NAME = "demo"
_NAME = re.compile(r"\w[\w .-]{0,59}(?<![ .])")


def bank_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """The folder given, else `LEGOMEM_BANK`, else the user's default bank."""
    place = os.fspath(given or "") or os.environ.get("LEGOMEM_BANK")
    if not place:
        return named_bank(DEMO_NAME)
    if "://" in place:
        return _standing_for(place.rstrip("/"))
    return Path(place).expanduser().resolve()


def require_bank(folder: Path) -> None:
    """Refuse a folder that is no bank and cannot become one. Reads none of its tables."""
    Store(folder)


def require_existing(folder: Path) -> None:
    """The demo is made when it is first opened, so it is always there."""
    if folder != named_bank(DEMO_NAME) and not Store.exists(folder):
        raise LegomemError(f"There is no bank in {folder}, and none was made.")


def _standing_for(url: str) -> Path:
    """A folder on this machine that names the bank on S3, and holds this machine's studies."""
    if not re.fullmatch(r"s3://[\w.-]+(/[\w.-]+)*", url):
        raise LegomemError(f"A bank is a local folder or s3://BUCKET/PATH, and {url} is neither.")
    folder = (home() / "remote").resolve() / digest(url) / f"s3-{url.rpartition('/')[2]}"
    if not (folder / POINTER).exists():
        Folder(folder).write(f"{POINTER}.{os.getpid()}", url.encode())
        (folder / f"{POINTER}.{os.getpid()}").replace(folder / POINTER)
    return folder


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
