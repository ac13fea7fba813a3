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
    folder = user_path(place)
    if place.startswith("~") and folder == Path(place) and not os.path.lexists(folder):
        raise LegomemError(
            f"{place} begins with the home of a user whom this machine does not have. "
            f"For a folder of that name, write ./{place}"
        )
    return Path(os.path.realpath(folder))  # Path.resolve raises on a loop of links


def user_path(given: str | os.PathLike[str]) -> Path:
    """As a shell reads it: a `~` that names no user is part of the name."""
    if "\0" in (text := os.fspath(given)):
        raise LegomemError("A path cannot hold a NUL character.")
    return Path(os.path.expanduser(text))  # noqa: PTH111  Path.expanduser raises on such a `~`


def require_bank(folder: Path) -> None:
    """Refuse a folder that is no bank and cannot become one. Reads none of its tables."""
    Store(folder)


def is_bank(folder: Path) -> bool:
    """The demo is made when it is first opened, so it is always there."""
    return folder == named_bank(DEMO_NAME) or Store.exists(folder)


def address_of(folder: Path) -> str:
    """As its user would name the bank."""
    pointer = Folder(folder).read(POINTER)
    return str(folder) if pointer is None else pointer.decode().strip()


def require_existing(folder: Path) -> None:
    if not is_bank(folder):
        raise LegomemError(f"There is no bank in {address_of(folder)}, and none was made.")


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
