"""What a span says was asked and answered. Each convention and instrumentation has its place."""

import ast
from collections.abc import Iterator
from typing import Any

from legomem_core.ingest.accounting.ledger import NotUnderstoodError
from legomem_core.ingest.formats.otel.spans import Span
from legomem_core.ingest.messages.content_parts import result_text
from legomem_core.ingest.messages.dialects import is_message, message_of
from legomem_core.ingest.messages.harness_text import task_within
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, objects, parsed
from legomem_core.ingest.messages.message import Call, Message, flattened, not_understood, role_of

_ADK = "gcp.vertex.agent."
_ARGUMENTS = ("gen_ai.tool.call.arguments", "input.value", f"{_ADK}tool_call_args")
_OTHER_ARGUMENTS = (
    "tool_arguments",
    "ai.toolCall.args",
    "traceloop.entity.input",
    "gen_ai.tool.args",
)
_RESULTS = ("gen_ai.tool.call.result", "output.value", f"{_ADK}tool_response", "tool_response")
_OTHER_RESULTS = ("ai.toolCall.result", "traceloop.entity.output", "gen_ai.output")
_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_REPLIES = ("gen_ai.output", "output.value", "ai.response.text", "ai.response.object")
_CALL_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_HARNESS_ROLES = {"tool-call": "assistant", "tool-response": "user"}
"""As smolagents has them."""


def inputs(span: Span) -> list[Json]:
    """The messages that a model or an agent was given, as the span has them."""
    request = mapping(parsed(span.get(f"{_ADK}llm_request")))
    system = span.get("gen_ai.system_instructions")
    system = parsed(system) or mapping(request.get("config")).get("system_instruction")
    found = (
        objects(parsed(span.get("gen_ai.input.messages") or _detail(span, "input")))
        or _indexed(span, "llm.input_messages")
        or _indexed(span, "gen_ai.prompt")
        or objects(request.get("contents"))
        or [_logged(name, body) for name, body in span.events if name.endswith(".message")]
        or (_request(span.get("input.value", "ai.prompt.messages")) if span.kind == "model" else [])
    )
    return [{"role": "system", "content": result_text(system)}, *found] if system else found


def outputs(span: Span) -> list[Json]:
    found = (
        objects(parsed(span.get("gen_ai.output.messages") or _detail(span, "output")))
        or _indexed(span, "llm.output_messages")
        or _indexed(span, "gen_ai.completion")
        or objects(mapping(parsed(span.get(f"{_ADK}llm_response"))).get("content"))
        or [_logged("assistant", body) for name, body in span.events if name == "gen_ai.choice"]
        or (_reply(span.get(*_REPLIES)) if span.kind == "model" else [])
    )
    return [f if is_message(f) else {**f, "role": f.get("role") or "assistant"} for f in found]


def messages(written: list[Json]) -> list[Message]:
    """One that cannot be read costs only itself."""
    found = []
    for fields in written:
        role = _HARNESS_ROLES.get(label(fields.get("role")))
        try:
            found += flattened(message_of({**fields, "role": role} if role else fields))
        except NotUnderstoodError as error:
            found.append(not_understood(str(error)))
    return found


def _request(written: Any) -> list[Json]:
    """From the whole of what a model was sent, where no attribute lists the messages."""
    given = parsed(written)
    if isinstance(given, dict):
        given = first(given, "messages", "contents", "input", "prompt") or [given]
    if isinstance(given, list) and len(given) == 1 and isinstance(given[0], list):
        given = given[0]
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    # Langfuse lists the tools that LangChain offered as messages.
    return [f for f in objects(given) if mapping(f.get("content")).get("type") != "function"]


def _reply(written: Any) -> list[Json]:
    said = parsed(written)
    if isinstance(said, dict) and not is_message(said):
        chosen = next(iter(objects(first(said, "choices", "candidates"))), said)
        inner = first(chosen, "message", "output", "content")
        said = inner if any(map(is_message, objects(inner))) else said
    listed = objects(said)
    if listed and all("tool.name" in call for call in listed):  # any-agent
        calls = [{"name": call["tool.name"], "args": call.get("tool.args")} for call in listed]
        return [{"tool_calls": calls}]
    if listed and all(is_message(f) or f.keys() & {"toolCalls", "tool_calls"} for f in listed):
        return [f if is_message(f) else {"content": f.get("text"), **f} for f in listed]
    return [{"content": result_text(written)}] if written else []


def is_cut(span: Span) -> bool:
    """Its messages are there, and do not end as JSON would."""
    written = (span.get(f"gen_ai.{direction}.messages") for direction in ("input", "output"))
    return any(
        isinstance(text, str) and not text.rstrip().endswith(("}]", "\n]", "[]"))
        for text in written
    )


def request_of(span: Span) -> str:
    """What an agent or a workflow was asked."""
    given = parsed(span.get("input.value", "traceloop.entity.input"))
    if isinstance(given, dict):
        given = first(given, "messages", "task", "input", "query", "question", "prompt")
    listed = inputs(span) or [fields for fields in objects(given) if is_message(fields)]
    asked = [message.text for message in messages(listed) if message.role == "user"]
    return task_within(asked[-1] if asked else label(given))


def reply_of(span: Span) -> str:
    said = [message.text for message in messages(outputs(span)) if message.text]
    return (
        said[-1]
        if said
        else label(parsed(span.get("output.value", "final_result", "gen_ai.output")))
    )


