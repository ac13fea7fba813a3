"""Keys that nothing gives away but that they look random.

Not detect-secrets, which misses a key without quotes, and takes the id of a call for one.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from legomem_core.checks.privacy.detail import Detail

_TOKEN = re.compile(r"(?a)(?<![\w+-])[\w+-]{30,200}(?![\w+-])={0,2}")
_NAMES_A_THING = re.compile(
    r"(?:(?<!session)(?<!session.)ids?|hash|sha\d*|etag|cursor|(?:page|next|sync).?token|integrity"
    r"|/d|/folders)\W{1,6}$|base64,[\w+/]*$",
    re.IGNORECASE,
)
_ID_PREFIXES = ("call_", "toolu_", "msg_", "chatcmpl-", "sha256-", "sha512-")
_MOST_IN_A_ROW = 200
"""A longer stretch without a break is encoded data."""


def keys_in(text: str) -> Iterator[Detail]:
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if token[0].startswith(_ID_PREFIXES) or not _looks_random(token[0]):
            continue
        around = text[max(0, start - _MOST_IN_A_ROW) : end + _MOST_IN_A_ROW]
        encoded = any(len(run) > _MOST_IN_A_ROW for run in re.findall(r"[\w+/]+", around))
        if not encoded and not _NAMES_A_THING.search(text[max(0, start - 24) : start]):
            yield Detail(start, end, "SECRET")


def _looks_random(token: str) -> bool:
    """Capitals, small letters and digits take turns far more often than in a name in code."""
    classes = [(c.isupper(), c.isdigit()) for c in token if c.isalnum()]
    turns = sum(a != b for a, b in pairwise(classes))
    return len(set(classes)) == 3 and turns > 0.38 * len(classes) and len(classes) >= 28
