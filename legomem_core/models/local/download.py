"""A large file from the Hugging Face hub.

Not `hf_hub_download`, which deletes a stopped download and so starts again from nothing.
"""

import hashlib
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from legomem_core.models.hub_metadata import PAUSES, file_metadata, is_passing
from legomem_core.records.errors import ModelError
from legomem_core.records.strings import one_line

_CHUNK = 1 << 20
_TIMEOUT = 60


class HubTroubleError(ModelError):
    """The hub did not say whether it has the file."""


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    size: int
    etag: str
    """For a large file, its SHA-256."""

    def partial(self, folder: Path) -> Path:
        """Named by content, so that the rest of a newer file is never added to an older one."""
        return folder / f"{self.name}.{hashlib.sha256(self.etag.encode()).hexdigest()[:8]}.partial"

    def missing(self, folder: Path) -> int:
        """How many bytes are still to be fetched."""
        here = [file for file in (folder / self.name, self.partial(folder)) if file.is_file()]
        return max(0, self.size - here[0].stat().st_size) if here else self.size


def find(repository: str, name: str) -> Remote:
    from huggingface_hub import hf_hub_url

    try:
        found = file_metadata(repository, name, patient=True, token=False)
    except Exception as error:  # the client raises its transport's errors as they come
        problem = f"{repository} cannot be fetched ({_cause(error)})."
        if is_passing(error):
            raise HubTroubleError(f"{problem} Try again in a while.") from error
        raise ModelError(problem) from error
    url = hf_hub_url(repository, name, revision=found.commit_hash)
    return Remote(name, url, found.size or 0, found.etag or "")


def download(remote: Remote, folder: Path, report: Callable[[int], None]) -> Path:
    """Go on from what is there. `report` is told how many bytes are, and may raise to stop."""
    import httpx2

    whole, partial = folder / remote.name, remote.partial(folder)
    if whole.is_file():
        return whole
    partial.touch()
    failures, cause = 0, "the server sent too little"
    while (before := partial.stat().st_size) < remote.size:
        if failures > len(PAUSES):
            raise ModelError(
                f"The download of {remote.name} broke off ({cause}). Try again: it goes on there."
            )
        if failures:
            time.sleep(PAUSES[failures - 1])
        try:
            _append(remote, partial, report)
        except httpx2.HTTPError as error:
            cause = _cause(error)
        failures = 0 if partial.stat().st_size > before else failures + 1
    if not _intact(remote, partial):
        partial.unlink()
        raise ModelError(f"{remote.name} arrived damaged, and was discarded. Try again.")
    return partial.replace(whole)


def _append(remote: Remote, partial: Path, report: Callable[[int], None]) -> None:
    from huggingface_hub import get_session

    have = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with get_session().stream(
        "GET", remote.url, headers=headers, timeout=_TIMEOUT, follow_redirects=True
    ) as response:
        response.raise_for_status()
        with partial.open("r+b") as stream:
            stream.seek(have if response.status_code == 206 else 0)
            for chunk in response.iter_bytes(_CHUNK):
                stream.write(chunk)
                report(stream.tell())


def _intact(remote: Remote, file: Path) -> bool:
    if file.stat().st_size != remote.size:
        return False
    if not re.fullmatch(r"[0-9a-f]{64}", remote.etag):
        return True
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == remote.etag


def _cause(error: Exception) -> str:
    return one_line(str(error), 100) or type(error).__name__
