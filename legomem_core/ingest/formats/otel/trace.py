"""A trace as a run. A span's status says how a call went, never how the task did."""

from functools import cached_property

from legomem_core.ingest.formats.otel import content
from legomem_core.ingest.formats.otel.spans import Span, span_of
from legomem_core.ingest.formats.otel.tree import acts_under, agent_name, graph_role, roots_of
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.handoffs import hands_over, subagent_of
from legomem_core.ingest.messages.loose_values import Json, label, mapping, parsed
from legomem_core.ingest.messages.message import Call, Message, Result, result_text, role_of
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted

_SHORT_REPLY = 4
"""Words. A request this short means nothing without the turns before it."""


def read(trace_id: str, written: list[Json]) -> Run | None:
    """None for a trace in which no model, tool or agent acted."""
    spans = list(map(span_of, written))
    acts = [span for span in spans if span.kind]
    if not acts:
        return None
    essence = [
        [span.id, span.name, [v for _, v in sorted(span.attributes.items()) if isinstance(v, str)]]
        for span in sorted(acts, key=lambda span: span.id)
    ]
    identity = content_id([trace_id, essence])
    timeline, trace = Timeline(), _Trace(spans)
    _Scope(trace, timeline).add(acts_under(roots_of(spans)))
    task = ""
    if all(event["kind"] != "user" for event in timeline.events):
        outer = (s for s in sorted(spans, key=lambda s: s.start) if s.kind in ("", "agent"))
        if not (task := next(filter(None, map(content.request_of, outer)), "")):
            raise LegomemError(
                "Its spans hold no prompt, so it has no task. Have the instrumentation record "
                "the content of messages."
            )
    fields = {
        "trace_id": trace_id,
        "session_id": _first(spans, "session.id", "gen_ai.conversation.id"),
        "model": _first(spans, "gen_ai.request.model", "llm.model_name"),
    }
    notes = []
    if cut := sum(map(content.is_cut, acts)):
        notes.append(f"The messages of {counted(cut, 'span')} are cut off, and were left out.")
    if trace.unreadable:
        notes.append(
            f"Left out {counted(trace.unreadable, 'message')} of an unknown role or shape."
        )
    tools = [content.tools_of(span) for span in acts]
    return Run("otel", identity, timeline, fields, task, " ".join(notes), tools)


def _first(spans: list[Span], *names: str) -> str:
    return label(next(filter(None, (span.get(*names) for span in spans)), None))


class _Trace:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = spans
        self.traces_tools = any(span.kind == "tool" for span in spans)
        """If not, calls and results are read from what the models said and were told."""
        self.unreadable = 0

    def messages(self, written: list[Json]) -> list[Message]:
        found = content.messages(written)
        self.unreadable += len(written) - len(found)
        return found

    @cached_property
    def results(self) -> dict[str, str]:
        """What the models were told of each call, for tool spans that hold no result."""
        told = (content.inputs(span) for span in self._spans if span.kind == "model")
        messages = (message for written in told for message in content.messages(written))
        return {result.id: result.text for message in messages for result in message.results}


