"""A trace as a run. A span's status says how a call went, never how the task did."""

import re
from functools import cached_property
from itertools import pairwise

from legomem_core.ingest.accounting.ledger import EMPTY, REPEATED
from legomem_core.ingest.formats.otel import content, smolagents
from legomem_core.ingest.formats.otel.spans import NO_TIME, Span, span_of
from legomem_core.ingest.formats.otel.tree import acts_under, agent_name, graph_role, roots_of
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.content_parts import result_text
from legomem_core.ingest.messages.handoffs import hands_over, subagent_of
from legomem_core.ingest.messages.loose_values import Json, label, mapping, parsed
from legomem_core.ingest.messages.message import Call, Message, Result
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import compact_json

_SHORT_REPLY = 4
"""Words. A request this short means nothing without the turns before it."""
_SIGN_OF_AN_ACT = re.compile(
    r'"(?:tool\.|ai\.toolCall\.|gen_ai\.(?:tool|input|output)|llm\.(?:in|out)put_messages)'
)
_NO_ACT = "a span in which no model, tool or agent acted"
_ASKS_FOR_TOOLS = "a request for tools that have spans of their own"
_OUTPUT_TOOL = "final_result"
"""Pydantic AI's model gives a structured answer as a call of this tool, which never runs."""


def read(trace_id: str, written: list[Json]) -> Run | None:
    """None for a trace in which no model, tool or agent acted."""
    spans = list(map(span_of, written))
    acts = [span for span in spans if span.kind]
    if not acts:
        return None
    hashed = [span for span in acts if span.in_id] or acts
    essence = [
        [span.id, span.name, [v for _, v in sorted(span.attributes.items()) if isinstance(v, str)]]
        for span in sorted(hashed, key=lambda span: span.id)
    ]
    timeline, trace = Timeline(), _Trace(spans)
    _Scope(trace, timeline).add(acts_under(roots_of(spans)))
    for span, fields in zip(spans, written, strict=True):
        if span not in trace.taken:
            _account_for_other(timeline, span, fields)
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
    identity, name = content_id([trace_id, essence]), "otel"
    for _, told in sorted(
        enumerate(written), key=lambda pair: (spans[pair[0]].start == NO_TIME, spans[pair[0]].start)
    ):
        if langfuse := mapping(told.get("langfuse")):
            identity, name = label(langfuse.get("id")) or identity, "langfuse"
            fields |= mapping(langfuse.get("fields"))
    tools = [content.tools_of(span) for span in acts]
    return Run(name, identity, timeline, fields, task, tools=tools)


def _account_for_other(timeline: Timeline, span: Span, fields: Json) -> None:
    """Of a span that no agent's work led to."""
    if span.kind:
        timeline.ledger.pass_over("a span within another act")
    elif mapping(fields.get("langfuse")).get("unknown") or _looks_like_an_act(span, fields):
        timeline.ledger.lose("a span of an unknown kind")
    else:
        timeline.ledger.pass_over(_NO_ACT)


def _looks_like_an_act(span: Span, fields: Json) -> bool:
    """A step of a workflow repeats what its children did, and says what it is."""
    if span.children or span.has_stated_kind:
        return False
    return bool(_SIGN_OF_AN_ACT.search(compact_json(fields)))


def _first(spans: list[Span], *names: str) -> str:
    return label(next(filter(None, (span.get(*names) for span in spans)), None))