def name_of(span: Span) -> str:
    return label(span.get(*_NAMES)) or span.name.removeprefix("execute_tool ") or "tool"


def is_named(span: Span) -> bool:
    """Traceloop and the GenAI conventions name a tool's span after the tool."""
    by_span = span.name.startswith("execute_tool ") or "traceloop.span.kind" in span.attributes
    return by_span or bool(label(span.get(*_NAMES)))


def call_of(span: Span) -> Call:
    """Its arguments are None if the span does not hold them."""
    tool = name_of(span)
    logged = (body.get("content") for event, body in span.events if event == "gen_ai.tool.message")
    given = span.get(*_ARGUMENTS, *_OTHER_ARGUMENTS)
    given = next(logged, None) if given is None else given
    return Call(label(span.get(*_CALL_IDS)), tool, None if given is None else _arguments(given))


def result_of(span: Span) -> str | None:
    logged = (parsed(body.get("message")) for name, body in span.events if name == "gen_ai.choice")
    got = span.get(*_RESULTS, *_OTHER_RESULTS)
    got = next(logged, None) if got is None else got
    if "tool_call_id" in mapping(got) or (
        isinstance(got, str) and '"tool_call_id"' in got
    ):  # LangChain records its ToolMessage
        told = mapping(parsed(got))
        wrapped = messages(objects(told.get("output") or told))
        return next(
            (result.text for message in wrapped for result in message.results), result_text(got)
        )
    return None if got is None else result_text(got)


def tools_of(span: Span) -> list[Any]:
    """The tools that a model or an agent was offered, or the one that the span is a call of."""
    if span.kind == "tool":
        description = span.get("gen_ai.tool.description", "tool.description")
        schema = mapping(parsed(span.get("gen_ai.tool.json_schema", "tool.parameters")))
        if not isinstance(schema.get("properties"), dict) or schema.get("type") != "object":
            schema = {}  # some instrumentations put the call's arguments there
        if not description and not schema:
            return []
        name = span.get("gen_ai.tool.name", "tool.name")
        return [{"name": name, "description": description, "parameters": schema}]
    return [
        span.get("gen_ai.tool.definitions", "ai.prompt.tools"),
        [mapping(tool.get("tool")).get("json_schema") for tool in _indexed(span, "llm.tools")],
        _indexed(span, "llm.request.functions"),
        mapping(parsed(span.get("llm.invocation_parameters"))).get("tools"),
        mapping(mapping(parsed(span.get(f"{_ADK}llm_request"))).get("config")).get("tools"),
    ]


def _arguments(given: Any) -> Json:
    given = parsed(given)
    if "input_str" in mapping(given):  # Traceloop records all that LangChain tells its callbacks
        given = given.get("inputs") or parsed(given["input_str"])
    if isinstance(given, str) and given.startswith("{'") and len(given) < 100_000:
        try:  # Python's own spelling
            given = parsed(result_text({"value": ast.literal_eval(given)}))["value"]
        except (ValueError, TypeError, SyntaxError, MemoryError):
            return {"input": given}
    if isinstance(given, dict) and "args" in given and "kwargs" in given:
        given = (
            {"args": given["args"]} | mapping(given["kwargs"]) if given["args"] else given["kwargs"]
        )
    return given if isinstance(given, dict) else {"input": given}


def _detail(span: Span, direction: str) -> Any:
    told = (body.get(f"gen_ai.{direction}.messages") for _, body in span.events)
    return next(filter(None, told), None)


def _logged(event: str, body: Json) -> Json:
    """A message as an event of its span, as the conventions had it before version 1.37."""
    role = role_of(event.removeprefix("gen_ai.").removesuffix(".message"))
    content = parsed(written := first(body, "content", "message"))
    if isinstance(content, list) and objects(content) and not body.get("id"):
        return {"role": role, "parts": content}
    whole = "role" in mapping(content) or "content" in mapping(content)
    fields = content if whole else {**body, "content": written}
    calls = parsed(fields.get("tool_calls"))
    return {**fields, "role": role, "tool_calls": calls, "tool_call_id": body.get("id")}


def _indexed(span: Span, prefix: str) -> list[Json]:
    """Messages that are flattened into attributes such as `<prefix>.0.message.role`."""
    if prefix not in span.names:
        return []
    tree: Json = {}
    for key, value in span.attributes.items():
        if key.startswith(prefix):
            for path, leaf in _leaves(
                key[len(prefix) :], parsed(value) if key == prefix else value
            ):
                *steps, last = path.split(".")
                node = tree
                for step in steps:
                    if step not in ("", "message", "message_content", "tool_call"):
                        node = mapping(node.setdefault(step, {}))
                node[last] = leaf
    return [_unflattened(fields) for fields in objects(_in_order(tree))]


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | dict) and not path.endswith("arguments"):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path}.{key}", item)
    else:
        yield path, value


def _unflattened(fields: Json) -> Json:
    message = {key: value for key, value in fields.items() if key not in ("content", "contents")}
    if (content := fields.get("content") or fields.get("contents")) is not None:
        parts = isinstance(content, dict) and _in_order(content)
        message["content"] = parts or content
    if calls := mapping(fields.get("tool_calls")):
        message["tool_calls"] = _in_order(calls) or calls
    return message


def _in_order(numbered: Json) -> list[Any]:
    return [numbered[key] for key in sorted(filter(str.isdecimal, numbered), key=_by_number)]


def _by_number(digits: str) -> tuple[int, str]:
    return len(digits), digits
