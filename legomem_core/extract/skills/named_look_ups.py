"""Look-ups of a skill between which the request chooses.

"If the rainfall is high" and "if the wind speed is high" are one skill, whose runs called a tool
for each. Given the commoner one as its first step, a small model checks the wrong thing and acts on
it. So where a skill's own runs show that the request names the tool, the tool is a slot too.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from legomem_core.extract.skills.support import STEP_SHARE, Support, main_runs
from legomem_core.extract.tool_purpose import HARMLESS, purpose_of, tool_words, verb_of
from legomem_core.extract.tools.general_tools import tool_of
from legomem_core.records.unit import Step, Unit
from legomem_core.text.sentences import topics

Supported = Sequence[tuple[Step, Support]]
Choice = dict[str, set[str]]
"""Each tool, with the words of its name that tell it from the others."""


def with_named_look_ups(
    skill: Unit, shown: Supported, request: str, called: Collection[str] = ()
) -> Supported:
    """The look-ups that this request names, in place of those that other requests named."""
    for choice in _choices(skill):
        own = [pair for pair in shown if pair[0].tool in choice and not pair[0].branch]
        if not own:
            continue
        said, by_tool = topics(request), {step.tool: step for step, _ in own}
        named = [tool for tool, name in choice.items() if name <= said]
        first, support = own[0]
        steps = [
            by_tool.get(tool) or first.model_copy(update={"tool": tool, "thought": ""})
            for tool in named or [tool for tool in choice if tool in called]
        ]
        chosen = [(step, Support(support.runs, [])) for step in steps or [_open_step(choice)]]
        at, rest = shown.index(own[0]), [pair for pair in shown if pair not in own]
        shown = [*rest[:at], *chosen, *rest[at:]]
    return shown


def _open_step(choice: Choice) -> Step:
    text = "Look up only what your task names. Other tasks named what these give: "
    return Step(kind="tell", text=f"{text}{', '.join(choice)}.")


def _choices(skill: Unit) -> Iterator[Choice]:
    """Tools with the same arguments, each called for only some requests, which all name it."""
    wordings = [wording for wording in skill.wordings if wording.usages]
    requests: dict[frozenset[str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for wording in wordings:
        for usage in wording.usages:
            arguments = frozenset(source.argument for source in usage.sources)
            requests[arguments][usage.action].add(wording.text)
    for alike in requests.values():
        names = {
            action: _name_of(action)
            for action, texts in alike.items()
            if len(texts) < len(wordings) and _can_be_exchanged(action, skill)
        }
        shared = set.intersection(*names.values()) if names else set()
        choice = {
            tool: own
            for tool, name in names.items()
            if (own := name - shared) and all(own <= topics(text) for text in alike[tool])
        }
        if len(choice) > 1:
            yield choice


def _name_of(tool: str) -> set[str]:
    return topics(" ".join(word for word in tool_words(tool) if word != verb_of(tool)))


def _can_be_exchanged(action: str, skill: Unit) -> bool:
    """It only reads, has no fixed value or curator's note, and no other step uses its result."""
    steps = skill.steps
    if action != tool_of(action) or any(s.action == action for step in steps for s in step.sources):
        return False
    if not (own := [step for step in steps if step.tool == action]):
        # The skill has kept only its name.
        return purpose_of(action) in HARMLESS and _is_too_rare_for_a_step(action, skill)
    return all(
        step.effect == "reads"
        and step.origins
        and not (step.arguments or any(source.note for source in step.sources))
        for step in own
    )


def _is_too_rare_for_a_step(action: str, skill: Unit) -> bool:
    """A commoner one has no step only because a curator deleted it, or has not approved it."""
    main = main_runs(skill)
    calling = (w for w in skill.wordings if any(usage.action == action for usage in w.usages))
    return len(main & {run for wording in calling for run in wording.runs}) < STEP_SHARE * len(main)
