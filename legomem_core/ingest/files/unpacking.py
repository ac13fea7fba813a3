"""The texts in a file, which may be packed or a zip archive, a piece at a time."""

import copy
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from legomem_core.ingest.files.decoding import (
    GZIP,
    UNDECODED,
    UNPACK_IT,
    ZIP,
    ZSTANDARD,
    allowed_size,
    decoder_for,
)
from legomem_core.ingest.files.sources import (
    NO_LOGS,
    Source,
    is_hidden,
    named_as_log,
    starts_as_log,
    unreadable,
)
from legomem_core.ingest.import_problem import Problem
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import storable

MAX_FILE_BYTES = 16 * 2**30
MAX_MEMBERS = 200_000

_CHUNK = 2**20
_CUT_CHARACTER = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{0,2}(?=[\r\n]|\Z)")
"""No whole line of JSON ends so. It says nothing of the encoding."""
_DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_TOO_LARGE = f"It holds more than {MAX_FILE_BYTES // 2**30} GB, the limit for one file. Split it."
_ZIP_ZSTANDARD = 93
_STREAMED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _ZIP_ZSTANDARD)
"""Python unpacks the other methods without a bound on what one read gives."""


@dataclass(frozen=True)
class Text:
    name: str
    head: str
    chunks: Iterator[str]
    """All of it, the head too. Raises `LegomemError` where the file is damaged."""
    path: Path | None = None
    """Of a file that is not in an archive."""


def texts_in(source: Source, told: Callable[[int], None]) -> Iterator[Text | Problem]:
    """Read each text before asking for the next. `told` learns how far the file is read."""
    if source.size > MAX_FILE_BYTES:
        yield Problem(source.name, "", _TOO_LARGE)
        return
    try:
        with source.open() as file:
            unpacker = _Unpacker(file, told)
            if file.peek(4).startswith(ZIP):
                yield from unpacker.members(source.name)
            else:
                path = source.content if isinstance(source.content, Path) else None
                yield unpacker.text(source.name, file, path)
    except OSError as error:
        yield unreadable(source.name, error)


class _Unpacker:
    def __init__(self, file: io.BufferedReader, told: Callable[[int], None]) -> None:
        self._file, self._told = file, told
        self._unpacked = 0
        self._beyond_limit = False

    def members(self, name: str) -> Iterator[Text | Problem]:
        try:
            archive = zipfile.ZipFile(self._file)
        except (*_DAMAGE, NotImplementedError) as error:
            yield Problem(name, "", f"It is a zip archive that is damaged or cut off ({error}).")
            return
        members = sorted(archive.infolist(), key=lambda member: member.header_offset)
        if len(members) > MAX_MEMBERS:
            yield Problem(name, "", f"It holds more than {MAX_MEMBERS:,} files. Split it.")
            return
        logs = 0
        for member in members:
            path = PurePosixPath(storable(member.filename).replace("\\", "/"))
            if _is_inspects_aside(archive, member):
                continue
            if member.is_dir() or any(map(is_hidden, path.parts[-1:])) or "__MACOSX" in path.parts:
                continue
            if found := self._member(archive, member, f"{name}/{path}", named_as_log(path)):
                logs += 1
                yield found
            if self._beyond_limit:
                return
        if not logs:
            yield Problem(name, "", f"This zip archive {NO_LOGS}")

    def _member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, expected: bool
    ) -> Text | Problem | None:
        if member.flag_bits & 1 or member.compress_type not in _STREAMED:
            cause = "It is encrypted, or packed by a rare method. Unpack it first."
            return Problem(name, "", cause) if expected else None
        try:
            stream: Any = archive.open(_as_stored(member))
            if not expected and not starts_as_log(stream.peek(256)):
                return None
            end = member.header_offset + member.compress_size
            if cause := self._excess(self._unpacked + member.file_size, end):
                return Problem(name, "", cause)
            return self.text(name, stream)
        except (*_DAMAGE, NotImplementedError) as error:
            return Problem(name, "", f"It is damaged or cut off ({error}).")

    def text(self, name: str, stream: Any, path: Path | None = None) -> Text | Problem:
        if stream.peek(2).startswith(GZIP):
            stream = gzip.GzipFile(fileobj=stream)
        elif stream.peek(4).startswith(ZSTANDARD):
            import pyarrow as pa

            stream = pa.CompressedInputStream(_Kept(stream), "zstd")
        try:
            start = self._read(stream, _CHUNK)
        except LegomemError as error:
            return Problem(name, "", str(error))
        if start.startswith((GZIP, *ZIP)) or start[257:262] == b"ustar":
            return Problem(name, "", "It is a tar file, or an archive in an archive. Unpack it.")
        decoder = decoder_for(_CUT_CHARACTER.sub(b"", start))
        head = decoder.decode(start)
        if head.count(UNDECODED) > len(head) / 5 and not starts_as_log(start):
            return Problem(name, "", "It is not a text file. Logs are JSON or JSON Lines.")

        def rest() -> Iterator[str]:
            while data := self._read(stream, _CHUNK):
                yield decoder.decode(data)
            yield decoder.decode(b"", final=True)

        return Text(name, head, chain([head], rest()), path)

    def _read(self, stream: Any, size: int) -> bytes:
        try:
            data: bytes = stream.read(size)
        except _DAMAGE as error:
            raise LegomemError(f"It is damaged or cut off ({error}).") from error
        self._unpacked += len(data)
        packed = self._file.tell() if self._file.seekable() else self._unpacked
        if cause := self._excess(self._unpacked, packed):
            raise LegomemError(cause)
        self._told(packed)
        return data

    def _excess(self, unpacked: int, packed: int) -> str:
        if unpacked <= min(allowed_size(packed), MAX_FILE_BYTES):
            return ""
        self._beyond_limit = True
        return _TOO_LARGE if unpacked > MAX_FILE_BYTES else UNPACK_IT


class _Kept(io.RawIOBase):
    """Arrow closes the stream that it reads, and ours is still asked for its position."""

    def __init__(self, stream: Any) -> None:
        self.read = stream.read  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


def _as_stored(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    """Inspect packs with Zstandard, which `zipfile` knows only from Python 3.14. Such a member is
    read as it is stored, and unpacked like a `.zst` file."""
    if member.compress_type == _ZIP_ZSTANDARD:
        member = copy.copy(member)
        member.compress_type, member.file_size = zipfile.ZIP_STORED, member.compress_size
        del member.CRC
    return member


def _is_inspects_aside(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Inspect keeps a journal in its archive, and appends a sample that it ran again."""
    name = member.filename
    replaced = name.startswith("samples/") and archive.getinfo(name) is not member
    return replaced or name.startswith("_journal/")
