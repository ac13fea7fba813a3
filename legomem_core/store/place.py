"""Where a bank's files are: in its folder, or on S3-compatible storage that the folder names."""

import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Protocol

from legomem_core.store.lock import WAIT_SECONDS, WriteLock

POINTER = "remote.txt"
MIRROR = "mirror"

Listing = dict[str, Callable[[], str]]
"""By a file's name, what gives its mark. Another file that takes the name has another mark."""


class Lock(Protocol):
    def __call__(self, wait: float = WAIT_SECONDS) -> AbstractContextManager[None]: ...


class Place(Protocol):
    """Paths are relative to the bank, with slashes."""

    address: str
    lock: Lock
    mirror_folder: Path | None

    def read(self, path: str) -> bytes | None: ...

    def write(self, path: str, content: bytes) -> None:
        """Whole or not at all. Call it with the lock held."""

    def listing(self, folder: str) -> Listing: ...

    def remove(self, folder: str) -> None:
        """With all that is in it, if it is there. Call it with the lock held."""


class Folder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.address = str(folder)
        self.lock: Lock = WriteLock(folder)
        self.mirror_folder: Path | None = folder / MIRROR

    def read(self, path: str) -> bytes | None:
        try:
            return (self._folder / path).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, path: str, content: bytes) -> None:
        draft = self._folder / f"{path}.new"
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._folder / path)

    def listing(self, folder: str) -> Listing:
        try:
            return {e.name: partial(_mark, e) for e in os.scandir(f"{self.address}/{folder}")}
        except FileNotFoundError:
            return {}

    def remove(self, folder: str) -> None:
        if (self._folder / folder).exists():
            shutil.rmtree(self._folder / folder)


def _mark(file: os.DirEntry[str]) -> str:
    try:
        return f"{file.stat().st_mtime_ns}-{file.stat().st_size}"
    except FileNotFoundError:
        return ""
