"""The one text that a lone agent is given."""

from collections.abc import Sequence

from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.recall import BASELINES, LONE_AGENT, LoneMemory
from legomem_core.retrieve.prompts.advice import advice_block, advice_for
from legomem_core.retrieve.prompts.bound import LONE_HEADER
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.retrieve.prompts.offers import bound_offer, offer
from legomem_core.retrieve.prompts.render import TASKS_HEADER
from legomem_core.retrieve.ranking.diversity import Candidate
from legomem_core.retrieve.retrieval import Retrieval

_MOST_CHANGES = 3
_NEARLY_AS_GOOD = 0.6
"""Of the best score. A procedure that fits much less would only be followed by mistake."""


def lone_memory(retrieval: Retrieval) -> LoneMemory:
    options, conversation = retrieval.request.options, retrieval.request.conversation
    budget = options.budget_for(LONE_AGENT)
    if options.retriever in BASELINES:
        units, text = retrieval.orchestrator.for_orchestrator(options.budget)
        return LoneMemory(text=text, units=units)
    count = options.k_for(LONE_AGENT)
    if options.single_runs or options.form != "usual":
        form = "steps" if options.form == "usual" else options.form
        chosen = retrieval.finder.units[:count]
        found = offer(TASKS_HEADER, chosen, form, retrieval.binder)
    else:
        chosen = _distinct(retrieval.finder.units, count)
        found = bound_offer(LONE_HEADER, chosen, retrieval.binder.whole)
    found = found.instructed(options)
    in_play = dict.fromkeys(sorted(conversation.refused), "The last call of it failed.")
    given = found.candidates[: len(found.fitted(budget))]
    for candidate in given:
        steps = sorted(candidate.entry.unit.steps, key=lambda step: step.effect != "changes")
        for action in (action_of_step(step) for step in steps if step.kind == "call"):
            in_play.setdefault(action, f"A step of {candidate.entry.id} calls it.")
    for action in sorted(conversation.called):
        in_play.setdefault(action, "The agent has called it.")
    if not given:
        pinned = (e.unit.pin for e in retrieval.finder.advice if e.revision.kind == "rule")
        in_play |= {
            p.tool: "Nothing tells which tools will be used." for p in pinned if p and p.tool
        }
    advice = advice_for(retrieval.finder.advice, None, in_play)
    block = advice_block(advice)
    pitfalls = sum(estimate_tokens(a.text) for a in advice if a.kind == "pitfall")
    units, text = found.for_orchestrator(budget - pitfalls * (budget > 2 * pitfalls))
    return LoneMemory(text="\n\n".join(filter(None, [text, block])), units=units, advice=advice)


def _distinct(found: Sequence[Candidate], count: int) -> list[Candidate]:
    """Each adds an action to those before it, and together they name only a few changes."""
    chosen: list[Candidate] = []
    changes: set[str] = set()
    seen: list[tuple[str, ...]] = []
    for candidate in found:
        entry = candidate.entry
        fits = candidate.link or candidate.score >= _NEARLY_AS_GOOD * found[0].score
        if chosen and (
            not fits or entry.procedure in seen or len(changes | entry.changes) > _MOST_CHANGES
        ):
            continue
        chosen.append(candidate)
        changes |= entry.changes
        seen.append(entry.procedure)
    return chosen[:count]
