"""Why a unit was not given."""

from collections.abc import Mapping, Sequence
from itertools import chain

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import NotFoundError
from legomem_core.records.recall import BASELINES, Reason, WhyNot
from legomem_core.records.revision import Revision
from legomem_core.records.strings import compact_json, one_line, storable
from legomem_core.records.unit import ADVICE, Subtask, Unit
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.offers import Offer
from legomem_core.retrieve.ranking.diversity import Candidate, near_copies
from legomem_core.retrieve.ranking.finder import DEEPEST_RANK, Finder
from legomem_core.retrieve.ranking.scoring import Ranking
from legomem_core.retrieve.retrieval import Retrieval


def why_not(
    retrieval: Retrieval, heads: Mapping[str, Revision], asked: str, role: str | None
) -> WhyNot:
    if asked in heads and heads[asked].kind in ADVICE:
        return _why_not_advice(retrieval, heads[asked].unit)
    if asked in heads:
        if role in (None, ORCHESTRATOR) or retrieval.request.options.retriever in BASELINES:
            return _why_not_unit(retrieval, heads[asked].unit)
        return WhyNot(reason="role", message="Full-task units go to the orchestrator alone.")
    quoted = compact_json(asked)
    likely = heads.get(asked.rpartition(".")[0])
    revisions = chain([likely] if likely else [], map(heads.__getitem__, heads))
    for unit in (revision.unit for revision in revisions if quoted in revision.body):
        for subtask in unit.subtasks:
            if subtask.id == asked:
                return _why_not_subtask(retrieval, unit, subtask, role)
    raise NotFoundError(f"This bank has no unit or subtask {storable(asked)}.")


def _why_not_advice(retrieval: Retrieval, unit: Unit) -> WhyNot:
    if barred := _barred(retrieval.finder, unit, unit.id):
        return barred
    if not retrieval.finder.advice:
        return WhyNot(reason="baseline", message="These options give no rule and no pitfall.")
    message = f"It goes by its pin ({unit.pin}), and not by similarity."
    short = " Pitfalls are given while there is room, the commonest first."
    return WhyNot(reason="pin", message=message + short * (unit.kind == "pitfall"))


def _why_not_unit(retrieval: Retrieval, unit: Unit) -> WhyNot:
    finder, options = retrieval.finder.explaining(unit.id), retrieval.request.options
    if barred := _barred(finder, unit, unit.id):
        return barred
    if options.placement == "agents":
        return WhyNot(reason="placement", message="This placement gives the orchestrator nothing.")
    found = _in(finder.unit_ranking, unit.id)
    rank = finder.rank_of(found, finder.eligible())
    unseen = unit.id not in retrieval.finder.shelf.row_of
    if unseen and rank and rank <= options.k_for(ORCHESTRATOR):
        message = f"It would be at rank {rank}, but the index of a large bank missed it."
        return _placed("rank", message, found, rank)
    if options.retriever == "synapse" and _is_among(found.entry, finder.units):
        if not _is_among(found.entry, retrieval.orchestrator.candidates):
            return _placed("baseline", "The bank holds no source run of it to show.", found, rank)
    elif options.retriever == "awm" and not _is_among(
        found.entry, retrieval.orchestrator.candidates
    ):
        message = "AWM gives the workflows of whole clusters, each shown as its nearest unit."
        return _placed("baseline", message, found, rank)
    limits = options.k_for(ORCHESTRATOR), options.budget_for(ORCHESTRATOR), finder.floor
    return _outcome(found, rank, retrieval.orchestrator, *limits)


def _why_not_subtask(
    retrieval: Retrieval, unit: Unit, subtask: Subtask, role: str | None
) -> WhyNot:
    request, options = retrieval.request, retrieval.request.options
    asked = role or request.role or subtask.agent
    if subtask.rejected:
        return WhyNot(reason="status", message="This subtask is rejected.")
    finder = retrieval.finder.explaining(unit.id)
    if barred := _barred(finder, unit, subtask.id):
        return barred
    if asked != subtask.agent or request.role not in (None, asked):
        other = request.role if asked == subtask.agent else asked
        return WhyNot(reason="role", message=f"It belongs to {subtask.agent}, not to {other}.")
    if options.placement == "orchestrator":
        return WhyNot(reason="placement", message="This placement gives agents nothing.")
    if options.retriever in BASELINES:
        return WhyNot(reason="baseline", message="This baseline gives no subtask units.")
    if request.searches_subtasks:
        return _not_found_by_steps(retrieval, finder, subtask)
    return _not_inherited(retrieval, finder, unit, subtask)


