"""From the units chosen for a role to its hits and its prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from legomem_core.records.recall import Form, RetrievalOptions, SubtaskHit, UnitHit
from legomem_core.records.strings import digest
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.bound import Binder
from legomem_core.retrieve.prompts.budget import Fitted, Rendering, block, estimate_tokens, fit
from legomem_core.retrieve.prompts.forms import SUBTASK_FORMS, UNIT_FORMS
from legomem_core.retrieve.prompts.render import CITE, DETAILS, DISCREET, Detail
from legomem_core.retrieve.ranking.diversity import Candidate


@dataclass(frozen=True)
class Offer:
    """What is chosen for a role, before its budget has had a say."""

    header: str
    candidates: Sequence[Candidate]
    renderings: Sequence[Rendering]
    labelled: bool = False

    def instructed(self, options: RetrievalOptions) -> "Offer":
        """With what the options have to say to the role, on the header's line."""
        if not (options.discreet or options.cite):
            return self
        header = self.header + DISCREET * options.discreet + CITE * options.cite
        pairs = zip(self.candidates, self.renderings, strict=True)
        labelled = [partial(_labelled, found.entry, rendering) for found, rendering in pairs]
        renderings = labelled if options.cite else self.renderings
        return Offer(header, self.candidates, renderings, options.cite)

    def for_orchestrator(self, budget: int) -> tuple[list[UnitHit], str]:
        fields, prompt = self._within(budget)
        return [UnitHit(**shared, task=found.entry.text) for found, shared in fields], prompt

    def for_agent(self, budget: int) -> tuple[list[SubtaskHit], str]:
        fields, prompt = self._within(budget)
        hits = [
            SubtaskHit(
                **shared,
                description=found.entry.text,
                via_parent=found.searched.id != found.entry.id,
            )
            for found, shared in fields
        ]
        return hits, prompt

    def fitted(self, budget: int) -> list[Fitted]:
        return fit(self.renderings, self.header, budget)

    def _within(self, budget: int) -> tuple[list[tuple[Candidate, dict[str, Any]]], str]:
        fitted = self.fitted(budget)
        given = enumerate(zip(self.candidates, fitted, strict=False), 1)
        fields = [(found, _hit_fields(found, rank, shown)) for rank, (found, shown) in given]
        for found, shared in fields if self.labelled else ():
            shared["label"] = _label(found.entry)
        return fields, block(self.header, [shown.text for shown in fitted])


def bound_offer(
    header: str, candidates: Sequence[Candidate], write: Callable[[Entry, Detail], str]
) -> Offer:
    def text(entry: Entry, level: int) -> str:
        return write(entry, DETAILS[level])

    return Offer(header, candidates, [cache(partial(text, c.entry)) for c in candidates])


def offer(header: str, candidates: Sequence[Candidate], form: Form, binder: Binder) -> Offer:
    """Units with their own values. A skill has none, so its steps are bound in any form."""
    return Offer(header, candidates, [partial(_text, c.entry, form, binder) for c in candidates])


def _text(entry: Entry, form: Form, binder: Binder, level: int) -> str:
    thoughts = binder.thoughts
    if entry.revision.kind == "skill" and form != "outline":
        whole = binder.whole if form == "steps" else binder.plan
        return (binder.subtask if entry.subtask else whole)(entry, DETAILS[level])
    if (level, thoughts, form) not in entry.renderings:
        entry.renderings[level, thoughts, form] = (
            SUBTASK_FORMS[form](entry.subtask, DETAILS[level], thoughts)
            if entry.subtask
            else UNIT_FORMS[form](entry.unit, DETAILS[level], thoughts)
        )
    return entry.renderings[level, thoughts, form]


def _label(entry: Entry) -> str:
    """Short, and the same in every block of a run."""
    return f"m{digest(entry.id)[:4]}"


def _labelled(entry: Entry, rendering: Rendering, level: int) -> str:
    return rendering(level).replace(": ", f": [{_label(entry)}] ", 1)


def _hit_fields(found: Candidate, rank: int, shown: Fitted) -> dict[str, Any]:
    entry, ranking = found.entry, found.ranking
    return {
        "id": entry.id,
        "unit": entry.revision.unit_id,
        "revision": entry.revision.id,
        "status": entry.revision.status,
        "resolution": entry.unit.resolution,
        "rank": rank,
        "score": ranking.score(found.row),
        "parts": ranking.parts(found.row),
        "query": ranking.query,
        "matched": ranking.matched(found.searched),
        "text": shown.text,
        "tokens": estimate_tokens(shown.text),
        "shortened": shown.shortened,
        "content_digest": entry.content_digest,
        "link": found.link,
    }
