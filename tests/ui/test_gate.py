"""In process: no socket is opened, whatever address the client names."""

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from legomem_core.ui.gate import COOKIE, Gate, signed_in_as

HERE, ELSEWHERE = "http://127.0.0.1:8501", "http://192.0.2.7:8501"
FORM = {"name": "Zoë; <b>", "token": "correct-horse"}


async def inside(scope, receive, send):
    if scope["type"] == "websocket":
        await WebSocket(scope, receive, send).accept()
    else:
        await PlainTextResponse("inside")(scope, receive, send)


def client(address):
    return TestClient(Gate(inside), base_url=address, follow_redirects=False)


def test_without_a_token_only_this_machine_or_a_read_only_app_is_open(monkeypatch):
    assert [client(address).get("/").status_code for address in (HERE, ELSEWHERE)] == [200, 403]
    monkeypatch.setenv("LEGOMEM_READ_ONLY", "1")
    assert client(ELSEWHERE).get("/").text == "inside"


@pytest.mark.parametrize("address", [HERE, ELSEWHERE])
def test_with_a_token_nothing_but_the_health_check_is_open(monkeypatch, address):
    monkeypatch.setenv("LEGOMEM_TOKEN", FORM["token"])
    visitor = client(address)
    for path in ("/", "/review?unit=u", "/media/export.jsonl", "/_stcore/upload_file/a/b"):
        assert {visitor.request(how, path).status_code for how in ("GET", "PUT", "POST")} == {401}
    with pytest.raises(WebSocketDisconnect), visitor.websocket_connect("/_stcore/stream"):
        pass
    refused = visitor.post("/", data=FORM | {"token": "wröng"})
    assert (refused.status_code, "<b>" in refused.text) == (401, False)
    assert visitor.get("/_stcore/health").text == "inside"


def test_signing_in_leads_on_and_names_the_curator_until_the_token_changes(monkeypatch):
    monkeypatch.setenv("LEGOMEM_TOKEN", FORM["token"])
    visitor = client(ELSEWHERE)
    assert visitor.post("/review?unit=u", data=FORM).headers["location"] == "/review?unit=u"
    assert visitor.get("/").text == "inside"
    cookie = visitor.cookies[COOKIE]
    assert signed_in_as({COOKIE: cookie}) == FORM["name"]
    assert signed_in_as({COOKIE: f"Ana:{cookie.partition(':')[2]}"}) == ""
    monkeypatch.setenv("LEGOMEM_TOKEN", "another")
    assert visitor.get("/").status_code == 401