def _barred(finder: Finder, unit: Unit, asked_id: str) -> WhyNot | None:
    if unit.id not in finder.index.advice and unit.id not in finder.shelf.row_of:
        subject = "It" if asked_id == unit.id else "Its full-task unit"
        message = f"{subject} is {unit.status}, and only approved units are given."
        return WhyNot(reason="status", message=message)
    if message := finder.options.bars(unit.standing):
        return WhyNot(reason="scope", message=message)
    if not finder.left_out.isdisjoint([asked_id, unit.id, *unit.sources]):
        return WhyNot(reason="left out", message="This query leaves it out.")
    if skill := finder.covered.get(unit.id):
        title = one_line(finder.index.skills.entries[skill].text, 80)
        message = f"The skill “{title}” ({skill}) stands for it, and is searched in its place."
        return WhyNot(reason="skill", message=message)
    if unit.kind == "skill" and finder.options.uses_single_runs:
        return WhyNot(reason="baseline", message="These options give only units of single runs.")
    return None


def _not_inherited(retrieval: Retrieval, finder: Finder, unit: Unit, subtask: Subtask) -> WhyNot:
    options = retrieval.request.options
    for place, found in enumerate(retrieval.finder.inherited().get(subtask.agent, []), 1):
        if found.entry.id == subtask.id:
            limits = options.k_for(subtask.agent), options.budget_for(subtask.agent), 0
            return _outcome(found, place, retrieval.agents[subtask.agent], *limits)
    parent = _in(finder.unit_ranking, unit.id)
    rank = finder.rank_of(parent, finder.eligible())
    message = (
        "Vanilla gives only subtasks of the retrieved full-task units,"
        f" and its parent, {_at(rank)}, was not retrieved."
    )
    return _placed("parent", message, parent, rank)


def _not_found_by_steps(retrieval: Retrieval, finder: Finder, subtask: Subtask) -> WhyNot:
    options, role = retrieval.request.options, subtask.agent
    rankings: list[Ranking] = [
        finder.subtask_ranking(step) for step in retrieval.steps if step.agent == role
    ]
    if not rankings:
        return WhyNot(reason="role", message=f"No step was given to its role, {role}.")
    found = max((_in(ranking, subtask.id) for ranking in rankings), key=lambda each: each.score)
    rank = finder.rank_of(found, finder.eligible_subtasks(found.ranking.shelf, role))
    limits = options.k_for(role), options.budget_for(role), finder.agent_floor
    return _outcome(found, rank, retrieval.agents[role], *limits)


def _outcome(
    found: Candidate, rank: int | None, offer: Offer, count: int, budget: int, floor: float
) -> WhyNot:
    if _is_among(found.entry, offer.candidates[: len(offer.fitted(budget))]):
        return _placed("given", "It was given.", found, rank)
    if _is_among(found.entry, offer.candidates):
        message = f"It was chosen, but even shortened it does not fit in {budget:,} tokens."
        return _placed("budget", message, found, rank)
    if found.score < floor:
        message = f"It scores {found.score:.3f}, under the floor of {floor:g}."
        return _placed("floor", message, found, rank)
    deserved = rank is not None and rank <= count
    if deserved and any(near_copies(found.entry, c.entry) for c in offer.candidates):
        message = f"At rank {rank}, it nearly repeats a given unit and yielded to a different one."
        return _placed("near-copy", message, found, rank)
    if deserved and not found.entry.role and found.entry.unit.resolution != "done":
        message = f"At rank {rank}, it yielded to a task that was done, to set beside the refusals."
        return _placed("near-copy", message, found, rank)
    message = f"It is {_at(rank)}, and others took the {count} places."
    return _placed("rank", message, found, rank)


def _in(ranking: Ranking, entry_id: str) -> Candidate:
    row = ranking.shelf.row_of[entry_id]
    return Candidate(ranking.shelf.entries[row], ranking, row)


def _at(rank: int | None) -> str:
    return f"at rank {rank:,}" if rank else f"beyond rank {DEEPEST_RANK:,}"


def _is_among(entry: Entry, candidates: Sequence[Candidate]) -> bool:
    return any(candidate.entry.id == entry.id for candidate in candidates)


def _placed(reason: Reason, message: str, found: Candidate, rank: int | None) -> WhyNot:
    score, parts = found.ranking.score(found.row), found.ranking.parts(found.row)
    return WhyNot(reason=reason, message=message, rank=rank, score=score, parts=parts)
