"""A personal detail or a secret, and the placeholder that stands for it."""

import re
from typing import Literal, NamedTuple

Kind = Literal["NAME", "USER_ID", "EMAIL", "PHONE", "ADDRESS", "BIRTH_DATE", "CARD", "ID", "SECRET"]

PLACEHOLDER = re.compile(
    r"\[(NAME|USER_ID|EMAIL|PHONE|ADDRESS|BIRTH_DATE|CARD|ID|SECRET)_(\d{1,6})\]"
)


class Detail(NamedTuple):
    """A span of a text."""

    start: int
    end: int
    kind: Kind
    identifies: bool = True
    """False for a given name alone, which is masked but is no reason for a flag."""
