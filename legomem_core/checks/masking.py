"""Personal details and secrets replaced by placeholders such as `[NAME_1]`.

A detail that is found once, in the unit or in its sources, is masked wherever it recurs. Only the
first 20,000 characters of each event of a source are searched.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, get_args

from legomem_core.checks.privacy.detail import PLACEHOLDER, Detail, Kind
from legomem_core.checks.privacy.detail_finder import Finder, source_texts
from legomem_core.checks.privacy.field_names import in_field
from legomem_core.checks.unit_texts import all_steps, step_text
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Step, Subtask, Unit, ValueSource

_MOST_PASSES = 4


def mask(
    unit: Unit,
    sources: Sequence[Trajectory],
    kinds: Collection[Kind] = get_args(Kind),
    *,
    shown: Iterable[str] = (),
    identifying: bool = False,
) -> Unit:
    """One value has one placeholder in all fields. Masking again changes nothing.

    A value that stands in one of the `shown` texts stays. With `identifying`, so does a given name
    alone, which may be an ordinary word.
    """
    open_text = "\n".join(shown)

    def hides(value: str, detail: Detail) -> bool:
        if detail.kind not in kinds or (identifying and not detail.identifies):
            return False
        return not (
            value in open_text and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", open_text)
        )

    for _ in range(_MOST_PASSES):
        # Masking one detail can lay bare another that it overlapped.
        masked = _Masker(unit, sources, hides).unit(unit)
        if masked == unit:
            break
        unit = masked
    return unit


def masked_like(before: Unit, unit: Unit, sources: Sequence[Trajectory]) -> Unit:
    """`unit` with as much masked as an earlier version of it had."""
    kinds = masked_kinds(before.to_json())
    return mask(unit, sources, kinds) if kinds else unit


def masked_kinds(stored_unit: str) -> set[Kind]:
    """Secrets may be masked alone. Any other placeholder shows that all kinds were."""
    masked = {kind for kind, _ in PLACEHOLDER.findall(stored_unit)}
    return set(get_args(Kind)) if masked - {"SECRET"} else masked


def own_texts(unit: Unit) -> list[str]:
    own = [unit.task, *unit.plan, unit.answer, unit.reflections, unit.notes, *unit.tags]
    own += [unit.context, unit.when, *unit.keywords, *(wording.text for wording in unit.wordings)]
    own += [f"{subtask.description}\n{subtask.observations}" for subtask in unit.subtasks]
    return own + [step_text(placed.step) for placed in all_steps(unit)]


class _Masker:
    """The sources' values are numbered first, so that a step restored from a source, or typed
    again after masking, gets the placeholders that the rest of the unit has."""

    def __init__(
        self, unit: Unit, sources: Sequence[Trajectory], hides: Callable[[str, Detail], bool]
    ) -> None:
        own = own_texts(unit)
        self._hides = hides
        self._finder = Finder(source_texts(sources))
        self._placeholders: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        for value, (kind, _) in self._finder.known.items():
            self._placeholder(value, kind)
        for kind, number in PLACEHOLDER.findall("\n".join(own)):
            self._counts[kind] = max(self._counts[kind], int(number))
        self._finder.learn(own)

    def unit(self, unit: Unit) -> Unit:
        changes: dict[str, Any] = self._fields(unit, "task", "answer", "reflections", "notes")
        changes |= self._fields(unit, "context", "when")
        changes["keywords"] = self._keywords(unit.keywords)
        changes["plan"] = [self._text(line) for line in unit.plan]
        changes["tags"] = [self._text(tag) for tag in unit.tags]
        changes["wordings"] = [w.model_copy(update=self._fields(w, "text")) for w in unit.wordings]
        changes["subtasks"] = [self._subtask(subtask) for subtask in unit.subtasks]
        return unit.model_copy(update=changes)

    def _keywords(self, keywords: list[str]) -> list[str]:
        """They are in small letters, and may be a piece of a detail, which nothing gives away."""
        known = self._finder.known.items() if keywords else ()
        hidden = " ".join(
            value for value, found in known if self._hides(value, Detail(0, 0, *found))
        )
        pieces = set(re.findall(r"\w+", hidden.casefold()))
        return [word for word in map(self._text, keywords) if word.casefold() not in pieces]

    def _subtask(self, subtask: Subtask) -> Subtask:
        changes = self._fields(subtask, "description", "observations")
        return subtask.model_copy(update={**changes, "steps": list(map(self._step, subtask.steps))})

    def _step(self, step: Step) -> Step:
        arguments = {name: self._value(value, name) for name, value in step.arguments.items()}
        changes: dict[str, Any] = self._fields(step, "thought", "text", "observation")
        if step.is_general:
            changes["sources"] = list(map(self._slot, step.sources))
        return step.model_copy(update={**changes, "arguments": arguments})

    def _slot(self, source: ValueSource) -> ValueSource:
        choices = list(map(self._text, source.choices))
        return source.model_copy(
            update={**self._fields(source, "form", "note"), "choices": choices}
        )

    def _fields(self, record: object, *names: str) -> dict[str, str]:
        return {name: self._text(getattr(record, name)) for name in names}

    def _value(self, value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {self._text(key): self._value(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, field) for item in value]
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        masked = self._text(str(value), in_field(field, str(value)))
        return value if masked == str(value) else masked

    def _text(self, text: str, also: Iterable[Detail] = ()) -> str:
        pieces, position = [], 0
        for detail in self._finder.find(text, also) if text else []:
            if self._hides(text[detail.start : detail.end], detail):
                value = self._whole(text, detail)
                pieces += [text[position : detail.start], self._placeholder(value, detail.kind)]
                position = detail.end
        return "".join([*pieces, text[position:]])

    def _whole(self, text: str, detail: Detail) -> str:
        """The value, also when the text was shortened in the middle of it."""
        value = text[detail.start : detail.end]
        if value in self._finder.known or "…" not in text[detail.end : detail.end + 3]:
            return value
        return next((known for known in self._finder.known if known.startswith(value)), value)

    def _placeholder(self, value: str, kind: Kind) -> str:
        key = value if kind == "SECRET" else "".join(filter(str.isalnum, value.casefold()))
        key = f"{kind} {key}"
        if key not in self._placeholders:
            self._counts[kind] += 1
            self._placeholders[key] = f"[{kind}_{self._counts[kind]}]"
        return self._placeholders[key]
