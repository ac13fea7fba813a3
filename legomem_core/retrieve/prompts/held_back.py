"""Memory that is held back until a run stalls or a call fails."""

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import BASELINES, Ask, Memory
from legomem_core.retrieve.prompts.offers import Offer, offer
from legomem_core.retrieve.prompts.render import SUBTASKS_HEADER, TASKS_HEADER
from legomem_core.retrieve.prompts.tool_examples import tool_examples
from legomem_core.retrieve.retrieval import Retrieval

_DETAILED = 2
"""Of the units that a role has in outline, how many it is shown in full."""


def in_trouble(retrieval: Retrieval, ask: Ask) -> Memory:
    options = retrieval.request.options
    if options.retriever in BASELINES:
        return Memory()
    budget = options.budget_for(ask.role)
    if ask.role == ORCHESTRATOR:
        details = _details(retrieval, TASKS_HEADER, retrieval.orchestrator, set())
        units, text = details.instructed(options).for_orchestrator(budget)
        given = [hit.given(ask.role, hit.task) for hit in units]
    else:
        subtasks, text = _at_error(retrieval, ask).instructed(options).for_agent(budget)
        given = [hit.given(ask.role, hit.description) for hit in subtasks]
    return Memory(text=text, given=given, once=options.two_tiers)


def _at_error(retrieval: Retrieval, ask: Ask) -> Offer:
    nothing, options = Offer(SUBTASKS_HEADER, [], []), retrieval.request.options
    if options.placement == "orchestrator":
        return nothing
    examples = tool_examples(retrieval.finder, retrieval.load, ask)
    shown = {found.entry.id for found in examples.candidates}
    details = _details(retrieval, SUBTASKS_HEADER, retrieval.agents.get(ask.role, nothing), shown)
    return Offer(
        SUBTASKS_HEADER,
        [*examples.candidates, *details.candidates],
        [*examples.renderings, *details.renderings],
    )


def _details(retrieval: Retrieval, header: str, outlined: Offer, shown: set[str]) -> Offer:
    options = retrieval.request.options
    first = outlined.candidates[: _DETAILED * options.two_tiers]
    return offer(header, [c for c in first if c.entry.id not in shown], "steps", retrieval.binder)