class _Trace:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = spans
        self.tools = {content.name_of(span) for span in spans if span.kind == "tool"}
        """Those that have spans. Other calls are read from what the models said and were told."""
        self.is_timed = any(span.start != NO_TIME for span in spans)
        self.taken: set[Span] = set()

    def has_span(self, call: Call) -> bool:
        return call.tool in self.tools or (bool(self.tools) and hands_over(call.tool))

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
        self._untraced: set[str] = set()
        self._steps: smolagents.Steps | None = None
        self._answered = False

    def add(self, acts: list[Span], role: str = "") -> None:
        """`role` is the agent whose acts these are."""
        led = bool(role) and any(span.kind != "agent" for span in acts)
        repeated: set[Span] = set()
        before_tools = {span for span, following in pairwise(acts) if following.kind == "tool"}

        def add(span: Span) -> str:
            self._trace.taken.add(span)
            if self._trace.is_timed and span.start == NO_TIME:
                self._timeline.ledger.miss("a span without its time")
            actor = graph_role(span) or role or label(span.get("gen_ai.agent.name"))
            if span.kind == "agent":
                self._add_agent(span, role if led else "")
                return "an agent's span that holds nothing"
            if span.kind == "tool":
                self._add_tool(span, actor)
            elif span not in repeated:
                return self._add_model(span, actor, repeated, explained=span in before_tools)
            return REPEATED

        self._timeline.ledger.take(acts, add)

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

    def _add_model(self, span: Span, role: str, repeated: set[Span], *, explained: bool) -> str:
        """`explained` is true if a tool's span follows, which shows what the model asked for."""
        given, replies = content.inputs(span), content.messages(content.outputs(span))
        ledger, inner = self._timeline.ledger, acts_under(span.children)
        if content.is_cut(span):
            ledger.miss("a span whose messages are cut off")
        elif not replies and not explained and not inner and span.failure is None:
            ledger.miss("a model's span without its reply")
        elif self._timeline.awaits_results and all(f.get("role") == "system" for f in given):
            ledger.miss("a model's span without its input")
        if not given and not replies:
            return "a model's span that holds no messages"
        repeated.update(inner)  # two layers may record one call
        if smolagents.asks(content.messages(given[:2])):
            return self._add_step(content.messages(given), replies, role)
        role = self._timeline.turn(role or self._timeline.role)
        for message in self._new_in(given):
            message.name = role
            self._hear(message)
        for reply in replies:
            reply.name = role
            self._add_reply(reply)
        return _ASKS_FOR_TOOLS if self._requested else EMPTY

    def _add_step(self, given: list[Message], replies: list[Message], role: str) -> str:
        steps = self._steps = self._steps or smolagents.Steps(self._timeline)
        if steps.plans(given, replies):
            return "a plan, which is the next step's thought"
        steps.hear(given, role)
        self._timeline = steps.timeline
        for reply in replies:
            reply.name = steps.actor(role)
            steps.act(reply)
            self._add_reply(reply)
        return _ASKS_FOR_TOOLS if self._requested else EMPTY

    def _add_reply(self, reply: Message) -> None:
        traced = [call for call in reply.calls if not call.written and self._trace.has_span(call)]
        reply.calls = [call for call in reply.calls if call not in traced]
        if self._trace.tools and [call.tool for call in reply.calls] == [_OUTPUT_TOOL]:
            reply.text = result_text(reply.calls.pop().arguments)
        self._untraced.update(call.id or call.tool for call in reply.calls)
        self._answered = not reply.calls and not traced
        if traced:
            self._requested = [*self._requested[-100:], *((reply.name, call) for call in traced)]
            reply.thought, reply.text = "\n".join(filter(None, [reply.thought, reply.text])), ""
        self._timeline.add(reply)

    def _new_in(self, given: list[Json]) -> list[Message]:
        """Every call of a model repeats the conversation so far."""
        new: list[Message] = []
        for start in range(len(given), 0, -1):
            read = content.messages(given[start - 1 : start])
            if any(message.role == "assistant" for message in read):
                break
            new[:0] = read
        else:
            return new
        if not self._heard and len(" ".join(m.text for m in new).split()) < _SHORT_REPLY:
            return content.messages(given)
        prompts = [f for f in given[:start] if f.get("role") in ("system", "developer")]
        return content.messages(prompts) + new

    def _hear(self, message: Message) -> None:
        if self._trace.tools:
            untraced = (r for r in message.results if (r.id or r.tool) in self._untraced)
            message.calls, message.results = [], list(untraced)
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
        if got is None:
            got = span.failure or self._trace.results.get(call.id or "none")
        missing = {
            "its tool's name": not content.is_named(span),
            "its arguments": call.arguments is None,
            "its result": got is None and span.failure is None,
        }
        if any(missing.values()) and not hands_over(call.tool):
            timeline.ledger.miss(f"a tool's span without {next(filter(missing.get, missing))}")
        got = got or ""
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
