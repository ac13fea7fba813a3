"""Spans as exporters write them: flat, as the SDKs print them, as Phoenix's rows, or as OTLP."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, objects, parsed

_CONTAINERS = ("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans")
_LEVELS = (*_CONTAINERS, "instrumentationLibrarySpans", "spans")
_KINDS = {
    **dict.fromkeys(("execute_tool", "tool", "ai.toolcall"), "tool"),
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
    **dict.fromkeys(("chat", "text_completion", "generate_content", "llm", "completion"), "model"),
}
_KIND_ATTRIBUTES = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")
_NO_ACTS = {"chain", "workflow", "invoke_workflow", "task", "create_agent", "evaluator"}
_NO_ACTS |= {"guardrail", "embeddings", "embedding", "retrieval", "retriever"}
_NO_ACTS |= {"execute_event_loop_cycle"}
_TELLING = {
    **dict.fromkeys(("gen_ai.tool.name", "tool.name"), "tool"),
    **dict.fromkeys(("gen_ai.system", "gen_ai.output.messages", "llm.model_name"), "model"),
    **dict.fromkeys(("llm.input_messages.0.message.role", "gen_ai.prompt.0.role"), "model"),
}
"""Attributes that give away a span whose kind is not stated, or not known."""
_PARENT_CONTEXTS = ("parentSpanContext", "parent")
_OTHER_STARTS = ("start_time_unix_nano", "startTime", "timestamp")
NO_TIME = -1
_END_OF_TIME = 1e100
"""A larger number, like NaN, is no time."""
_NAMESPACES = ("gen_ai", "llm", "openinference", "input", "output", "tool", "agent", "session")


@dataclass(eq=False)
class Span:
    id: str
    parent: str
    name: str
    start: float
    end: float
    failure: str | None
    """The status's message, if the status is an error."""
    attributes: Json
    events: list[tuple[str, Json]]
    kind: str
    """`tool`, `agent`, `model`, or empty."""
    has_stated_kind: bool
    in_id: bool
    """Whether the trace's id is made of it. That may never change, though `kind` may."""
    children: list["Span"] = field(default_factory=list)

    @cached_property
    def names(self) -> str:
        """Of all its attributes, to be searched at once."""
        return " ".join(self.attributes)

    def get(self, *names: str) -> Any:
        return first(self.attributes, *names)


def trace_of(fields: Json) -> str:
    """Empty if this is no span."""
    context = mapping(fields.get("context") or fields.get("spanContext")) or fields
    trace = first(context, "trace_id", "traceId", "context.trace_id")
    is_span = "attributes" in fields or ("name" in fields and bool(span_id(fields)))
    return _id(trace) if trace and is_span and "messages" not in fields else ""


def spans_in(export: Json) -> Iterator[Json]:
    """The spans of an OTLP request, or of any object that lists them under `spans`."""
    for level in _LEVELS:
        for item in objects(export.get(level)):
            yield from [item] if level == "spans" else spans_in(item)


def is_export(fields: Json) -> bool:
    return "messages" not in fields and any(isinstance(fields.get(n), list) for n in _LEVELS)


def span_of(fields: Json) -> Span:
    attributes = _attributes(fields.get("attributes"))
    if "attributes" not in fields:
        columns = (key for key in fields if key.startswith("attributes."))
        attributes = {key.removeprefix("attributes."): fields[key] for key in columns}
    status = mapping(fields.get("status"))
    code = label(first(status, "code", "status_code") or first(fields, "status_code", "status"))
    failed = code == "2" or code.upper().endswith("ERROR") or "error.type" in attributes
    cause = first(status, "message", "description") or fields.get("status_message")
    parent = first(fields, "parent_span_id", "parentSpanId", "parent_id", "parentId")
    stated = first(attributes, *_KIND_ATTRIBUTES, "llm.request.type", "ai.operationId")
    kind = _KINDS.get(label(stated or fields.get("span_kind")).lower(), "")
    if not kind and label(stated).lower() not in _NO_ACTS:
        kind = next((kind for name, kind in _TELLING.items() if name in attributes), "")
    in_id, kind = bool(kind), kind or ("model" if label(stated) == "call_llm" else "")
    events = objects(first(fields, "events", "span_events"))
    return Span(
        id=span_id(fields),
        parent=_id(parent or first(mapping(first(fields, *_PARENT_CONTEXTS)), "spanId", "span_id")),
        name=label(fields.get("name")),
        start=_time(first(fields, "start_time", "startTimeUnixNano", *_OTHER_STARTS)),
        end=_time(first(fields, "end_time", "endTimeUnixNano", "end_time_unix_nano", "endTime")),
        failure=label(cause or attributes.get("error.type")) if failed else None,
        attributes=attributes,
        events=[
            (label(first(event, "name", "event_name")), _attributes(event.get("attributes")))
            for event in events
        ],
        kind=kind,
        has_stated_kind=label(stated).lower() in _NO_ACTS,
        in_id=in_id,
    )


def span_id(fields: Json) -> str:
    context = mapping(fields.get("context") or fields.get("spanContext")) or fields
    found = first(context, "span_id", "spanId", "context.span_id")
    return _id(found or ("attributes" in fields and fields.get("id")) or None)


def _id(value: Any) -> str:
    return label(value).removeprefix("0x")


def _time(value: Any) -> float:
    """Only the order matters, so a number may be in any unit."""
    if isinstance(value, list) and len(value) == 2:  # JavaScript's seconds and nanoseconds
        return _time(value[0]) * 1e9 + _time(value[1])
    try:
        number = value if isinstance(value, int | float) else int(value)
        return number if abs(number) < _END_OF_TIME else NO_TIME
    except (TypeError, ValueError):
        pass
    try:
        moment = datetime.fromisoformat(label(value))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e9
    except ValueError:
        return NO_TIME


def _attributes(written: Any) -> Json:
    if isinstance(written, list):
        return {label(pair.get("key")): _any_value(pair.get("value")) for pair in objects(written)}
    attributes = mapping(parsed(written))
    if any(isinstance(attributes.get(name), dict) for name in _NAMESPACES):
        return dict(_flattened(attributes, ""))
    return attributes


def _flattened(nested: Json, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, dict) and key not in ("arguments", "result", "value", "metadata"):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _any_value(value: Any) -> Any:
    """OTLP names the type of each value."""
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind.startswith("array"):
        return [_any_value(item) for item in objects(mapping(inner).get("values"))]
    if kind.startswith("kvlist"):
        return _attributes(objects(mapping(inner).get("values")))
    whole = kind.startswith("int") and label(inner).removeprefix("-").isdecimal()
    return int(label(inner)[:100]) if whole else inner
