"""Which units are related, and how. By rules, and without comparing all pairs.

- `follows`: the other unit created a file, an address or an id that this one uses.
- `similar`: it shares about half the words of this one's request, particulars aside.
- `same entity`: it names the same person, file, address or id.

A link of the kind `caused by` is made when a run is kept: see `intake/learning.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from math import sqrt
from typing import Any

from legomem_core.checks.privacy.detail import PLACEHOLDER
from legomem_core.extract.tool_purpose import verb_of
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Link, LinkKind, Step, Unit
from legomem_core.text.dictionary import is_word
from legomem_core.text.particulars import generalised, mask, particulars
from legomem_core.text.sentences import SMALL_WORDS, stem, topics, words

_PER_KIND = 2
_KEYWORDS = 5
_SIMILAR = 0.5
_READ_PER_KEY = 40
"""Of the units that share a word. An entity that more share says nothing about any two."""
_MAKING = {"create", "export", "convert", "upload", "save", "book", "register", "write", "copy"}
_SLOTS = {"someone", "something", "file", "date", "time", "weekday", "number", "text", "duration"}


@dataclass(frozen=True)
class _Traits:
    scope: str
    topics: frozenset[str]
    entities: frozenset[str]
    made: frozenset[str]
    """The entities, other than people, that its calls brought into being."""


class Linking:
    def __init__(self, units: Iterable[Unit]) -> None:
        self._traits = {unit.id: _traits(unit) for unit in units}
        self._about: dict[str, list[str]] = defaultdict(list)
        self._naming: dict[str, list[str]] = defaultdict(list)
        for unit_id, traits in sorted(self._traits.items()):
            for topic in traits.topics:
                self._about[topic].append(unit_id)
            for entity in traits.entities:
                self._naming[entity].append(unit_id)

    def links(self, unit_id: str) -> list[Link]:
        """Only to units that everyone who may have this one may have too."""
        own = self._traits[unit_id]
        rare = [e for e in own.entities if len(self._naming[e]) <= _READ_PER_KEY]
        sharing = self._sharing(unit_id, rare, self._naming)
        likeness = {
            other: len(own.topics & theirs) / sqrt(len(own.topics) * len(theirs))
            for other in self._sharing(unit_id, own.topics, self._about)[:_READ_PER_KEY]
            if (theirs := self._traits[other].topics)
        }
        found: dict[LinkKind, Iterable[str]] = {
            "follows": (i for i in sharing if self._traits[i].made & (own.entities - own.made)),
            "similar": (i for i, like in Counter(likeness).most_common() if like >= _SIMILAR),
            "same entity": sharing,
        }
        links: dict[str, Link] = {}
        for kind, others in found.items():
            for other in list(islice((i for i in others if i not in links), _PER_KIND)):
                links[other] = Link(kind=kind, unit=other)
        return list(links.values())

    def keywords(self, unit: Unit) -> list[str]:
        """The rarest words of its task that are no particulars; failing those, its roles."""
        general = words(generalised(PLACEHOLDER.sub("", unit.task)))
        plain = [w.lower() for place, w in enumerate(general) if w.islower() or not place]
        kept = {stem(w): w for w in plain if w.isalpha() and w not in SMALL_WORDS | _SLOTS}
        rarest = sorted(kept, key=lambda topic: len(self._about.get(topic, ())))[:_KEYWORDS]
        return [word for topic, word in kept.items() if topic in rarest] or roles_of(unit)

    def _sharing(self, unit_id: str, keys: Iterable[str], by: Mapping[str, list[str]]) -> list[str]:
        """The others, first those that share the most and the rarest."""
        weights: dict[str, float] = defaultdict(float)
        for key in sorted(keys):
            for other in by[key][:_READ_PER_KEY]:
                weights[other] += 1 / len(by[key])
        scopes = ("", self._traits[unit_id].scope)
        others = (i for i in weights if i != unit_id and self._traits[i].scope in scopes)
        return sorted(others, key=lambda other: (-weights[other], other))


def roles_of(unit: Unit) -> list[str]:
    return list(dict.fromkeys(subtask.agent for subtask in unit.kept_subtasks))


def context_of(unit: Unit) -> str:
    """As in 'Done by calendar (list_events, move_event), then email (send_email).'"""
    parts = dict.fromkeys(
        f"{s.agent} ({', '.join(dict.fromkeys(step.tool or step.kind for step in s.steps))})"
        for s in unit.kept_subtasks
    )
    how = f"by {', then '.join(parts)}" if parts else "without a tool"
    return one_line(f"{unit.resolution.capitalize()} {how}.", 200)


def values_of(value: Any) -> Iterator[str]:
    """Every text and number in a call's arguments."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from values_of(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value)


def _traits(unit: Unit) -> _Traits:
    entities, made, used = _entities(unit.task), set[str](), set[str]()
    unread: list[Step] = []  # results are long, and are read only if something is made later
    for step in (step for subtask in unit.kept_subtasks for step in subtask.steps):
        named = _entities(" ; ".join(values_of(step.arguments)))
        if verb_of(step.tool) in _MAKING:
            # What the run had already used was there before it.
            used.update(*map(_used_in, unread))
            unread.clear()
            made |= {e for e in named if not e.isalpha()} - used
        unread.append(step)
        entities |= named
    about = topics(mask(PLACEHOLDER.sub("", unit.task))) - topics("someone something Monday")
    return _Traits(unit.scope, frozenset(about), frozenset(entities), frozenset(made))


def _used_in(step: Step) -> set[str]:
    return _entities(" ; ".join([*values_of(step.arguments), step.observation]))


def _entities(text: str) -> set[str]:
    """People, files, addresses and ids. Not days, times or amounts, nor what masking left."""
    found = particulars(PLACEHOLDER.sub("", text))
    named = (p for p in found if sum(map(str.isalpha, p)) > 2)
    return {e.rpartition("/")[2].casefold() for e in named if not (e.isalpha() and is_word(e))}
