"""From a file's bytes to its text."""

import codecs
import gzip
import io
import json
import math
import unicodedata
import zlib

import charset_normalizer

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import storable

MAX_BYTES = 512 * 2**20
"""Of what has to be in memory at once: one JSON value, or a file that is no log."""
MAX_EXPANSION = 500
"""Logs that repeat a long system prompt shrink about a hundredfold; a bomb, a thousandfold."""
ANY_EXPANSION_BYTES = 32 * 2**20
TOO_LARGE = f"It holds more than {MAX_BYTES // 2**20} MB, which is the limit. Split it."
GZIP, ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
ZSTANDARD = b"\x28\xb5\x2f\xfd"
EXPANDS_TOO_MUCH = f"It expands more than {MAX_EXPANSION} times, the limit for gzip and zip."
UNPACK_IT = f"{EXPANDS_TOO_MUCH} If you trust it, unpack it first."
"""For a reader that takes the file unpacked as well."""

UNDECODED = "\uffff"
"""Stands for bytes that are no text, so that only the run that holds them is refused."""


def _mark(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeDecodeError)
    try:
        return codecs.lookup_error("surrogatepass")(error)
    except UnicodeError:
        return UNDECODED, error.end


codecs.register_error("legomem.mark", _mark)


def decode(data: bytes) -> str:
    """A whole file, which may be gzipped, without the marks that Windows and joining leave."""
    if len(data) > MAX_BYTES:
        raise LegomemError(TOO_LARGE)
    if data.startswith(GZIP):
        data = expand(data, MAX_BYTES, UNPACK_IT)
    if data.startswith(ZIP):
        raise LegomemError("It is a workbook or a zip archive. Save it as CSV or JSON.")
    return decoder_for(data).decode(data, final=True).replace("\ufeff", "").rstrip("\x1a\x00")


def encoding_of(sample: bytes) -> str:
    """UTF-8, 16 or 32, or Windows-1252.

    charset-normalizer knows no damaged text: for one byte that is cut off it reads all of a UTF-8
    log as Windows-1252. So that is on offer only where no character beyond ASCII is whole.
    """
    utf: str = json.detect_encoding(sample)
    if utf == "utf-8" and (sample.isascii() or not sample.decode(utf, "ignore").isascii()):
        return utf
    offered = [utf, "cp1252"] if utf == "utf-8" else [utf]
    found = charset_normalizer.from_bytes(sample, cp_isolation=offered, preemptive_behaviour=False)
    return found[0].encoding if found else utf


def decoder_for(sample: bytes) -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder(encoding_of(sample))("legomem.mark")


def clean(text: str) -> str:
    """Storable, and with accents composed, so that one name has one spelling."""
    if "\x00" not in text:
        if text.isascii():
            return text
        try:
            text.encode()  # far quicker than a search for lone surrogates
            return unicodedata.normalize("NFC", text)
        except UnicodeEncodeError:
            pass
    return unicodedata.normalize("NFC", storable(text))


def allowed_size(packed: int) -> int:
    return max(ANY_EXPANSION_BYTES, packed * MAX_EXPANSION)


def expand(data: bytes, most: float = math.inf, refusal: str = EXPANDS_TOO_MUCH) -> bytes:
    """Unpacks gzip, and refuses it as soon as it passes `most` bytes or the limit on expansion."""
    packed, expanded = io.BytesIO(data), io.BytesIO()
    stream = gzip.GzipFile(fileobj=packed)
    try:
        while expanded.write(stream.read(2**20)):
            if (size := expanded.tell()) > min(most, allowed_size(packed.tell())):
                raise LegomemError(TOO_LARGE if size > most else refusal)
    except (OSError, EOFError, zlib.error) as error:
        raise LegomemError(f"Its gzip data is damaged or cut off ({error}).") from error
    return expanded.getvalue()
