"""The pass that organises what has been recorded. It only proposes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from legomem_core.bank.bank import Bank
from legomem_core.bank.curation.linking import Linking, context_of, roles_of
from legomem_core.checks.similarity import SimilarityIndex, signature
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.stored.amendment import Amendment
from legomem_core.records.strings import counted
from legomem_core.records.unit import LIVE, Unit


def organise(bank: Bank, progress: Progress = unwatched) -> list[Amendment]:
    """Propose merges, and keywords, tags, context and links, for pending and approved units."""
    heads = bank.store.heads()
    units = [
        heads[i].unit for i in sorted(heads) if heads[i].status in LIVE and heads[i].kind == "run"
    ]
    progress(0, len(units))
    linking, found = Linking(units), []
    for done, unit in enumerate(units):
        progress(done, len(units))
        found.append(_described(unit, linking))
    return bank.amendments.propose([*_merges(units), *found], replacing=("merge", "links"))


def _described(unit: Unit, linking: Linking) -> Amendment:
    linked = {link.unit for link in unit.links}
    links = [link for link in linking.links(unit.id) if link.unit not in linked]
    if unit.keywords:
        reason = "It has neighbours that it is not linked to yet."
        return Amendment(kind="links", unit=unit.id, reason=reason, links=links)
    return Amendment(
        kind="links",
        unit=unit.id,
        reason="It has not been organised yet.",
        keywords=linking.keywords(unit),
        context=context_of(unit),
        tags=roles_of(unit),
        links=links,
    )


def _merges(units: Sequence[Unit]) -> Iterator[Amendment]:
    """Near-duplicates with the same calls and standing. An approved one with a lesson is kept."""
    similar = SimilarityIndex()
    for unit in units:
        similar.put(signature(unit))
    leaders: dict[str, str] = {}
    groups: dict[object, list[Unit]] = defaultdict(list)
    for unit in units:
        if unit.id not in leaders:
            leaders |= dict.fromkeys(similar.group(unit.id), unit.id)
        calls = tuple((s.agent, step.tool) for s in unit.kept_subtasks for step in s.steps)
        groups[leaders[unit.id], unit.standing, calls].append(unit)
    for group in groups.values():
        kept, *rest = sorted(group, key=lambda u: (u.status != "approved", not u.reflections))
        # One that has a lesson of its own is more than a copy.
        if copies := [other.id for other in rest if other.reflections in kept.reflections]:
            reason = (
                f"The same calls, for the same kind of request, as {counted(len(copies), 'other')}."
            )
            yield Amendment(kind="merge", unit=kept.id, reason=reason, absorbs=copies)
