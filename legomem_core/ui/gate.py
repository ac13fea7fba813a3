"""The sign-in. It stands before the whole server: pages, their socket, uploads and downloads."""

import hashlib
import hmac
import html
import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import parse_qs, quote, unquote

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import one_line

COOKIE = "legomem"
_HEALTH = "/_stcore/health"
_LARGEST_FORM = 4096
_FORM = """<!doctype html><html lang="en"><meta charset="utf-8"><title>LEGOMem Studio</title>
<meta name="viewport" content="width=device-width"><style>
:root {{ color-scheme: light dark; font: 16px system-ui }}
form {{ display: grid; gap: 1rem; max-width: 22rem; margin: 15vh auto }}
label {{ display: grid; gap: .3rem }} input, button {{ font: inherit; padding: .5rem }}
</style><form method="post"><h1>LEGOMem Studio</h1><p role="alert">{said}</p>
<label>Your name, for the history<input name="name" required maxlength="60" value="{name}"></label>
<label>Token<input name="token" type="password" required></label>
<button>Sign in</button></form></html>"""


def signed_in_as(cookies: Mapping[str, str]) -> str:
    """The name in a cookie that we signed, or nothing. A new token ends every sign-in."""
    name = unquote(cookies.get(COOKIE, "").partition(":")[0])
    genuine = _token() and _same(cookies.get(COOKIE, ""), _cookie(name))
    return name if genuine else ""


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp
        if scope["type"] == "lifespan" or _admitted(HTTPConnection(scope)):
            answer = self._app
        elif scope["type"] == "websocket":
            answer = WebSocketClose(1008)
        elif not _token():
            said = "Beyond this machine the app needs a sign-in. Start it with LEGOMEM_TOKEN set."
            answer = PlainTextResponse(said, 403)
        else:
            answer = await _sign_in(Request(scope, receive))
        await answer(scope, receive, send)


def _admitted(connection: HTTPConnection) -> bool:
    if connection.scope["path"] == _HEALTH:
        return True
    if _token():
        return bool(signed_in_as(connection.cookies))
    address, port = connection.scope.get("server") or ("", None)
    return is_read_only() or port is None or ipaddress.ip_address(address).is_loopback


async def _sign_in(request: Request) -> Response:
    """The form posts to the address that was asked for, so a deep link leads on afterwards."""
    said, name, body = "Whoever started the app has its token.", "", b""
    if request.method == "POST":
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_FORM:
                return PlainTextResponse("Sign in first.", 401)
        form = {key: values[0] for key, values in parse_qs(body.decode(errors="replace")).items()}
        name, said = one_line(form.get("name", ""), 60), "That is not the token."
        if name and _same(form.get("token", "").strip(), _token()):
            onward = "/" + quote(request.scope["path"].lstrip("/"))
            response = RedirectResponse(f"{onward}?{request.url.query}".rstrip("?"), 303)
            secure = request.url.scheme == "https"
            response.set_cookie(COOKIE, _cookie(name), httponly=True, secure=secure)
            return response
    return HTMLResponse(_FORM.format(said=said, name=html.escape(name)), 401)


def _token() -> str:
    return os.environ.get("LEGOMEM_TOKEN", "").strip()


def _cookie(name: str) -> str:
    signature = hmac.new(_token().encode(), name.encode(), hashlib.sha256).hexdigest()
    return f"{quote(name, safe='')}:{signature}"


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())
