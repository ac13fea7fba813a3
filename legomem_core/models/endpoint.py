"""A model on an OpenAI-compatible server, and the key that may be sent there."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from legomem_core.records.errors import LegomemError

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def key_to_send(self) -> str:
        """`OPENAI_API_KEY` stands in for a missing key at OpenAI, and nowhere else."""
        ambient = os.environ.get("OPENAI_API_KEY", "") if self.url == OPENAI_URL else ""
        return checked_key(self.key or ambient)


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
    if parts.username is not None or parts.query or parts.fragment:
        raise LegomemError(f"The URL may hold no password and no query. {advice}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def checked_key(text: str) -> str:
    """An HTTP library quotes a header that it refuses, so a bad key never gets that far."""
    key = text.strip()
    if not (key.isascii() and key.isprintable()):
        raise LegomemError("The API key holds a line break or a character outside ASCII.")
    return key
