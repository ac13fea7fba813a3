"""Langfuse's exports as spans: a trace's download, the API's answers, and the rows of a batch."""

from typing import Any

from legomem_core.ingest.formats import plain
from legomem_core.ingest.identity import messages_id
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, objects, parsed
from legomem_core.ingest.outcomes.outcome_values import FIELDS

_KINDS = {"GENERATION": "llm", "TOOL": "tool", "AGENT": "agent"}
_TYPES = (*_KINDS, "SPAN", "EVENT", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")


def spans_in(value: Json) -> list[Json]:
    """Empty for anything that Langfuse did not write."""
    if isinstance(value.get("data"), list):  # a page of the API
        return [span for row in objects(value["data"]) for span in spans_in(row)]
    trace = mapping(value.get("trace")) or value
    if rows := objects(value.get("observations")) or objects(trace.get("observations")):
        if not any(map(_is_observation, rows)):
            return []
        spans = [_observation({"traceId": trace.get("id"), **row}) for row in rows]
        return [*spans, _trace(trace, _id_as_a_call(value))]
    if _is_observation(value) and _trace_of(value):
        return [_observation(value) | {"langfuse": {"id": _id_as_a_call(value)}}]
    if _trace_of(value) and first(value, "data_type", "dataType"):
        return [_beside(_trace_of(value), value, {"fields": _outcome([value])})]
    is_trace = "bookmarked" in value or "htmlPath" in value
    return [_trace(value, "")] if is_trace and not plain.matches(value) else []


def _is_observation(row: Json) -> bool:
    return row.get("type") in _TYPES and ("startTime" in row or "start_time" in row)


def _trace_of(row: Json) -> str:
    return label(first(row, "traceId", "trace_id"))


def _observation(row: Json) -> Json:
    """Langfuse keeps the attributes of a span that came by OpenTelemetry in its metadata."""
    metadata = mapping(_decoded(row.get("metadata")))
    attributes = dict(mapping(_decoded(metadata.get("attributes"))))
    attributes |= {
        k.removeprefix("attributes."): v for k, v in metadata.items() if "attributes." in k
    }
    kind = _KINDS.get(label(row.get("type")), "")
    if first(attributes, *_TOOL_NAMES) or attributes.keys() >= {"agent_name", "final_result"}:
        kind = kind or ("agent" if "final_result" in attributes else "tool")
    stated = {
        "openinference.span.kind": kind,
        "input.value": _decoded(row.get("input")),
        "output.value": _decoded(row.get("output")),
        "llm.model_name": kind == "llm" and first(row, "model", "provided_model_name"),
        "session.id": first(row, "sessionId", "session_id"),
        "metadata": "langgraph_checkpoint_ns" in metadata and metadata,
    }
    if kind == "tool":
        attributes.setdefault("tool.name", first(attributes, *_TOOL_NAMES) or row.get("name"))
    cause = first(row, "statusMessage", "status_message")
    return {
        **{
            name: row.get(name)
            for name in ("name", "startTime", "endTime", "start_time", "end_time")
        },
        "trace_id": _trace_of(row),
        "span_id": row.get("id"),
        "parent_span_id": first(row, "parentObservationId", "parent_observation_id"),
        "status": {"code": label(row.get("level")), "message": cause},
        "attributes": attributes | {k: v for k, v in stated.items() if v not in (None, "", False)},
        "langfuse": {"unknown": row.get("type") not in _TYPES},
    }


def _trace(trace: Json, own_id: str) -> Json:
    fields = _outcome(objects(trace.get("scores")))
    span = _beside(label(trace.get("id")), trace, {"fields": fields, "id": own_id})
    session = first(trace, "sessionId", "session_id")
    span["attributes"] = {"input.value": _decoded(trace.get("input")), "session.id": session}
    return span


def _beside(trace_id: str, row: Json, told: Json) -> Json:
    """A trace's own row and its scores travel with its spans, as spans in which nobody acts."""
    span_id = f"row {label(row.get('id'))}"
    return {"trace_id": trace_id, "span_id": span_id, "attributes": {}, "langfuse": told}


def _outcome(scores: list[Json]) -> Json:
    """Only a score of the whole trace that is named as an outcome is one."""
    whole = (s for s in scores if not first(s, "observationId", "observation_id"))
    named = {
        label(s.get("name")).lower(): first(s, "stringValue", "string_value", "value")
        for s in whole
    }
    return {name: named[name] for name in FIELDS if name in named}


def _id_as_a_call(row: Json) -> str:
    """A row with messages as its input is a plain log too, and has that log's id."""
    readable = isinstance(row.get("input"), list) and not isinstance(row.get("output"), dict)
    return messages_id(plain.messages_in(row)) if readable and plain.matches(row) else ""


def _decoded(value: Any) -> Any:
    """Inputs and outputs may be JSON within text, even twice over."""
    if (
        isinstance(value, str)
        and value.startswith('"')
        and isinstance(inner := parsed(f"[{value}]"), list)
    ):
        value = inner[0] if len(inner) == 1 else value
    return parsed(value)
