"""Stored results lapse when the code that made them changes."""

from functools import cache
from pathlib import Path

from legomem_core.records.strings import digest

_PACKAGE = Path(__file__).parents[1]


@cache
def code_digest(*patterns: str) -> str:
    """Of the files of this package that match."""
    files = sorted(file for pattern in patterns for file in _PACKAGE.glob(pattern))
    return digest("".join(file.read_text("utf-8") for file in files))
