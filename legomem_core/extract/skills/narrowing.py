"""A skill's steps as they were taken for one kind of request.

"Cancel my first meeting on Friday" and "Cancel all my meetings with Ana" are one skill. Told of
both at once, a small model searches by the wrong argument and picks the wrong item. So each wording
keeps how its runs called each action, and a request gets what the wordings with its outline agree
on. That only chooses among what the step says already, so a curator's edits hold.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from legomem_core.extract.skills.run_paths import RunPath, Visit
from legomem_core.extract.skills.slots import repeats
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.unit import Item, Step, Unit, Usage, ValueSource
from legomem_core.text.languages import is_foreign
from legomem_core.text.outline import request_traits, wants_all

Usages = Mapping[str, Sequence[Usage]]
"""By action."""
_MOST_RUNS = 8
"""Of one wording, that are read."""


def usages_of(paths: Sequence[RunPath]) -> list[Usage]:
    """Each different one once. They hold no value. A dialogue is not settled by its opening."""
    found: dict[str, Usage] = {}
    for path in paths[:_MOST_RUNS]:
        for visit in () if path.is_dialogue else path.visits:
            each = repeats(visit)
            sources = [
                ValueSource(
                    argument=source.argument,
                    kind=source.kind,
                    action=source.action,
                    holds=source.holds,
                    cues=source.cues,
                    day=source.day,
                    item=_item(visit, source),
                )
                for source in visit.calls[0].sources
            ]
            usage = Usage(action=visit.key.action, sources=sources, each=each)
            found[repr(usage)] = usage
    return list(found.values())


def _item(visit: Visit, source: ValueSource) -> Item:
    """Which of several the calls took."""
    own = [s for call in visit.calls for s in call.sources if s.argument == source.argument]
    items = {s.item for s in own}
    if source.kind == "request":
        return "every" if len({s.seal for s in own}) > 1 else ""
    return "every" if items >= {"first", "last"} else source.item if len(items) == 1 else "other"


def usages_for(skill: Unit, request: str) -> Usages:
    found: dict[str, list[Usage]] = defaultdict(list)
    wordings = [wording for wording in skill.wordings if wording.usages]
    if wordings and not is_foreign(request):
        for wording in wordings:
            if request_traits(wording.text) == request_traits(request):
                for usage in wording.usages:
                    found[usage.action].append(usage)
    return found


def narrowed(step: Step, usages: Usages, request: str) -> Step:
    own = usages.get(action_of_step(step), ()) if step.kind == "call" and step.origins else ()
    sources = (without_items(step) if usages else step).sources
    if not own:
        return step.model_copy(update={"sources": sources})
    passed: dict[str, list[ValueSource]] = defaultdict(list)
    for source in (source for usage in own for source in usage.sources):
        passed[source.argument].append(source)
    kept, arguments = [], dict(step.arguments)
    for name in dict.fromkeys(source.argument for source in sources):
        slots = [source for source in sources if source.argument == name]
        optional = 0 < sum(slot.runs for slot in slots) < len(step.origins)
        curated = slots[0].note or (name in arguments and slots[0].kind != "constant")
        if optional and not passed[name] and not curated:
            arguments.pop(name, None)
        else:
            runs = len(step.origins) if 2 * len(passed[name]) > len(own) else 0
            kept += _as_passed(slots, passed[name], runs)
    # A run whose look-up found one item does not show whether all were meant.
    chose_one = any(source.item for usage in own if not usage.each for source in usage.sources)
    listed = [place for place, source in enumerate(kept) if source.kind == "result"]
    each = step.each and ((bool(listed) and not chose_one) or any(usage.each for usage in own))
    if each and len(listed) == 1 and not kept[listed[0]].item and wants_all(request):
        kept[listed[0]] = kept[listed[0]].model_copy(update={"item": "every"})
    return step.model_copy(update={"sources": kept, "arguments": arguments, "each": each})


def _as_passed(
    slots: Sequence[ValueSource], passed: Sequence[ValueSource], runs: int
) -> list[ValueSource]:
    """`runs` is set when most runs passed the argument, which then loses its "if needed"."""
    places = {(source.kind, source.action) for source in passed}
    items = {source.item for source in passed} - {""}
    days = {source.day for source in passed}
    agreed: dict[str, object] = {"runs": runs} if runs else {}
    if items in ({"first"}, {"last"}, {"every"}):
        agreed["item"] = items.pop()
    if len(days) == 1:
        agreed["day"] = days.pop()
    if len(kinds := {source.holds for source in passed}) == 1 and places == {("request", "")}:
        agreed |= {"holds": kinds.pop(), "cues": sorted({c for s in passed for c in s.cues})}
    used = [slot for slot in slots if (slot.kind, slot.action) in places] or slots
    used = used[:1] if agreed.get("day") else used
    return [slot.model_copy(update=agreed) for slot in used]


def without_items(step: Step) -> Step:
    """The item that a skill's runs usually took may be the wrong one for this request."""
    sources = [source.model_copy(update={"item": ""}) for source in step.sources]
    return step.model_copy(update={"sources": sources})
