"""The one text that a lone agent is given."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf

from legomem_core.extract.tool_purpose import verb_of
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.recall import BASELINES, LONE_AGENT, LoneMemory
from legomem_core.retrieve.prompts.advice import HEADER, PITFALL_BUDGET, advice_block, advice_for
from legomem_core.retrieve.prompts.bound import DUE, FINISHED, LONE_HEADER, Binder
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.retrieve.prompts.offers import Offer, bound_offer, offer
from legomem_core.retrieve.prompts.render import BARE, TASKS_HEADER
from legomem_core.retrieve.ranking.diversity import Candidate
from legomem_core.retrieve.ranking.named_actions import named_actions
from legomem_core.retrieve.retrieval import Retrieval
from legomem_core.text.outline import asks_for_change
from legomem_core.text.sentences import stem, words

_DUE_LINE = re.compile(rf"^(?:Step \d+ \({DUE}.*|{re.escape(FINISHED)})", re.MULTILINE)
_NEEDED = (0.6, 0.6, 0.6, 0.75)
"""By the number of changes that the text would name, the share of the best score that a further
procedure needs. One that fits much less would only be followed by mistake."""


def lone_memory(retrieval: Retrieval) -> LoneMemory:
    options = retrieval.request.options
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
        if asks_for_change(retrieval.request.task):
            chosen = _change_first(chosen)
        if chosen and chosen[0].entry.changes and retrieval.binder.knows_request(chosen[0].entry):
            chosen = [found for found in chosen if found is chosen[0] or found.link]
        found = _with_whole_steps(chosen, retrieval.binder, budget)
    found = found.instructed(options)
    best = found.candidates[: min(1, len(found.fitted(budget)))]
    advice = advice_for(retrieval.finder.advice, None, _tools_in_play(retrieval, best))
    pitfalls = estimate_tokens(advice_block([each for each in advice if each.kind == "pitfall"]))
    units, text = found.for_orchestrator(budget - pitfalls * (budget > 2 * pitfalls))
    text = "\n\n".join(filter(None, [text, advice_block(advice)]))
    due = _DUE_LINE.search(units[0].text) if units else None
    return LoneMemory(text=text, units=units, advice=advice, due=due[0] if due else "")


def _change_first(chosen: list[Candidate]) -> list[Candidate]:
    """A run whose look-up found nothing to change is the start of the procedure that does."""
    if chosen and not (best := chosen[0].entry).changes and best.unit.resolution != "declined":
        for longer in chosen:
            if longer.entry.changes and best.actions and best.actions < longer.entry.actions:
                return [longer, *(found for found in chosen if found is not longer)]
    return chosen


def _with_whole_steps(chosen: Sequence[Candidate], binder: Binder, budget: int) -> Offer:
    """A procedure with steps missing misleads. So the best stays whole, and the others shrink to
    outlines. Only a procedure that does not fit by itself is cut."""
    found = bound_offer(LONE_HEADER, chosen, binder.whole)
    if not chosen:
        return found

    def best(level: int) -> str:
        return found.renderings[0](min(level, BARE - 1))

    def other(place: int, level: int) -> str:
        return (
            found.renderings[place](level) if level < BARE else binder.outline(chosen[place].entry)
        )

    whole = replace(found, renderings=[best, *(partial(other, i) for i in range(1, len(chosen)))])
    if whole.fitted(budget - PITFALL_BUDGET - estimate_tokens(HEADER)):
        return whole
    return replace(found, candidates=chosen[:1], renderings=found.renderings[:1])


def _tools_in_play(retrieval: Retrieval, given: Sequence[Candidate]) -> dict[str, str]:
    """Each with the reason, the most pressing first. `given` is the best procedure, if any."""
    conversation, advice = retrieval.request.conversation, retrieval.finder.advice
    if not advice:
        return {}
    pinned = {pin.tool for entry in advice if (pin := entry.unit.pin) and pin.tool}
    in_play = dict.fromkeys(sorted(conversation.refused), "The last call of it failed.")
    turns = conversation.latest or [retrieval.request.task]
    said = {stem(word) for turn in turns for word in words(turn)}
    rivals = {*pinned, *(change for found in given for change in found.entry.changes)}
    for action, share in sorted(named_actions(rivals, turns).items()):
        if share == 1 and stem(verb_of(action)) in said:
            in_play.setdefault(action, "The conversation names it.")
    for candidate in given:
        steps = sorted(candidate.entry.unit.steps, key=lambda step: step.effect != "changes")
        for action in (action_of_step(step) for step in steps if step.kind == "call"):
            in_play.setdefault(action, f"A step of {candidate.entry.id} calls it.")
    for action in sorted(conversation.called):
        in_play.setdefault(action, "The agent has called it.")
    for rule in (entry.unit for entry in advice if not given and entry.revision.kind == "rule"):
        if rule.pin and rule.pin.tool:
            in_play.setdefault(rule.pin.tool, "Nothing tells which tools will be used.")
    return in_play


def _distinct(found: Sequence[Candidate], count: int) -> list[Candidate]:
    """Each adds an action to those before it, and together they name only a few changes."""
    chosen: list[Candidate] = []
    changes: set[str] = set()
    seen: list[tuple[str, ...]] = []
    for candidate in found:
        entry = candidate.entry
        named = len(changes | entry.changes)
        needed = _NEEDED[named] * found[0].score if named < len(_NEEDED) else inf
        if chosen and (
            entry.procedure in seen or not (candidate.link or candidate.score >= needed)
        ):
            continue
        chosen.append(candidate)
        changes |= entry.changes
        seen.append(entry.procedure)
    return chosen[:count]
