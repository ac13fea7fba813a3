"""What a skill is called, and the line that says when to use it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import PurePath

from legomem_core.extract.skills.run_paths import RunPath
from legomem_core.extract.skills.support import supports
from legomem_core.extract.tool_purpose import HARMLESS, purpose_of_step, tool_phrase
from legomem_core.extract.tools.general_tools import phrase_of_command
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Step, Unit
from legomem_core.text.sentences import capitalised, sentences, topics

_TITLE_LIMIT = 200
_EXAMPLE_LIMIT = 170
_ENDINGS = {"declined": "decline", "handed off": "decline or hand over"}


def phrase_of(step: Step) -> str:
    return (
        phrase_of_command(step.command)
        if step.command
        else tool_phrase(step.tool.rpartition(".")[2])
    )


def with_titles(skills: Sequence[Unit]) -> list[Unit]:
    """Each is called by its changes, and by as much more as tells it from the others."""
    namesakes: dict[str, list[list[str]]] = defaultdict(list)
    candidates = list(map(_titles, skills))
    for titles in candidates:
        namesakes[titles[0]].append(titles)

    def chosen(titles: list[str]) -> str:
        rivals = [other for other in namesakes[titles[0]] if other is not titles]
        own = (title for at, title in enumerate(titles) if all(r[at] != title for r in rivals))
        return one_line(capitalised(next(own, titles[-1])), _TITLE_LIMIT)

    return [_titled(skill, chosen(own)) for skill, own in zip(skills, candidates, strict=True)]


def _titled(skill: Unit, title: str) -> Unit:
    subtasks = [
        s.model_copy(update={"description": s.description or title}) for s in skill.subtasks
    ]
    return skill.model_copy(update={"task": title, "subtasks": subtasks})


def _titles(skill: Unit) -> list[str]:
    """From the shortest to the fullest."""
    pairs = zip(skill.steps, supports(skill), strict=True)
    calls = [(s, support.share) for s, support in pairs if s.kind == "call" and not s.branch]
    looks = [(s, share) for s, share in calls if purpose_of_step(s) in HARMLESS]
    acts = [(s, share) for s, share in calls if purpose_of_step(s) not in HARMLESS]
    # Work in a shell has many commands that only some of its runs needed.
    changes = [s for s, share in acts if share >= 0.5 or not s.command] or [s for s, _ in acts]
    usual = [s for s, share in looks if share >= 0.7] or [s for s, _ in looks]
    first = _listed(usual[:3], " and ")
    if not changes:
        ending = _ENDINGS.get(skill.resolution, "answer without a change")
        return [f"{first}, then {ending}" if first else ending] * 4
    made = _listed(changes, ", then ")
    files = (s.arguments.get(v.argument) for s in changes for v in s.sources if v.holds == "path")
    made += "".join(f" ({PurePath(str(file)).name})" for file in islice(filter(None, files), 1))
    fixed = [
        v for s in changes for v in s.arguments.values() if isinstance(v, str) and 0 < len(v) < 30
    ]
    exactly = f"{made} ({', '.join(fixed[:2])})" if fixed else made
    return [made, exactly, *(f"{first}, then {end}" if first else end for end in (made, exactly))]


def _listed(steps: Sequence[Step], last: str) -> str:
    phrases = list(dict.fromkeys(map(phrase_of, steps)))
    return last.join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def when_to_use(paths: Sequence[RunPath], changes: str) -> str:
    """The most typical request, and the most typical of those that are unlike it."""
    whole = [path for path in paths if not path.is_part] or paths
    counts = Counter(path.request for path in whole)
    first = {path.request: path for path in reversed(whole)}
    about = {request: topics(request) for request, _ in counts.most_common(60)}
    usual = Counter(topic for found in about.values() for topic in found)
    usual.update(dict.fromkeys(topics(changes), len(about)))

    def typical(request: str) -> float:
        return sum(usual[topic] - 1 for topic in about[request]) / (len(about[request]) + 4)

    chosen: list[str] = []
    for request in sorted(about, key=typical, reverse=True):
        if all(2 * len(about[request] & about[c]) < len(about[request] | about[c]) for c in chosen):
            chosen.append(request)
    examples = dict.fromkeys(_example(first[request]) for request in chosen[:2])
    return f"For requests such as {' or '.join(f'“{example}”' for example in examples)}"


def _example(path: RunPath) -> str:
    said = sentences(path.words.prose(path.unit.task)) or [""]
    while len(said) > 1 and len(" ".join(said)) > _EXAMPLE_LIMIT and path.is_dialogue:
        said.pop()
    return one_line(" ".join(said), _EXAMPLE_LIMIT)
