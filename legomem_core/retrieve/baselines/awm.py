"""The AWM baseline: units are clustered, and each cluster is summed up as subtask workflows."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.strings import as_reply, counted, one_line
from legomem_core.records.unit import Step
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.offers import Offer
from legomem_core.retrieve.prompts.render import DETAILS, ends
from legomem_core.retrieve.ranking.diversity import Candidate
from legomem_core.retrieve.ranking.finder import Finder
from legomem_core.text.particulars import generalised_among

HEADER = "Workflows that solved similar tasks before. Fill in the values of your own task."
_SUMMED_UP = 30
"""Members of a cluster that its workflow is made from."""

Cluster = tuple[Candidate, list[Entry]]
Kind = Sequence[Entry]
"""The subtasks of a cluster that one role did with the same tools."""


def nearest_clusters(finder: Finder) -> list[Cluster]:
    """Each with its member nearest to the task. A unit in no cluster is a cluster of its own."""
    ranking, eligible, shelf = finder.unit_ranking, finder.eligible(), finder.shelf
    rows = ranking.best(eligible, len(eligible), finder.floor)
    if not rows:
        return []
    labels = finder.index.clusters(finder.scorer.vectors(shelf))
    found: dict[int, Cluster] = {}
    for row in rows:
        label = int(labels[row]) if labels[row] >= 0 else -1 - row
        if len(found) == finder.options.k_for(ORCHESTRATOR):
            break
        if label not in found:
            members = (
                np.flatnonzero(eligible & (labels == label)) if label >= 0 else np.array([row])
            )
            members = members[np.argsort(shelf.tie_breaks[members])][:_SUMMED_UP]
            nearest = Candidate(shelf.entries[row], ranking, row)
            found[label] = nearest, [shelf.entries[member] for member in members]
    return list(found.values())


def workflows(clusters: Sequence[Cluster], role: str | None, count: int) -> Offer:
    """For one role, or with None for the orchestrator."""
    summed = [(nearest, members, _common(members, role)) for nearest, members in clusters]
    shown = [item for item in summed if item[2] or role is None][:count]
    renderings = [partial(_render, members, kinds, role) for _, members, kinds in shown]
    return Offer(HEADER, [nearest for nearest, _, _ in shown], renderings)


def _common(members: Sequence[Entry], role: str | None) -> list[Kind]:
    """The commonest kinds, in the order in which they usually come."""
    places: dict[tuple[str, ...], list[tuple[int, Entry]]] = {}
    for member in members:
        for place, child in enumerate(member.children):
            if role in (None, child.role):
                places.setdefault((child.role, *child.procedure[1:]), []).append((place, child))
    commonest = sorted(places.values(), key=len, reverse=True)[:6]
    commonest.sort(key=lambda seen: sum(place for place, _ in seen) / len(seen))
    return [[child for _, child in seen] for seen in commonest]


def _typical(entries: Sequence[Entry]) -> Entry:
    counts = Counter(entry.masked for entry in entries)
    return max(entries, key=lambda entry: counts[entry.masked])


def _render(members: Sequence[Entry], kinds: Sequence[Kind], role: str | None, level: int) -> str:
    detail = DETAILS[level]
    lines = []
    for kind in kinds:
        wording = one_line(_wording(kind), detail.line)
        lines += [wording, *_calls(kind, detail.line)] if role else [f"{kind[0].role}: {wording}"]
    example = one_line(_wording(members), detail.task)
    title = f"Workflow from {counted(len(members), 'task')} such as: {example}"
    return "\n".join([title, *ends(lines, detail.lines)])


def _wording(entries: Sequence[Entry]) -> str:
    return generalised_among(_typical(entries).text, [entry.text for entry in entries])


def _calls(kind: Kind, longest: int) -> list[str]:
    """An argument is a slot, unless several subtasks all gave it one short value."""
    steps = [step for entry in kind for step in entry.steps]

    def shown(call: Step, name: str) -> Any:
        value = call.arguments[name]
        same = all(s.arguments.get(name) == value for s in steps if s.tool == call.tool)
        return value if same and len(kind) > 1 and len(str(value)) <= longest else f"<{name}>"

    shapes = (
        as_reply({"tool": s.tool, "arguments": {name: shown(s, name) for name in s.arguments}})
        if s.kind == "call"
        else f"{s.kind} the user"
        for s in _typical(kind).steps
    )
    return list(dict.fromkeys(shapes))
