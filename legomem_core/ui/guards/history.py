"""Puts `history.js` into Streamlit's HTML. A page's script would come after its first address."""

from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEAD = b'<meta charset="UTF-8" />'
_SCRIPT = b"<script>" + Path(__file__).with_suffix(".js").read_bytes() + b"</script>"
_WOULD_HIDE_THE_HTML = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")


class HistoryScript:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _asks_for_a_page(scope):
            await self._app(scope, receive, send)
            return
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        headers = [pair for pair in scope["headers"] if pair[0] not in _WOULD_HIDE_THE_HTML]
        await self._app({**scope, "headers": headers}, receive, keep)
        start, *parts = messages
        body = b"".join(part.get("body", b"") for part in parts).replace(_HEAD, _HEAD + _SCRIPT, 1)
        MutableHeaders(scope=start)["content-length"] = str(len(body))
        await send(start)
        await send({"type": "http.response.body", "body": body})


def _asks_for_a_page(scope: Scope) -> bool:
    """A download is asked for in the same way, but has a longer path or an extension."""
    if scope["type"] != "http" or scope["method"] != "GET":
        return False
    is_file = "." in scope["path"].rpartition("/")[2] or "/media/" in scope["path"]
    return not is_file and b"text/html" in dict(scope["headers"]).get(b"accept", b"")
