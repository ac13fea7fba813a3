"""A bank on S3-compatible storage. The server and the keys come from the AWS_ variables."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from legomem_core.records.base import new_id
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.store.lock import WAIT_SECONDS, BankBusyError, WriteLock
from legomem_core.store.place import Listing, Lock
from legomem_core.text.shell_commands import install_command

try:
    from obstore import exceptions
    from obstore.store import S3Store
except ImportError:
    raise LegomemError(f"A bank on S3 needs an extra. Run: {install_command('s3')}") from None

_LEASE = "write.lock"
_NO_BUCKET = "NoSuchBucket"
_TAKEN = (exceptions.AlreadyExistsError, exceptions.PreconditionError)


class Bucket:
    mirror_folder: Path | None = None
    """A copy on this machine would outlast a purge from another."""

    def __init__(self, address: str, folder: Path) -> None:
        self.address = address
        plain = os.environ.get("AWS_ALLOW_HTTP", "").lower()  # as Lance reads it
        with _reaching(address):
            self._objects = S3Store.from_url(
                address,
                client_options={"allow_http": plain in ("true", "1", "yes", "y", "on")},
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)},
            )
        self.lock: Lock = Lease(self._objects, address, folder)

    def read(self, path: str) -> bytes | None:
        with _reaching(self.address):
            try:
                return bytes(self._objects.get(path).bytes())
            except FileNotFoundError as error:
                if _NO_BUCKET in str(error):
                    raise
                return None

    def write(self, path: str, content: bytes) -> None:
        with _reaching(self.address):
            self._objects.put(path, content)

    def listing(self, folder: str) -> Listing:
        with _reaching(self.address):
            found = self._objects.list(folder).collect()
        return {each["path"].rpartition("/")[2]: partial(str, each["e_tag"]) for each in found}

    def remove(self, folder: str) -> None:
        with _reaching(self.address):
            for found in self._objects.list(folder):
                self._objects.delete([each["path"] for each in found])


class Lease:
    """The writers' lock across machines: an object that its holder keeps rewriting.

    One that has not changed for `lapse` seconds is taken over, so no two clocks need agree.
    """

    def __init__(self, objects: S3Store, address: str, folder: Path, lapse: float = 30) -> None:
        self._objects, self._address, self._lapse = objects, address, lapse
        self._on_this_machine = WriteLock(folder)
        self._held = False
        self._tag: str | None = None

    @contextmanager
    def __call__(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        with self._on_this_machine(wait):
            if self._held:  # by this very thread, since it has the other lock
                if self._tag is None:
                    raise BankBusyError("This writer was silent so long that another took over.")
                yield
                return
            with _reaching(self._address):
                self._take(wait)
            done = threading.Event()
            keeper = threading.Thread(target=self._keep, args=(done,), daemon=True)
            keeper.start()
            self._held = True
            try:
                yield
            finally:
                self._held = False
                done.set()
                keeper.join()
                with suppress(OSError, exceptions.BaseError):  # it lapses by itself
                    if self._tag == self._objects.head(_LEASE)["e_tag"]:
                        self._objects.delete(_LEASE)

    def _take(self, wait: float) -> None:
        began = since = time.monotonic()
        seen = None
        while not self._sign(seen if time.monotonic() - since > self._lapse else None):
            with suppress(FileNotFoundError):
                if (tag := self._objects.head(_LEASE)["e_tag"]) != seen:
                    seen, since = tag, time.monotonic()
            if time.monotonic() - began >= wait:
                raise BankBusyError("Another machine is writing to this bank. Nothing was changed.")
            time.sleep(0.05)

    def _keep(self, done: threading.Event) -> None:
        while self._tag and not done.wait(self._lapse / 6):
            with suppress(exceptions.BaseError):
                self._sign(self._tag)

    def _sign(self, over: str | None) -> bool:
        """Write the object if it is absent, or if it still has the tag `over`."""
        try:
            content = new_id("lease").encode()
            put = self._objects.put(_LEASE, content, mode={"e_tag": over} if over else "create")
        except (*_TAKEN, FileNotFoundError) as error:
            self._tag = None
            if isinstance(error, FileNotFoundError) and not over:  # then the bucket is missing
                raise
            return False
        self._tag = put["e_tag"]
        return True


@contextmanager
def _reaching(address: str) -> Iterator[None]:
    try:
        yield
    except (exceptions.BaseError, FileNotFoundError) as error:
        raise LegomemError(
            f"The bank at {address} cannot be reached. {_cause_of(error)} "
            "Check the bucket's name and the AWS_ variables."
        ) from None


def _cause_of(error: Exception) -> str:
    """The server's own code and message, which stand at the end of a long text."""
    said = str(error)
    if isinstance(error, FileNotFoundError) or _NO_BUCKET in said:
        return "No such bucket."
    if "BadScheme" in said:
        return "A server without TLS needs AWS_ALLOW_HTTP=true."
    told = (re.search(f"<{tag}>([^<]+)</{tag}>", said) for tag in ("Code", "Message"))
    cause = ": ".join(found[1] for found in told if found) or said.partition("\n\n")[0]
    return f"{one_line(cause, 300).rstrip('.')}."
