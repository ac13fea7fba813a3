"""Which format each value of a file has. The content decides; the file's name has no say."""

from collections import Counter
from functools import partial

from legomem_core.ingest.arrival import Read, arrival, guarded
from legomem_core.ingest.files.json_values import Value, json_values
from legomem_core.ingest.files.unpacking import Text
from legomem_core.ingest.formats import (
    atif,
    claude_code,
    magentic_one,
    plain,
    tau2_bench,
    tau_bench,
)
from legomem_core.ingest.formats.otel.spans import is_export, spans_in, trace_of
from legomem_core.ingest.gathering import Gathering
from legomem_core.ingest.import_problem import Problem, listed
from legomem_core.ingest.messages.dialects import is_message
from legomem_core.ingest.messages.loose_values import Json, mapping, objects
from legomem_core.records.strings import counted

FORMATS = (tau_bench, tau2_bench, magentic_one, plain)
"""Those in which one JSON object is one whole run. The others are gathered."""
MAX_MISFITS = 20
"""A file whose first values are all refused is no log, and the rest is not listed."""
ACCEPTED = (
    'Accepted: {"task": "...", "messages": [...], "success": true} or a bare list of messages '
    "(OpenAI chat or Responses, Anthropic, LangChain, AutoGen); tau-bench; tau2-bench; "
    "Claude Code; Magentic-One; ATIF; OpenTelemetry spans; what `legomem export` writes."
)


class LogFile:
    def __init__(self, text: Text, gathering: Gathering) -> None:
        self._text, self._name, self._gathering = text, text.name, gathering
        self._misfits = 0

    def read(self) -> Read:
        text, count = self._text, 0
        for count, item in enumerate(json_values(text.chunks), 1):
            if item.broken:
                if item.array:
                    self._gathering.drop_messages(self._name, item.array)
                hint = f" {ACCEPTED}" if count == 1 and "{" not in text.head[:2000] else ""
                yield Problem(self._name, item.where, item.broken + hint)
            else:
                yield from guarded(self._name, item.where, self._value(item))
            if self._misfits == count == MAX_MISFITS:
                cause = "It does not begin like a log, so the rest was not read."
                yield Problem(self._name, "", cause)
                return
        if not count:
            yield Problem(self._name, "", f"It is empty. {ACCEPTED}")

    def read_part(self) -> Read:
        """Of a file that another leads to. Only what can be a part of that run is taken."""
        for item in json_values(self._text.chunks):
            yield from guarded(self._name, item.where, self._part(item))

    def _part(self, item: Value) -> Read:
        if item.broken:
            yield Problem(self._name, item.where, item.broken)
        elif atif.matches(fields := mapping(item.value)) or claude_code.matches(fields):
            self._gathers(fields, item)

    def _value(self, item: Value) -> Read:
        value, where = item.value, item.where
        if isinstance(value, list) and objects(value[:1]) and is_message(value[0]):
            value = {"messages": value}
        if isinstance(value, list) and objects(value[:1]) and trace_of(value[0]):
            value = {"spans": value}
        if not isinstance(value, dict):
            yield self._misfit(where, "It is not a JSON object.")
        elif isinstance(value.get("simulations"), list) and value["simulations"]:
            for number, run in enumerate(tau2_bench.simulations(value), 1):
                where = f"simulation {number}"
                yield from guarded(self._name, where, self._value(Value(where, run)))
        elif not self._gathers(value, item):
            run = {key.strip().lower(): field for key, field in value.items()}
            if found := next((candidate for candidate in FORMATS if candidate.matches(run)), None):
                yield from arrival(self._name, where, partial(found.read, run))
            else:
                fields = listed(value) or "none"
                yield self._misfit(where, f"It is no run in a known format (fields: {fields}).")

    def _gathers(self, value: Json, item: Value) -> bool:
        gathering, name = self._gathering, self._name
        if "messages" in value or "traj" in value:
            return False
        if claude_code.matches(value):
            gathering.add_line(name, value, item.size, self._text.path)
        elif is_message(value):
            gathering.add_message(name, item.where, value, item.size, item.array)
        elif trace_id := trace_of(value):
            gathering.add_span(name, trace_id, value, item.size)
        elif is_export(value):
            spans = [(trace_of(span), span) for span in spans_in(value)]
            for trace_id, span in (spans := [pair for pair in spans if pair[0]]):
                gathering.add_span(name, trace_id, span, item.size // len(spans))
            return bool(spans)
        elif atif.matches(value):
            gathering.add_document(name, item.where, value, item.size, self._text.path)
        else:
            return False
        return True

    def _misfit(self, where: str, found: str) -> Problem:
        self._misfits += 1
        return Problem(self._name, where, f"{found} {ACCEPTED}" if self._misfits == 1 else found)


def gathered_runs(gathering: Gathering) -> Read:
    idle: Counter[str] = Counter()
    fruitful = False
    for file, where, read in gathering.runs():
        if items := list(guarded(file, where, arrival(file, where, read))):
            fruitful = True
            yield from items
        else:
            idle[file] += 1
    for file, count in idle.items():
        note = f"Passed over {counted(count, 'trace or session', 'traces or sessions')}"
        yield Problem(
            file, "", f"{note} in which no model, tool or agent acted.", refused=not fruitful
        )
