"""Details that the name of their field gives away, in arguments and in JSON results."""

import re
from collections.abc import Iterator
from functools import lru_cache

from legomem_core.checks.privacy.detail import Detail, Kind
from legomem_core.extract.tool_purpose import tool_words
from legomem_core.text.names import GIVEN_NAMES

_FIELDS: dict[Kind, str] = {
    "NAME": r"(?:first|last|middle|given|family|full|sur|customer|passenger|patient|contact"
    r"|employee|guest|holder|recipient|sender) ?name",
    "USER_ID": r"(?:user|customer|member|client) ?(?:id|name)|login",
    "PHONE": r"(?:tele)?phone(?: number)?|mobile|tel|fax",
    "ADDRESS": r"(?<!mail )(?<!ip )(?<!mac )(?<!cell )address(?: ?(?:line ?)?\d)?|street"
    r"|zip(?: ?code)?|post(?:al)? ?code",
    "BIRTH_DATE": r"dob|date of birth|birth ?(?:date|day)",
    "CARD": r"card (?:number|no)|last (?:four|4)|last4|iban|account number",
    "ID": r"ssn|social security(?: number)?|passport(?: number| no)?|national id|tax id",
    "SECRET": r"pass(?:word|wd|phrase|code)|pwd|secret|(?:api|access|secret|private) ?key|cvv|cvc"
    r"|pin|authorization|(?:access|auth|api|refresh|bearer|session) ?token|^token",
}
_FIELD_NAMES = {kind: re.compile(rf"\b(?:{names})$") for kind, names in _FIELDS.items()}
_PAIR = re.compile(
    r"""["']([\w -]{2,32})\\?["']: ?(?:\\?"((?:[^"\\\n]|\\u){1,200})|'([^'\n]{1,200})|(\d{3,}))"""
)
_WORD = re.compile(r"[^\s,]+")
_NAME_IN_ID = re.compile(r"[^\W\d_]{2,}[_. -][^\W\d_]{2,}")
_CUT = re.compile(r" ?\[?….*")


def fields_in(text: str) -> Iterator[Detail]:
    for pair in _PAIR.finditer(text):
        if _kind_of(pair[1]) or pair[1] == "name":
            group = pair.lastindex or 0
            yield from in_field(pair[1], _CUT.sub("", pair[group]), pair.start(group))


def in_field(field: str, value: str, start: int = 0) -> Iterator[Detail]:
    kind = _kind_of(field)
    if field == "name" and " " in value and value.split(" ")[0] in GIVEN_NAMES:
        kind = "NAME"
    if kind == "NAME":
        words = _WORD.finditer(value)
        yield from (Detail(start + w.start(), start + w.end(), kind) for w in words if w[0][1:])
    elif kind and _is_one(kind, value):
        yield Detail(start, start + len(value), kind)


def _is_one(kind: Kind, value: str) -> bool:
    if kind == "USER_ID":
        return bool(_NAME_IN_ID.match(value)) and "@" not in value
    if kind == "SECRET":
        return len(value) > 2 and value.strip("*x").lower() not in ("", "none", "null", "false")
    return len(value) > 3 and "@" not in value and any(map(str.isdigit, value))


@lru_cache(maxsize=4096)
def _kind_of(field: str) -> Kind | None:
    spaced = " ".join(tool_words(field))
    return next((kind for kind, names in _FIELD_NAMES.items() if names.search(spaced)), None)
