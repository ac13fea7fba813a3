"""How the runs of a skill ended when they made no change: refusals, hand-offs and plain answers."""

from collections.abc import Sequence

from legomem_core.extract.skills.run_paths import RunPath
from legomem_core.extract.skills.slots import general_step
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Origin, Step
from legomem_core.text.sentences import topics

NOTHING_DUE = "If what you find does not call for the change, make none, and say what you found."
ANSWER = "Answer from what you found."
_MOST_REFUSALS = 3
_MOST_READ = 60
_REFUSAL_LIMIT = 220


def branch_steps(paths: Sequence[RunPath], skill_changes: bool) -> list[Step]:
    steps = _refusals(paths)
    handed = [(path, visit) for path in paths for visit in path.visits if visit.hands_off]
    if same := [pair for pair in handed if pair[1].key == handed[0][1].key]:
        steps.append(general_step(same).model_copy(update={"branch": True, "each": False}))
    answered = [_ending(path) for path in paths if path.unit.resolution == "answered"]
    if answered:
        text = NOTHING_DUE if skill_changes else ANSWER
        step = Step(kind="tell", text=text, origins=answered, branch=skill_changes)
        steps.insert(len(steps) * skill_changes, step)
    return steps


def _ending(path: RunPath) -> Origin:
    origins = [origin for step in path.unit.steps for origin in step.origins]
    return origins[-1] if origins else Origin(trajectory=path.unit.sources[0], event=0)


def _refusals(paths: Sequence[RunPath]) -> list[Step]:
    """The reasons that most runs gave, each in the words of the run that is most like the others.

    A run's first refusal has the reason. Later ones only repeat that it cannot be done.
    """
    firsts = (
        (path, next((s for s in path.unit.steps if s.kind == "decline"), None)) for path in paths
    )
    found = [(path, step, topics(step.text)) for path, step in firsts if step]
    steps: list[Step] = []
    while found and len(steps) < _MOST_REFUSALS:
        alike = [[f for f in found if _alike(f[2], about)] for _, _, about in found[:_MOST_READ]]
        best = max(range(len(alike)), key=lambda index: (len(alike[index]), -len(found[index][2])))
        (path, step, _), same = found[best], alike[best] or [found[best]]
        if len(same) < 2 and steps:
            break
        # Its own run comes first, so that a purge can tell whose words these are.
        origins = [
            *step.origins[:1],
            *(o for _, s, _ in same if s is not step for o in s.origins[:1]),
        ]
        text = one_line(path.words.prose(step.text), _REFUSAL_LIMIT)
        steps.append(Step(kind="decline", text=text, origins=origins, branch=True))
        taken = {id(s) for _, s, _ in same}
        found = [each for each in found if id(each[1]) not in taken]
    return steps


def _alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= max(3, 0.3 * len(one | other))
