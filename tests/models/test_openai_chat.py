import traceback

import pytest
from pydantic import BaseModel, Field

from legomem_core.models.endpoint import OPENAI_URL, Endpoint
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.models.probe import seconds_to_answer
from legomem_core.models.schemas import response_format
from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message, Reply
from tests.chat_server import SILENCE, ChatServer, Failure, Raw, completion

HELLO = [Message(role="user", content="hello")]
KEY = "a-key-that-is-secret"


class Call(BaseModel):
    tool: str = Field(pattern="^a", default="a")
    times: int = Field(ge=1)


class Calls(BaseModel):
    calls: list[Call] = Field(max_length=3)


def model_on(server, key="", **how):
    return OpenAIChat(Endpoint(server.url, "small", key), **how)


def test_a_reply_carries_its_tokens():
    answer = completion("hi\ud800", prompt_tokens=7, completion_tokens=2)
    with ChatServer([answer]) as server:
        reply = model_on(server, KEY).complete(HELLO, max_tokens=9, seed=4)
    assert reply == Reply(text="hi\ufffd", prompt_tokens=7, completion_tokens=2)
    [request] = server.requests
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body["messages"] == [{"role": "user", "content": "hello"}]
    assert (request.body["max_tokens"], request.body["seed"]) == (9, 4)


def test_passing_trouble_is_retried():
    with ChatServer([Failure(429), Failure(500), "hi"]) as server:
        assert model_on(server).complete(HELLO).text == "hi"


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (Failure(429), "429", 3),
        (Failure(500), "500", 3),
        (Failure(401), "Check the API key", 1),
        (Failure(404), "model's name", 1),
        (Failure(400, "max_tokens is too large for this context"), "too large", 1),
        (Raw("<html>Welcome</html>"), "no chat reply", 1),
        (Raw({"choices": []}), "no chat reply", 1),
        (Raw({"choices": [{"message": {"content": 5}}]}), "no chat reply", 1),
    ],
)
def test_lasting_trouble_is_an_error_after_bounded_retries(reply, cause, requests):
    with ChatServer(lambda _: reply) as server, pytest.raises(ModelError, match=cause):
        model_on(server).complete(HELLO)
    assert len(server.requests) == requests


def test_silence_is_an_error():
    with ChatServer(lambda _: SILENCE) as server, pytest.raises(ModelError, match="no answer"):
        model_on(server, timeout=0.3, retries=1).complete(HELLO)


def test_a_server_that_is_gone_is_an_error():
    with ChatServer([]) as server:
        model = model_on(server, retries=0)
    with pytest.raises(ModelError, match="cannot be reached"):
        model.complete(HELLO)


def test_prose_for_json_fails_the_connection_test():
    with ChatServer(lambda _: "Sure!") as server, pytest.raises(ModelError, match="no JSON"):
        seconds_to_answer(model_on(server))


@pytest.mark.parametrize("reply", [Failure(401, f"Bad key {KEY}"), Raw(f"You sent {KEY}")])
def test_no_error_holds_the_key(reply):
    with ChatServer([reply]) as server, pytest.raises(ModelError) as caught:
        model_on(server, KEY).complete(HELLO)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_what_the_environment_holds_for_openai_goes_nowhere_else(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Team: {KEY}\nauthorization: Bearer {KEY}")
    with ChatServer(["hi"]) as server:
        model_on(server).complete(HELLO)
    assert KEY not in str(server.requests[0].headers)
    assert Endpoint(OPENAI_URL, "m").key_to_send == KEY
    assert Endpoint("http://api.openai.com/v1", "m").key_to_send == ""


def test_a_reasoning_model_is_asked_in_its_own_way_from_then_on():
    def reasoning(body):
        if "max_tokens" in body:
            return Failure(400, "Unsupported parameter: 'max_tokens'.")
        return Failure(400, "'temperature' cannot be 0.") if "temperature" in body else "hi"

    with ChatServer(reasoning) as server:
        model = model_on(server)
        assert [model.complete(HELLO, max_tokens=10).text for _ in range(2)] == ["hi", "hi"]
    assert len(server.requests) == 4
    assert server.requests[-1].body["max_completion_tokens"] > 1000


def test_a_model_that_thought_until_its_limit_gets_more_room_once():
    with ChatServer(lambda _: completion(None, finish_reason="length")) as server:
        assert model_on(server).complete(HELLO, max_tokens=10).cut_off
    assert [request.body["max_tokens"] for request in server.requests] == [10, 8202]


def test_a_server_without_schemas_is_asked_for_less():
    def plain(body):
        return Failure(400, "response_format is unknown") if "response_format" in body else "{}"

    with ChatServer(plain) as server:
        assert model_on(server).complete(HELLO, schema=Calls.model_json_schema()).text == "{}"
    asked = [request.body.get("response_format", {}).get("type") for request in server.requests]
    assert asked == ["json_schema", "json_object", None]


@pytest.mark.parametrize(("words", "read"), [(5000, 3000), (1900, 2048)])
def test_a_prompt_that_the_server_cut_in_silence_is_an_error(words, read):
    long = [Message(role="user", content="booking " * words)]
    answers = [completion("hi", prompt_tokens=n) for n in (words + 9, read)]
    with ChatServer(answers) as server:
        assert model_on(server).complete(long).text == "hi"
        with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
            model_on(server).complete(long)


def test_a_strict_schema_requires_every_field_and_has_no_limits():
    sent = response_format(Calls.model_json_schema())["json_schema"]
    assert sent["strict"]
    assert sent["schema"]["properties"] == {
        "calls": {"type": "array", "items": {"$ref": "#/$defs/Call"}}
    }
    assert sent["schema"]["$defs"]["Call"] == {
        "type": "object",
        "properties": {"tool": {"type": "string"}, "times": {"type": "integer"}},
        "required": ["tool", "times"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    "field",
    [
        {"type": "object"},
        {"type": "object", "additionalProperties": {"type": "string"}},
        {"type": "object", "properties": {"optional": {"type": "string"}}},
        {"type": "array", "items": {}},
    ],
)
def test_a_schema_that_strict_mode_would_change_is_sent_as_it_is(field):
    schema = {"type": "object", "properties": {"arguments": field}, "required": ["arguments"]}
    sent = response_format(schema)["json_schema"]
    assert (sent["strict"], sent["schema"]) == (False, schema)
