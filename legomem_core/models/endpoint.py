"""A model on an OpenAI-compatible server, and the key that may be sent there."""

import os
import re
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import storable

OPENAI_URL = "https://api.openai.com/v1"
_LONGEST_URL = 2000
_SHORTEST_SECRET = 12
"""A shorter key is a placeholder such as `ollama`, which a reply may well hold as a word."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def label(self) -> str:
        return f"The model server at {self.host}"

    @property
    def key_to_send(self) -> str:
        """`OPENAI_API_KEY` stands in for a missing key at OpenAI, and nowhere else."""
        ambient = os.environ.get("OPENAI_API_KEY", "") if self.url == OPENAI_URL else ""
        return checked_key(self.key or ambient)

    def without_key(self, text: str) -> str:
        """What the server said, fit to be kept."""
        key = self.key_to_send
        return storable(_hidden(key, text) if len(key) >= _SHORTEST_SECRET else text)

    def quoted(self, text: str) -> str:
        """The same for an error's message, where hiding too much does no harm."""
        return storable(re.sub(r"\bsk-[\w*-]{6,}", "[key]", _hidden(self.key_to_send, text)))


def checked_url(text: str) -> str:
    """A server's base URL in one spelling, so that a saved key can be matched to it."""
    advice = f"Write the server's URL like {OPENAI_URL} or http://localhost:11434/v1."
    try:
        parts = urlsplit(text.strip())
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        raise LegomemError(f"The URL's host or port cannot be read. {advice}") from None
    if parts.scheme not in ("http", "https") or not has_address or len(text.split()) > 1:
        raise LegomemError(f"That is not an http or https URL. {advice}")
    if not text.strip().isprintable() or len(text) > _LONGEST_URL:
        raise LegomemError(f"The URL is too long, or holds an invisible character. {advice}")
    if parts.username is not None or parts.query or parts.fragment:
        raise LegomemError(f"The URL may hold no password and no query. {advice}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def _valid_url(text: str) -> str:
    try:
        checked_url(text)
    except LegomemError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    return text


Url = Annotated[str, AfterValidator(_valid_url)]
"""For a field of a file. It is left as it was written."""


def checked_key(text: str) -> str:
    """An HTTP library quotes a header that it refuses, so a bad key never gets that far."""
    key = text.strip()
    if not (key.isascii() and key.isprintable()):
        raise LegomemError("The API key holds a line break or a character outside ASCII.")
    return key


def _hidden(key: str, text: str) -> str:
    """Also where JSON or a URL has escaped the key's punctuation."""
    spellings = (
        sign if sign.isalnum() else rf"(?:\\{{0,2}}{re.escape(sign)}|(?:%|\\u00){ord(sign):x})"
        for sign in key
    )
    return re.sub("".join(spellings), "[key]", text, flags=re.IGNORECASE) if key else text
