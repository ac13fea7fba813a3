"""The Agent Trajectory Interchange Format, with its continuations and sub-agents."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from legomem_core.ingest.accounting.ledger import (
    EMPTY,
    REPEATED,
    NotUnderstoodError,
    described,
    quoted,
)
from legomem_core.ingest.accounting.unread_fields import Fields, unread
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.content_parts import call_of, result_text
from legomem_core.ingest.messages.handoffs import SUBAGENT, subagent_of
from legomem_core.ingest.messages.harness_text import task_within
from legomem_core.ingest.messages.loose_values import Json, first, is_true, label, mapping, objects
from legomem_core.ingest.messages.message import Result
from legomem_core.ingest.messages.text_actions import written_actions
from legomem_core.ingest.messages.timeline import DEFAULT_ROLE, Timeline
from legomem_core.ingest.outcomes.outcome_values import FIELDS
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError

_ESSENCE = ("source", "message", "reasoning_content", "tool_calls", "observation")
_STEP = Fields(f"{' '.join(_ESSENCE)} step_id timestamp model_name metrics extra reasoning_effort")
_RESULT = Fields("source_call_id content subagent_trajectory_ref extra is_error error")


@dataclass(frozen=True)
class Document:
    fields: Json
    file: str


Find = Callable[[Document, str], Document | None]
"""The document at a path that another one gives."""


def matches(run: Json) -> bool:
    versioned = label(run.get("schema_version")).upper().startswith("ATIF")
    return versioned or ("agent" in run and any("source" in s for s in objects(run.get("steps"))))


def referenced_paths(fields: Json) -> Iterator[str]:
    if continued := label(fields.get("continued_trajectory_ref")):
        yield continued
    for step in objects(fields.get("steps")):
        for result in _results(step):
            references = objects(result.get("subagent_trajectory_ref"))
            yield from filter(None, (label(r.get("trajectory_path")) for r in references))
    for embedded in objects(fields.get("subagent_trajectories")):
        yield from referenced_paths(embedded)


def read(document: Document, find: Find) -> Run:
    root, reader = document.fields, _Reader(document, find)
    timeline = Timeline(_agent_of(root, DEFAULT_ROLE))
    reader.add(timeline, document)
    extra = mapping(mapping(root.get("final_metrics")).get("extra")) | mapping(root.get("extra"))
    stated = {name: extra[name] for name in (*FIELDS, "task_id") if name in extra}
    fields = {"model": mapping(root.get("agent")).get("model_name"), **stated, **root}
    missing = ", ".join(reader.missing)
    for _ in reader.missing:
        timeline.ledger.lose("a file that is missing")
    note = missing and f"It refers to {missing}, which is not there, so that part is missing."
    task = label(root.get("task"))
    return Run("atif", content_id(reader.essence), timeline, fields, task, note, reader.tools)


class _Reader:
    def __init__(self, root: Document, find: Find) -> None:
        self._find = find
        self._files = {root.file}
        self.essence: list[Any] = []
        self.missing: list[str] = []
        self.tools: list[Any] = []

    def add(self, timeline: Timeline, document: Document | None) -> None:
        continued = False
        while document:
            if not (steps := objects(document.fields.get("steps"))):
                raise LegomemError("Its steps are not a list with at least one step.")
            self.essence.append(_agent_of(document.fields, ""))
            self.tools.append(mapping(document.fields.get("agent")).get("tool_definitions"))
            self._add_steps(timeline, document, steps, continued=continued)
            path = label(document.fields.get("continued_trajectory_ref"))
            document, continued = self._follow(document, path), True

    def _follow(self, document: Document, path: str) -> Document | None:
        found = self._find(document, path) if path else None
        if path and not found:
            self.missing.append(path)
        if not found or found.file in self._files:
            return None
        self._files.add(found.file)
        return found

    def _add_steps(
        self, timeline: Timeline, document: Document, steps: list[Json], *, continued: bool
    ) -> None:
        asked = continued

        def add(step: Json) -> str:
            nonlocal asked
            self.essence.append([step.get(name) for name in _ESSENCE])
            source = label(step.get("source")).lower()
            if is_true(step.get("is_copied_context")) and (asked or source != "user"):
                return REPEATED
            asked = asked or source == "user"
            self._add_step(timeline, step, source, document)
            return EMPTY

        timeline.ledger.take(steps, add)

    def _add_step(self, timeline: Timeline, step: Json, source: str, document: Document) -> None:
        if source not in ("agent", "assistant", "user", "system"):
            what = f"a step from {quoted(source)}" if source else described(step, "a step")
            raise NotUnderstoodError(what)
        step, unknown = _STEP.sort(step)
        said = chat_message({"role": "user", "content": step.get("message")})
        lost = (name for name in unknown if isinstance(step[name], dict | list))
        timeline.ledger.miss(
            said.lost or unread(step, tuple(lost) if "message" in step else unknown, "a step")
        )
        if source in ("agent", "assistant"):
            self._add_turn(timeline, step, said.text, document)
        else:  # sub-agents that the system starts, to sum up the context, do none of the task
            timeline.prompt(source, said.text)

    def _add_turn(self, timeline: Timeline, step: Json, text: str, document: Document) -> None:
        role, results = timeline.turn(timeline.role), _results(step)
        if not results and (observation := mapping(step.get("observation"))):
            timeline.ledger.miss(unread(observation, tuple(observation), "an observation"))
        actions = [call_of(call) for call in objects(step.get("tool_calls"))]
        if not actions and (results or "<function=" in text):
            text, actions = written_actions(text)
        timeline.say("thought", role, label(step.get("reasoning_content")))
        timeline.say("thought" if actions or results else "message", role, text)
        made = []
        for call in actions:
            named = call._replace(id=call.id or f"#{len(timeline.events)}")
            made.append((named.id, timeline.call(role, named)))
        by_id = dict(reversed(made))
        for index, result in enumerate(results):
            result, unknown = _RESULT.sort(result)
            timeline.ledger.miss(unread(result, unknown, "a result"))
            call_id = label(result.get("source_call_id"))
            if not call_id and result.get("source_call_id"):
                timeline.ledger.miss("a result that could answer several calls")
            # One result without an id for a batch of commands is the screen after the last.
            place = index if len(results) >= len(made) else len(made) - len(results) + index
            by_order = not call_id and place < len(made)
            call_id, event = made[place] if by_order else (call_id, by_id.get(call_id))
            content = result_text(result.get("content") or None)
            for reference in objects(result.get("subagent_trajectory_ref")):
                self._add_subagent(timeline, event, reference, document, content)
            failed = is_true(first(mapping(result.get("extra")) | result, "is_error", "error"))
            if call_id:
                timeline.result(Result(call_id, "", content, failed))
            else:
                timeline.say("result", role, content)

    def _add_subagent(
        self, timeline: Timeline, call: Json | None, reference: Json, parent: Document, said: str
    ) -> None:
        key = "trajectory_id" if reference.get("trajectory_id") else "session_id"
        embedded = objects(parent.fields.get("subagent_trajectories"))
        fields = next((e for e in embedded if reference.get(key, "") == e.get(key)), None)
        if fields and (name := f"{parent.file}#{id(fields)}") not in self._files:
            self._files.add(name)
            document: Document | None = Document(fields, parent.file)
        else:
            document = self._follow(parent, label(reference.get("trajectory_path")))
        if document:
            steps = objects(document.fields.get("steps"))
            told = next((s.get("message") for s in steps if s.get("source") == "user"), None)
            role, subtask = (call and subagent_of(call)) or (SUBAGENT, "")
            role = _agent_of(document.fields, role) if role == SUBAGENT else role
            inner = timeline.delegate(call, role, subtask or task_within(result_text(told)))
            self.add(inner, document)
            inner.report(said)


def _agent_of(fields: Json, default: str) -> str:
    return label(mapping(fields.get("agent")).get("name")) or default


def _results(step: Json) -> list[Json]:
    return objects(mapping(step.get("observation")).get("results"))