class _Scope:
    """The run itself, or what one delegation led to."""

    def __init__(self, trace: _Trace, timeline: Timeline) -> None:
        self._trace, self._timeline = trace, timeline
        self._heard: set[str] = set()
        self._requested: list[tuple[str, Call]] = []
        self._answered = False

    def add(self, acts: list[Span], role: str = "") -> None:
        """`role` is the agent whose acts these are."""
        led = bool(role) and any(span.kind != "agent" for span in acts)
        repeated: set[Span] = set()
        for span in acts:
            actor = graph_role(span) or role or label(span.get("gen_ai.agent.name"))
            if span.kind == "agent":
                self._add_agent(span, role if led else "")
            elif span.kind == "tool":
                self._add_tool(span, actor)
            elif span not in repeated and self._add_model(span, actor or self._timeline.role):
                repeated.update(acts_under(span.children))  # two layers may record one call

    def _add_agent(self, span: Span, lead: str) -> None:
        timeline, acts, role = self._timeline, acts_under(span.children), agent_name(span)
        if lead and lead != role and not timeline.handing_over:
            subtask = content.request_of(span)
            inner = timeline.delegate(None, role, "" if subtask in self._heard else subtask, lead)
            self._add_subagent(inner, [span], content.reply_of(span))
        elif acts and all(act.kind == "agent" for act in acts):  # a workflow around the agents
            self.add(acts)
        else:
            self._add_work(span, acts, timeline.role if timeline.depth else role)

    def _add_work(self, agent: Span, acts: list[Span], role: str) -> None:
        silent = all(act.kind != "model" for act in acts)
        if silent and not self._timeline.depth:
            self._hear(Message("user", text=content.request_of(agent)))
        self._answered = False
        self.add(acts, role)
        if not self._answered:
            self._timeline.add(Message("assistant", role, content.reply_of(agent)))

    def _add_subagent(self, timeline: Timeline, acts: list[Span], report: str) -> None:
        _Scope(self._trace, timeline).add(acts)
        timeline.report(report)

    def _add_model(self, span: Span, role: str) -> bool:
        given, replies = content.inputs(span), self._trace.messages(content.outputs(span))
        if not given and not replies:
            return False
        self._timeline.turn(role)
        for message in self._trace.messages(self._new_in(given)):
            message.name = role
            self._hear(message)
        for reply in replies:
            reply.name, self._answered = role, not reply.calls
            if self._trace.traces_tools and reply.calls:
                self._requested = [*self._requested[-100:], *((role, c) for c in reply.calls)]
                reply.thought = "\n".join(filter(None, [reply.thought, reply.text]))
                reply.text, reply.calls = "", []
            self._timeline.add(reply)
        return True

    def _new_in(self, given: list[Json]) -> list[Json]:
        """Every call of a model repeats the conversation so far."""
        roles = [role_of(label(fields.get("role"))) for fields in given]
        start = len(roles) - roles[::-1].index("assistant") if "assistant" in roles else 0
        if start and not self._heard:
            asked = " ".join(message.text for message in content.messages(given[start:]))
            start = 0 if len(asked.split()) < _SHORT_REPLY else start
        return [fields for at, fields in enumerate(given) if at >= start or roles[at] == "system"]

    def _hear(self, message: Message) -> None:
        if self._trace.traces_tools:
            message.calls, message.results = [], []
        if message.role != "assistant":
            text, message.text = message.text, "" if message.text in self._heard else message.text
            self._heard.add(text)
        self._timeline.add(message)

    def _add_tool(self, span: Span, role: str) -> None:
        timeline, call = self._timeline, content.call_of(span)
        if call.tool == "(merged tools)":  # ADK's summary of parallel calls
            return
        asked = [pair for pair in self._requested if call.id and pair[1].id == call.id]
        if asked := asked or [pair for pair in self._requested if pair[1].tool == call.tool]:
            self._requested.remove(asked[0])
            role, request = asked[0]
            arguments = request.arguments if call.arguments is None else call.arguments
            call = Call(call.id or request.id, call.tool, arguments)
        unnamed = hands_over(call.tool) and call.tool == span.name and " " in call.tool
        arguments = {} if unnamed else call.arguments or {}
        event = timeline.call(
            timeline.turn(role or timeline.role), Call(span.id, call.tool, arguments)
        )
        got = content.result_of(span)
        got = (
            (span.failure or self._trace.results.get(call.id or "none", "")) if got is None else got
        )
        agents = [act for act in acts_under(span.children) if act.kind == "agent"]
        if agents:
            named = (_innermost(agents[0]), _subtask_in(event, agents[0]))
            inner = timeline.delegate(event, *subagent_of(event) or named)
            self._add_subagent(inner, agents, result_text(mapping(parsed(got)).get("content", got)))
        timeline.result(Result(span.id, call.tool, got, span.failure is not None))
        self._answered = False


def _innermost(agent: Span) -> str:
    acts = acts_under(agent.children)
    wraps = acts and all(act.kind == "agent" for act in acts)
    return _innermost(acts[0]) if wraps else agent_name(agent)


def _subtask_in(call: Json, agent: Span) -> str:
    texts = [value for value in call["arguments"].values() if isinstance(value, str)]
    return max(texts, key=len, default="") or content.request_of(agent)
