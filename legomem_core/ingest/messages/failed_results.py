"""Whether a tool's result says that the call failed, in a log that does not mark it.

It does if it starts like an error (`KeyError:`, `Traceback`, `404 Not Found`), or is one short line
such as `Order 7 not found`. So does a JSON object with an `error`, with `success` or `ok` false,
with an exit code other than 0, or with nothing but a failing status or message.
"""

import json
import re
from typing import Any

_FAILURE = re.compile(
    r"\s*(?:error\b(?! (?:rate|log|count|budget|report)s?\b)|(?:\w+\.)*\w*(?:Error|Exception):"
    r"|Traceback \(most recent|failed(?::| to )|<tool_use_error>|fatal:|\[error\]|an error occurred"
    r"|[45]\d\d (?:client|server) error|\d+ validation errors? for|\w+ (?:error -?\d+:|err!)"
    r"|<returncode>-?[1-9]|<exception>|your proposed edit has introduced|exitcode: [1-9]"
    r"|exit (?:code|status):? [1-9]|you (?:do not|don't) have (?:permission|access)"
    r"|(?:permission|access) denied|(?:\w+ ){0,2}(?:call|request|execution) (?:failed|timed out)\b"
    r"|(?:http )?[45]\d\d:? (?:bad|unauthorized|forbidden|not found|too many|internal|service)\b)",
    re.IGNORECASE,
)
_BRIEF_FAILURE = re.compile(
    r"(?:invalid|could not|couldn't|unable to|cannot|can't|no such|missing required|timed out"
    r"|unauthori[sz]ed)\b.{0,160}|(?:\S+ ){0,4}(?:not found|does not exist)(?:[.!]|: .{0,120})?",
    re.IGNORECASE,
)
"""A whole result. A document that merely starts with these words is no failure."""
_VERDICT = re.compile(
    r"(?:\S+ ){0,6}(?<!\d )(?<!no )(?<!not )(?<!none )(?:failed|went wrong|timed out"
    r"|(?:connection|access|permission|request)(?: was)? (?:refused|denied|reset|rejected)"
    r"|(?:limit|quota|deadline) (?:exceeded|reached)|not authenticated|not authori[sz]ed"
    r"|not permitted|command not found|no such file|exit(?:ed with)? (?:code|status):? [1-9]\d*"
    r"|insufficient|not enough|no \w+ was performed"
    r"|could not be|cannot be|(?:temporarily|service) unavailable)\b.{0,160}",
    re.IGNORECASE,
)
"""A whole result of one line, whose first words hold the bad news."""
_ENVELOPE = {"status", "status_code", "statusCode", "code", "message", "reason", "detail", "data"}
_LONGEST_JSON = 20_000


def reads_as_failure(text: str) -> bool:
    if not text.startswith("{"):
        return _says_so(text)
    if len(text) > _LONGEST_JSON or not _may_refuse(text):
        return False
    try:
        return _is_refusal(json.loads(text))
    except (ValueError, RecursionError):
        return False


def _may_refuse(text: str) -> bool:
    """Spares most results being parsed."""
    if "rror" in text or '"success"' in text or '"ok"' in text or 'code"' in text:
        return True
    return text[:80].partition('"')[2].partition('"')[0] in _ENVELOPE


def _says_so(text: str) -> bool:
    brief = text[:300].strip()
    return bool(
        _FAILURE.match(text[:200]) or _BRIEF_FAILURE.fullmatch(brief) or _VERDICT.fullmatch(brief)
    )


def _is_refusal(data: dict[str, Any]) -> bool:
    refused = data.get("success") is False or data.get("ok") is False
    marked = data.get("isError") is True or data.get("is_error") is True
    ended = (
        data["metadata"] if "output" in data and isinstance(data.get("metadata"), dict) else data
    )
    exited = any(ended.get(name) not in (None, 0, "0") for name in ("exit_code", "returncode"))
    if refused or marked or exited or data.get("error"):
        return True
    # A record that was fetched may itself have the status "failed", and then has an id.
    if not data.keys() <= {*_ENVELOPE, "errors"}:
        return data.get("status") == "error"
    codes = (str(data.get(name)) for name in ("status", "status_code", "statusCode", "code"))
    told = (str(data.get(name, "")) for name in ("message", "detail"))
    return (
        bool(data.get("errors") and not data.get("data"))
        or any(re.fullmatch(r"[45]\d\d|error|fail(?:ed|ure)?", code, re.I) for code in codes)
        or any(map(_says_so, told))
    )
