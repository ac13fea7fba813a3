"""A trace's spans, each under the span that caused it."""

from collections.abc import Iterator

from legomem_core.ingest.formats.otel.spans import Span
from legomem_core.ingest.messages.handoffs import hands_over, squashed
from legomem_core.ingest.messages.loose_values import label, mapping, parsed

_NAMES = ("gen_ai.agent.name", "agent.name", "agent_name", "graph.node.id")


def roots_of(spans: list[Span]) -> list[Span]:
    """Exporters write a span when it ends, so children come before their parents."""
    spans = sorted(spans, key=lambda span: span.start)
    by_id = {span.id: span for span in spans if span.id}
    _cut_circles(spans, by_id)
    tools = [span for span in spans if span.kind == "tool" and not hands_over(span.name)]
    roots: list[Span] = []
    for span in spans:
        if span.kind == "agent" and agent_name(span) == "agent":  # LangGraph's node for the model
            span.kind = ""
        parent = by_id.get(span.parent)
        if span.kind == "agent" and (tool := _started_by(span, tools, by_id)):
            parent, span.parent = tool, tool.id
        (parent.children if parent else roots).append(span)
    return roots


def acts_under(spans: list[Span]) -> list[Span]:
    """The nearest spans of a model, a tool or an agent, in the order in which they began."""
    return sorted(_acts(spans), key=lambda span: span.start)


def agent_name(span: Span) -> str:
    named = span.name.removeprefix("invoke_agent ").removesuffix(".agent").removesuffix(".run")
    return label(span.get(*_NAMES)) or named


def graph_role(span: Span) -> str:
    """The sub-graph of LangGraph in which a span ran."""
    metadata = span.get("metadata")
    if not metadata or (isinstance(metadata, str) and "|" not in metadata):
        return ""
    path = label(mapping(parsed(metadata)).get("langgraph_checkpoint_ns")).split("|")
    return path[-2].partition(":")[0] if path[1:] and not path[-2].startswith("tools:") else ""


def _cut_circles(spans: list[Span], by_id: dict[str, Span]) -> None:
    """A span that is its own ancestor becomes a root, so that no act is lost."""
    reached_from: dict[Span, Span] = {}
    for start in spans:
        span: Span | None = start
        while span and span not in reached_from:
            reached_from[span] = start
            span = by_id.get(span.parent)
        if span and reached_from[span] is start:
            span.parent = ""


def _acts(spans: list[Span]) -> Iterator[Span]:
    for span in spans:
        if span.kind:
            yield span
        if span.kind not in ("tool", "agent"):  # some put a tool's span under its model's
            yield from _acts(span.children)


def _started_by(agent: Span, tools: list[Span], by_id: dict[str, Span]) -> Span | None:
    """Some instrumentations put an agent that ran as a tool beside its caller. The tool then has
    its name, and lasts as long."""
    name = squashed(agent_name(agent)).removesuffix("agent")
    around = (t for t in tools if t.start <= agent.start and agent.end <= t.end > t.start)
    named = [tool for tool in around if name in squashed(tool.name)] if name else []
    if not named or any(span.kind == "tool" for span in _above(agent, by_id)):
        return None
    free = [tool for tool in named if not tool.children and agent not in _above(tool, by_id)]
    return free[0] if free else None


def _above(span: Span, by_id: dict[str, Span]) -> Iterator[Span]:
    while span.parent in by_id:
        span = by_id[span.parent]
        yield span
