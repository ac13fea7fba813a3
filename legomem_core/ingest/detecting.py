"""Which format each value of a file has. The content decides; the file's name has no say.

To add a format:

- With one object for each run, write a module in `formats/` with `matches` and `read`, and list it
  in `FORMATS` here.
- For a session on many lines, write one in `formats/sessions/` with `opens`, `continues` and
  `read`, and list it in `SESSIONS` in `line_runs.py`.
- If only its messages have their own shape, write one in `frameworks/` with `matches` and `read`,
  and list it in `_DIALECTS` in `messages/dialects.py`.

A reader hands its items to `Ledger.take`. Give it a sample in tests/ingest/producers.py: each of
the sample's fields is then renamed and nested, and the run must stay the same or say what was lost.
Banks store the ids that `identity.py` gives, so what a format passes to it may never change.
"""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from legomem_core.ingest.arrival import Read, arrival, guarded
from legomem_core.ingest.files.json_values import Value, json_values
from legomem_core.ingest.files.unpacking import Text
from legomem_core.ingest.formats import (
    atif,
    inspect_logs,
    magentic_one,
    mini_swe_agent,
    plain,
    swe_agent,
    tau2_bench,
    tau_bench,
)
from legomem_core.ingest.formats.otel import langfuse
from legomem_core.ingest.formats.otel.spans import is_export, spans_in, trace_of
from legomem_core.ingest.formats.sessions import claude_code
from legomem_core.ingest.gathering import Gathering, Waiting
from legomem_core.ingest.import_problem import Problem, listed
from legomem_core.ingest.line_runs import LineRuns
from legomem_core.ingest.messages.dialects import is_message
from legomem_core.ingest.messages.loose_values import Json, mapping, objects
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.strings import counted

FORMATS = (tau_bench, tau2_bench, inspect_logs, mini_swe_agent, swe_agent, magentic_one, plain)
"""Those in which one JSON object is one whole run. The others are gathered."""
MAX_MISFITS = 20
"""A file whose first values are all refused is no log, and the rest is not listed."""
ACCEPTED = (
    'Accepted: {"task": "...", "messages": [...], "success": true} or a bare list of messages '
    "(OpenAI chat or Responses, Anthropic, LangChain, AutoGen, Pydantic AI, AI SDK, ShareGPT); "
    "Claude Code; Codex; Gemini CLI; Qwen Code; SWE-agent; Inspect; tau-bench; tau2-bench; "
    "Magentic-One; ATIF; OpenTelemetry spans; Langfuse; what `legomem export` writes."
)


class Findings:
    """What an import has to remember from one file to the next."""

    def __init__(self, gathering: Gathering) -> None:
        self.gathering = gathering
        self._idle: Counter[str] = Counter()
        self._fruitful = False
        self._log = ""
        self._samples: Counter[str] = Counter()

    def runs(self, waiting: Iterable[Waiting]) -> Read:
        for file, where, read in waiting:
            if items := list(guarded(file, where, arrival(file, where, read))):
                self._fruitful = True
                yield from items
            else:
                self._idle[file] += 1

    def idle_files(self) -> Read:
        for file, count in self._idle.items():
            note = f"Passed over {counted(count, 'trace or session', 'traces or sessions')}"
            note += " in which no model, tool or agent acted."
            yield Problem(file, "", note, refused=not self._fruitful)

    def sample(self, file: str, fields: Json) -> Run:
        """Of an Inspect log, which is one file or the folder `samples` of an archive."""
        if (log := file.rpartition("/samples/")[0] or file) != self._log:
            self._log, self._samples = log, Counter()
        return inspect_logs.tell_apart(inspect_logs.read(fields), self._samples)


class LogFile:
    def __init__(self, text: Text, findings: Findings) -> None:
        self._text, self._name, self._findings = text, text.name, findings
        self._gathering = findings.gathering
        self._lines = LineRuns(text.name, findings.gathering.spool)
        self._misfits = 0

    def read(self) -> Read:
        text, lines, count = self._text, self._lines, 0
        for count, item in enumerate(json_values(text.chunks), 1):
            if item.broken:
                lines.add_broken(item)
                self._gathering.add_broken_line(self._name)
                hint = f" {ACCEPTED}" if count == 1 and "{" not in text.head[:2000] else ""
                yield Problem(self._name, item.where, item.broken + hint)
            else:
                yield from guarded(self._name, item.where, self._value(item))
            if lines.ended:
                yield from self._findings.runs(lines.take_ended())
            if self._misfits == count == MAX_MISFITS:
                cause = "It does not begin like a log, so the rest was not read."
                yield Problem(self._name, "", cause)
                return
        lines.end()
        yield from self._findings.runs(lines.take_ended())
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
        elif self._lines.takes_session_line(value, item):
            return
        elif "messages" in value or "traj" in value:
            yield from self._whole_run(value, item)
        elif isinstance(value.get("simulations"), list) and value["simulations"]:
            yield from self._each("simulation", tau2_bench.simulations(value))
        elif (samples := inspect_logs.samples(value)) is not None:
            yield from self._each("sample", samples)
        elif spans := _spans_listed_in(value):
            yield from self._spans(spans, item)
        elif not self._gathers(value, item):
            yield from self._whole_run(value, item)

    def _spans(self, spans: list[Json], item: Value) -> Read:
        traced = [(trace_id, span) for span in spans if (trace_id := trace_of(span))]
        for trace_id, span in traced:
            self._gathering.add_span(self._name, trace_id, span, item.size // len(spans))
        if lost := len(spans) - len(traced):
            cause = f"Left out {counted(lost, 'span')} without the id of a trace."
            yield Problem(self._name, item.where, cause)

    def _each(self, noun: str, runs: Iterable[object]) -> Read:
        for number, run in enumerate(runs, 1):
            where = f"{noun} {number}"
            yield from guarded(self._name, where, self._value(Value(where, run)))

    def _whole_run(self, value: Json, item: Value) -> Read:
        run = {key.strip().lower(): field for key, field in value.items()}
        for found in FORMATS:
            if found.matches(run):
                read = (
                    partial(self._findings.sample, self._name)
                    if found is inspect_logs
                    else found.read
                )
                yield from arrival(self._name, item.where, partial(read, run))
                return
        if not self._lines.takes_stray(value, item):
            self._gathering.add_broken_line(self._name)
            fields = listed(value) or "none"
            yield self._misfit(item.where, f"It is no run in a known format (fields: {fields}).")

    def _gathers(self, value: Json, item: Value) -> bool:
        gathering, name = self._gathering, self._name
        if claude_code.matches(value):
            gathering.add_line(name, value, item.size, self._text.path)
        elif is_message(value):
            self._lines.add_message(value, item)
        elif trace_id := trace_of(value):
            gathering.add_span(name, trace_id, value, item.size)
        elif atif.matches(value):
            gathering.add_document(name, item.where, value, item.size, self._text.path)
        else:
            return False
        return True

    def _misfit(self, where: str, found: str) -> Problem:
        self._misfits += 1
        return Problem(self._name, where, f"{found} {ACCEPTED}" if self._misfits == 1 else found)


def _spans_listed_in(value: Json) -> list[Json]:
    if "sessionId" in value and "uuid" in value:  # a session's line, of which there are many
        return []
    spans = list(spans_in(value)) if is_export(value) else langfuse.spans_in(value)
    return spans if any(map(trace_of, spans)) and not trace_of(value) else []
