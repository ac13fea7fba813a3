"""What each tool does and how it refuses, from the notes on all of a bank's runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from legomem_core.extract.tool_purpose import HARMLESS, closes_run, purpose_of
from legomem_core.extract.tools.general_tools import effect_of_command, tool_of
from legomem_core.records.strings import digest
from legomem_core.records.tools import (
    CallNote,
    KnownBy,
    Meaning,
    Reply,
    ReplyForm,
    RunNotes,
    ToolCorrection,
    ToolRow,
)
from legomem_core.records.trajectory import ToolDeclaration
from legomem_core.records.unit import Effect
from legomem_core.text.short_replies import suggests_nothing_found, suggests_refusal

_ENOUGH = 3
"""Calls or tasks, before a count says anything by itself."""
_MOST_FINE_REPLIES = 5


@dataclass
class _Counts:
    calls: int = 0
    arguments: Counter[str] = field(default_factory=Counter)
    forms: Counter[ReplyForm] = field(default_factory=Counter)
    sentences: Counter[tuple[ReplyForm, str]] = field(default_factory=Counter)
    retried: Counter[str] = field(default_factory=Counter)
    feeds: int = 0
    acknowledged: int = 0
    last: int = 0


class ToolTable:
    """Knowledge of one state of a bank."""

    def __init__(self, rows: Iterable[ToolRow] = (), constants: Iterable[str] = ()) -> None:
        self.rows = {row.action: row for row in rows}
        self.constants = frozenset(constants)
        """Digests of the ids, addresses and paths that are fixtures of the bank's world."""
        self._meanings = {
            (row.action, reply.text): reply.meaning
            for row in self.rows.values()
            for reply in row.replies
            if reply.meaning != "fine"
        }

    def effect(self, action: str) -> Effect:
        return row.effect if (row := self.rows.get(action)) else _guess(action)[0]

    def meaning(self, action: str, form: ReplyForm, sentence: str) -> Meaning:
        if form == "error":
            return "refusal"
        if form == "empty":
            return "nothing" if self.effect(action) == "reads" else "fine"
        return self._meanings.get((action, sentence), "fine")

    def meaning_of(self, note: CallNote) -> Meaning:
        return self.meaning(note.action, note.reply, note.sentence)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever extraction and the checks read, and not with mere counts."""
        effects = sorted(
            (r.action, r.effect) for r in self.rows.values() if r.effect != _guess(r.action)[0]
        )
        prose = {
            (r.action, p.text)
            for r in self.rows.values()
            for p in r.replies
            if p.known_by != "declared"
        }
        meanings = sorted(item for item in self._meanings.items() if item[0] in prose)
        return digest(repr([effects, meanings, sorted(self.constants)]))


class Tally:
    """Counts over runs. Adding a run takes time in proportion to that run alone."""

    def __init__(self, notes: Iterable[RunNotes] = ()) -> None:
        self._counts: dict[str, _Counts] = defaultdict(_Counts)
        self._declared: dict[str, ToolDeclaration] = {}
        self._unsourced: dict[str, dict[tuple[str, ReplyForm, str], set[str]]] = defaultdict(dict)
        for run in notes:
            self.add(run)

    def add(self, run: RunNotes) -> None:
        self._declared |= {declared.name: declared for declared in run.declared}
        for note in run.calls:
            counts = self._counts[note.action]
            counts.calls += 1
            counts.arguments.update(note.arguments)
            counts.forms[note.reply] += 1
            if note.sentence:
                counts.sentences[note.reply, note.sentence] += 1
                counts.retried[note.sentence] += note.retried
            counts.feeds += note.feeds
            counts.acknowledged += note.acknowledged
            counts.last += note.last
            for key in note.unsourced.values():
                reply = (note.action, note.reply, note.sentence)
                self._unsourced[key].setdefault(reply, set()).add(run.task)

    def table(self, corrections: Mapping[str, ToolCorrection] | None = None) -> ToolTable:
        used = set(map(tool_of, self._counts))
        actions = sorted({*self._counts, *(self._declared.keys() - used)})
        rows = [self._row(action, (corrections or {}).get(action)) for action in actions]
        known = ToolTable(rows)
        return ToolTable(rows, [key for key in self._unsourced if self._is_fixture(key, known)])

    def _is_fixture(self, key: str, known: ToolTable) -> bool:
        """Several tasks knew the value without being told, and it was never in vain.

        A look-up that finds something shows that the value exists. A change may accept any
        address, so it takes more tasks, and not one refusal.
        """
        found: set[str] = set()
        accepted: set[str] = set()
        in_vain = False
        for (action, form, sentence), tasks in self._unsourced[key].items():
            if known.meaning(action, form, sentence) != "fine":
                in_vain = True
            else:
                (found if known.effect(action) == "reads" else accepted).update(tasks)
        return len(found) >= 2 or (len(found | accepted) >= _ENOUGH and not in_vain)

    def _row(self, action: str, said: ToolCorrection | None) -> ToolRow:
        counts, declared = self._counts.get(action, _Counts()), self._declared.get(tool_of(action))
        effect, known_by = _effect(action, counts, declared)
        if said and said.effect:
            effect, known_by = said.effect, "curator"
        replies = [
            _reply(form, text, counts, effect, said.replies if said else {})
            for (form, text), _ in sorted(counts.sentences.items(), key=lambda i: (-i[1], i[0]))
        ]
        fine = [r for r in replies if r.meaning == "fine" and r.known_by != "curator"]
        unlisted = {reply.text for reply in fine[_MOST_FINE_REPLIES:]}
        properties = declared.parameters.get("properties") if declared else None
        return ToolRow(
            action=action,
            effect=effect,
            known_by=known_by,
            description=declared.description if declared else "",
            calls=counts.calls,
            arguments=dict.fromkeys(properties if isinstance(properties, dict) else (), 0)
            | dict(sorted(counts.arguments.items())),
            replies=[r for r in replies if r.meaning != "fine" or r.text not in unlisted],
        )


def _effect(
    action: str, counts: _Counts, declared: ToolDeclaration | None
) -> tuple[Effect, KnownBy]:
    guess, known_by = _guess(action)
    if known_by == "command":
        return guess, known_by
    if declared and declared.read_only is not None and guess != "ends":
        return ("reads" if declared.read_only else "changes"), "declared"
    inferred = _inferred(counts)
    if inferred != "unknown" and guess in (inferred, "unknown") and action == tool_of(action):
        return inferred, "inferred"
    return guess, known_by


def _inferred(counts: _Counts) -> Effect:
    answered = counts.calls - counts.forms["error"] - counts.forms["none"]
    worked = max(1, answered - sum(counts.retried.values()))
    if counts.calls >= _ENOUGH and counts.last >= 0.8 * counts.calls and not counts.acknowledged:
        return "ends"
    if counts.acknowledged >= 0.5 * worked and counts.feeds <= counts.acknowledged / 2:
        return "changes"
    fixed = max((n for (form, _), n in counts.sentences.items() if form == "sentence"), default=0)
    if fixed >= max(_ENOUGH, 0.8 * worked):
        return "changes"
    return "reads" if counts.feeds >= max(2, 0.3 * worked) else "unknown"


def _guess(action: str) -> tuple[Effect, KnownBy]:
    tool, _, command = action.partition(": ")
    if command:
        effect = effect_of_command(action)
        if effect != "unknown":
            return effect, "command"
    purpose = purpose_of(command or tool)
    if purpose == "hand off" or closes_run(tool, {}):
        return "ends", "guessed"
    if purpose == "unknown":
        return "unknown", "unknown"
    return ("reads" if purpose in HARMLESS else "changes"), "guessed"


def _reply(
    form: ReplyForm, text: str, counts: _Counts, effect: Effect, said: Mapping[str, Meaning]
) -> Reply:
    count = counts.sentences[form, text]
    meaning: tuple[Meaning, KnownBy]
    if form == "error":
        meaning = "refusal", "declared"
    elif digest(text) in said:
        meaning = said[digest(text)], "curator"
    else:
        meaning = _meaning(text, count, counts, effect)
    return Reply(text=text, count=count, meaning=meaning[0], known_by=meaning[1])


def _meaning(text: str, count: int, counts: _Counts, effect: Effect) -> tuple[Meaning, KnownBy]:
    """An agent that is refused tries the same call again, changed, and gets another reply."""
    retried = counts.retried[text]
    in_place_of_data = (
        counts.forms["data"] > 0 and counts.forms["data"] >= counts.forms["sentence"] / 4
    )
    if suggests_refusal(text) and (retried or effect == "changes" or in_place_of_data):
        return "refusal", "inferred" if retried else "guessed"
    if effect == "reads":
        if in_place_of_data and count >= _ENOUGH:
            return "nothing", "inferred"
        return ("nothing", "guessed") if suggests_nothing_found(text) else ("fine", "unknown")
    if retried >= max(2, 0.6 * count):
        return "refusal", "inferred"
    return "fine", "unknown"
