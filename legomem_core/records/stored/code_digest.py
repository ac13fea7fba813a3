"""Stored results lapse when the code that made them changes."""

from functools import cache
from pathlib import Path

from legomem_core.records.strings import digest

_PACKAGE = Path(__file__).parents[2]


@cache
def code_digest(*patterns: str) -> str:
    """Of the files of this package that match."""
    matches = [list(_PACKAGE.glob(pattern)) for pattern in patterns]
    if not all(matches):  # after a move of the code, nothing would ever lapse
        raise FileNotFoundError(f"One of {patterns} matches no file in {_PACKAGE}.")
    files = sorted(file for own in matches for file in own)
    return digest("".join(file.read_text("utf-8") for file in files))
