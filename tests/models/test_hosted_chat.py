"""Mocks of hosted servers, each written from that service's documents or its users' reports."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from legomem_core.models.endpoint import Endpoint
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.models.probe import seconds_to_answer
from legomem_core.models.schemas import response_format
from legomem_core.records.errors import ModelError
from legomem_core.records.recall import Memory
from legomem_core.records.runs.chat import Message
from legomem_core.records.runs.environment import Tool
from legomem_core.team.loop import run_team
from legomem_core.team.reply_schemas import action_schema, citing
from legomem_core.text.model_replies import ask_for, parse_reply
from tests.chat_server import ChatServer, Failure, Raw, completion
from tests.study import shop

HELLO = [Message(role="user", content="hello")]
READY = '{"ready": true}'
AZURE = Failure(400, "Could not finish the message: max_tokens or model output limit was reached.")


class Ready(BaseModel):
    ready: bool


def chat(server):
    return OpenAIChat(Endpoint(server.url, "hosted"))


def refusal(status=400, **error):
    return Raw({"error": error}, status)


def groq_failure(generation):
    message = "Failed to generate JSON. See 'failed_generation' for more details."
    return refusal(message=message, code="json_validate_failed", failed_generation=generation)


def limits(server):
    return [request.body["max_tokens"] for request in server.requests]


def formats(server):
    return [request.body.get("response_format", {}).get("type") for request in server.requests]


def order_a_pear(model):
    memory = SimpleNamespace(recall=lambda ask: Memory(text="Remember the basket. " * 300))
    return run_team("Order the fruit pear", shop.Shop("pear"), model, retriever=memory)


@pytest.mark.parametrize(
    "out_of_room",
    [
        completion('{"rea', finish_reason="length"),
        completion('<think>Perhaps {"ready": false}, or', finish_reason="length"),
        groq_failure("max completion tokens reached before generating a valid document"),
        AZURE,
    ],
)
def test_a_model_that_thinks_gets_a_larger_limit_once_and_keeps_it(out_of_room):
    with ChatServer(lambda body: READY if body["max_tokens"] > 900 else out_of_room) as server:
        model = chat(server)
        assert all(ask_for(model, HELLO, Ready, max_tokens=32).ready for _ in range(2))
        server.reply_to = lambda _: out_of_room
        with pytest.raises(ModelError):
            ask_for(model, HELLO, Ready, max_tokens=32, attempts=1)
    assert limits(server) == [32, 8224, 8224, 8224]


def test_the_reply_that_was_cut_off_is_in_the_cost():
    cut = completion("{", finish_reason="length", prompt_tokens=7, completion_tokens=32)
    with ChatServer([cut, completion(READY, prompt_tokens=7, completion_tokens=90)]) as server:
        reply = chat(server).complete(HELLO)
    assert (reply.prompt_tokens, reply.completion_tokens, reply.cut_off) == (14, 122, False)


def test_send_which_the_local_model_uses_never_asks_again():
    with ChatServer([completion("{", finish_reason="length")]) as server:
        assert chat(server).send(HELLO, {"max_tokens": 9}).cut_off
    assert limits(server) == [9]


@pytest.mark.parametrize(
    "text",
    ['<think>{"ready": false}</think>{"ready": true}', 'So {"ready": false}\n</think>' + READY],
)
def test_a_draft_in_a_thought_is_not_the_answer(text):
    assert parse_reply(text, Ready).ready


@pytest.mark.parametrize(
    ("most", "too_large", "asked"),
    [
        (
            4000,
            Failure(400, "'max_tokens' or 'max_completion_tokens' is too large for the context"),
            [32, 8224, 4128, 2080, 2080],
        ),
        (
            8192,
            Failure(400, "`max_tokens` must be less than or equal to `8192`"),
            [32, 8224, 4128, 4128],
        ),
        (6000, Failure(413, "Request too large on tokens per minute"), [32, 8224, 4128, 4128]),
    ],
)
def test_an_allowance_that_is_refused_is_halved(most, too_large, asked):
    def thinking(body):
        if body["max_tokens"] > most:
            return too_large
        return READY if body["max_tokens"] > 900 else completion("", finish_reason="length")

    with ChatServer(thinking) as server:
        model = chat(server)
        seconds_to_answer(model), seconds_to_answer(model)
    assert limits(server) == asked


def test_an_allowance_that_a_long_prompt_used_up_comes_back():
    def vllm(body):
        if len(body["messages"][0]["content"]) + body["max_tokens"] > 4096:
            return Failure(400, "This model's maximum context length is 4096 tokens.")
        return READY if body["max_tokens"] > 900 else completion("", finish_reason="length")

    with ChatServer(vllm) as server:
        model = chat(server)
        assert model.complete([Message(role="user", content="x" * 4000)], max_tokens=32).cut_off
        assert model.complete(HELLO, max_tokens=32).text == READY


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (groq_failure("I cannot set the temperature."), "I cannot set the temperature"),
        (refusal(message="Provider returned error", metadata={"raw": "No credit"}), "No credit"),
        (Raw([{"error": {"code": 400, "message": "API key not valid"}}], 400), "400: API key not"),
        (completion('{"rea', finish_reason="content_filter"), "content_filter"),
        (Raw({"choices": [{"finish_reason": "content_filter: OTHER"}]}), "content_filter: OTHER"),
        (refusal(200, code=402, message="Out of credits"), "402: Out of credits"),
        (refusal(200, code=429, message="Slow down"), "429: Slow down It is busy"),
    ],
)
def test_the_user_reads_the_cause(answer, cause):
    with ChatServer(lambda _: answer) as server, pytest.raises(ModelError, match=cause):
        seconds_to_answer(chat(server))
    assert all("temperature" in request.body for request in server.requests)


def test_a_status_in_the_body_of_a_success_is_treated_as_that_status():
    broken_off = {"message": {"content": "h"}, "error": {"code": 502, "message": "Gone"}}
    passed_on = refusal(200, code=400, message="Provider error", metadata={"raw": "No seed here"})
    answers = [refusal(200, code="429"), Raw({"choices": [broken_off]}), passed_on, 'an "error"']
    with ChatServer(answers) as server:
        assert chat(server).complete(HELLO).text == 'an "error"'
    assert ["seed" in request.body for request in server.requests] == [True, True, True, False]


def test_a_correction_joins_the_last_user_message():
    def gemma(body):
        if len(body["messages"]) > 1:
            return Failure(400, "Conversation roles must alternate user/assistant/user/assistant")
        return READY if "cannot be used" in body["messages"][0]["content"] else "Sure!"

    recorded = []
    with ChatServer(gemma) as server:
        assert ask_for(chat(server), HELLO, Ready, on_reply=lambda sent, _: recorded.append(sent))
    assert recorded[1][0].content.startswith("hello\n\n")
    assert server.requests[1].body["messages"] == [message.model_dump() for message in recorded[1]]


def test_a_server_with_json_mode_alone_gets_one_request_a_turn():
    def deepseek(body):
        if body["response_format"]["type"] == "json_schema":
            return Failure(400, "This response_format type is unavailable now")
        if "json" not in str(body["messages"]).lower():
            return Failure(400, "Prompt must contain the word 'json' to use 'response_format'")
        return shop.player(body) if len(body["messages"]) > 1 else READY

    with ChatServer(deepseek) as server:
        model = chat(server)
        assert ask_for(model, HELLO, Ready).ready
        run = order_a_pear(model)
    assert run.outcome == "success"
    assert formats(server) == ["json_schema"] + ["json_object"] * (1 + len(run.exchanges))


def test_one_schema_that_is_refused_is_not_sent_again_and_others_are():
    def choosy(body):
        odd = "odd" in str(body["response_format"])
        return Failure(400, "Invalid schema for response_format 'reply'") if odd else READY

    with ChatServer(choosy) as server:
        model = chat(server)
        for description in ("odd", "plain", "odd"):
            model.complete(HELLO, schema={"type": "object", "description": description})
    assert formats(server) == ["json_schema", "json_object", "json_schema", "json_object"]


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_an_answer_among_the_thoughts_is_read_and_thinking_is_counted(field):
    def answer(content, ending="stop"):
        choice = {"message": {"content": content, field: READY}, "finish_reason": ending}
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 315}
        return Raw({"choices": [choice], "usage": usage})

    with ChatServer([answer(None), answer("said"), answer(None, "length")]) as server:
        model = chat(server)
        replies = [model.send(HELLO, {}) for _ in range(3)]
    assert [reply.text for reply in replies] == [READY, "said", ""]
    assert (replies[0].prompt_tokens, replies[0].completion_tokens) == (10, 305)


def counting(context=10**6, schemas=False):
    """Plays the shop. Like Ollama, it keeps the system message and the latest ones that fit."""

    def reply(body):
        system, *rest = (len(message["content"]) // 4 for message in body["messages"])
        while system + sum(rest) > context and len(rest) > 1:
            del rest[0]
        read = system + sum(rest) + schemas * len(json.dumps(body.get("response_format", "")))
        return completion(shop.player(body), prompt_tokens=read)

    return reply


def test_a_run_whose_start_the_server_dropped_is_an_error():
    with ChatServer(counting()) as server:
        whole = order_a_pear(chat(server))
        first, second = (e.reply.prompt_tokens for e in whole.exchanges[:2])
        server.reply_to = counting(context=(first + second) // 2)
        cut = order_a_pear(chat(server))
    assert (whole.outcome, cut.outcome) == ("success", "error")
    assert "dropped the start" in cut.error and "OLLAMA_CONTEXT_LENGTH" in cut.error


def test_a_count_that_falls_with_the_schema_is_no_error():
    with ChatServer(counting(schemas=True)) as server:
        model = chat(server)
        runs = [order_a_pear(model) for _ in range(2)]
    assert [run.outcome for run in runs] == ["success"] * 2
    assert formats(server).count(None) == 1


@pytest.mark.parametrize(("read", "dropped"), [(2000, True), (3100, True), (3600, False)])
def test_a_count_must_grow_by_the_words_that_were_added(read, dropped):
    more = [Message(role="assistant", content="hi"), Message(role="user", content="row " * 500)]
    with ChatServer([completion("hi", prompt_tokens=n) for n in (3000, read)]) as server:
        model = chat(server)
        model.complete(HELLO)
        if dropped:
            with pytest.raises(ModelError, match="dropped the start"):
                model.complete(HELLO + more)
        else:
            assert model.complete(HELLO + more).prompt_tokens == read


@given(st.sets(st.text("abc", min_size=1), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_strict_branches_differ_in_their_first_field_and_the_schema_is_untouched(
    names, may_report, cites
):
    nothing = {"type": "object", "properties": {}}
    tools = [Tool(name=name, description="", parameters=nothing) for name in sorted(names)]
    schema = citing(action_schema(tools, may_report=may_report), ["M1"] * cites)
    before = json.dumps(schema)
    sent = response_format(schema)["json_schema"]
    branches = sent["schema"]["properties"]["next"]["anyOf"]
    firsts = {json.dumps(next(iter(branch["properties"].items()))) for branch in branches}
    assert sent["strict"] and len(firsts) == len(branches) == len(names) + may_report
    assert all(branch["required"] == list(branch["properties"]) for branch in branches)
    assert json.dumps(schema) == before


def test_branches_that_nothing_tells_apart_are_not_sent_as_strict():
    def having(*names):
        fields = {name: {"type": "string"} for name in names}
        return {"type": "object", "properties": fields, "required": list(names)}

    schema = having("next") | {"properties": {"next": {"anyOf": [having("a"), having("a", "b")]}}}
    assert not response_format(schema)["json_schema"]["strict"]
