"""From a file's bytes to its text."""

import codecs
import gzip
import io
import json
import unicodedata
import zlib

from legomem_core.records.errors import LegomemError
from legomem_core.records.text import storable

MAX_BYTES = 512 * 2**20
MAX_EXPANSION = 500
"""Logs that repeat a long system prompt shrink about a hundredfold; a bomb, a thousandfold."""
ANY_EXPANSION_BYTES = 32 * 2**20
TOO_LARGE = f"It holds more than {MAX_BYTES // 2**20} MB, the limit for one log. Split it."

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
    """Text in one of JSON's encodings (UTF-8, 16 or 32), which may be gzipped."""
    if len(data) > MAX_BYTES:
        raise LegomemError(TOO_LARGE)
    if data.startswith(b"\x1f\x8b"):
        data = _expand(data)
    if data.startswith(b"PK\x03\x04"):
        raise LegomemError("It is a zip archive. Unpack it and import the folder.")
    return data.decode(json.detect_encoding(data), "legomem.mark")


def clean(text: str) -> str:
    """Storable, and with accents composed, so that one name has one spelling."""
    return unicodedata.normalize("NFC", storable(text))


def _expand(data: bytes) -> bytes:
    limit = min(MAX_BYTES, max(ANY_EXPANSION_BYTES, len(data) * MAX_EXPANSION))
    try:
        expanded = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LegomemError(f"Its gzip data is damaged or cut off ({error}).") from error
    if len(expanded) > MAX_BYTES:
        raise LegomemError(TOO_LARGE)
    if len(expanded) > limit:
        raise LegomemError(
            f"It expands more than {MAX_EXPANSION} times, the limit for gzip. "
            "If it really is a log, unpack it first."
        )
    return expanded
