"""The skills of one scope's units. Nothing here is stored."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from legomem_core.extract.skills.alignment import skill_id, skill_of
from legomem_core.extract.skills.grouping import group_runs
from legomem_core.extract.skills.run_paths import RunPath
from legomem_core.extract.skills.titles import with_titles
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.strings import digest
from legomem_core.records.unit import Unit


def distil_skills(
    paths: Iterable[RunPath], settled: Sequence[Unit] = (), taken: Collection[str] = ()
) -> list[Unit]:
    """A skill in `settled` keeps its id and its runs. No new skill gets an id in `taken`."""
    sound = sorted((path for path in paths if not path.is_lucky), key=lambda path: path.unit.id)
    by_source: Mapping[str, RunPath] = {s: path for path in sound for s in path.unit.sources}
    own = {
        skill.id: list(
            dict.fromkeys(_part(by_source[s], skill) for s in skill.sources if s in by_source)
        )
        for skill in settled
    }
    spoken_for = {source for skill in settled for source in skill.sources}
    free = [path for path in sound if spoken_for.isdisjoint(path.unit.sources)]
    skills = []
    used = {*taken, *own}
    for group in group_runs(free, {skill: paths for skill, paths in own.items() if paths}):
        if not any(path.visits for path in group.paths):
            continue
        unit_id = group.skill or skill_id(group, group.paths[0].unit.scope)
        while not group.skill and unit_id in used:
            unit_id = f"skill-{digest(unit_id)[:12]}"
        used.add(unit_id)
        skills.append(skill_of(group, unit_id))
    return with_titles(skills)


def _part(path: RunPath, skill: Unit) -> RunPath:
    """Of a dialogue with several requests, the one that this skill was made from."""
    shared = path.changes & {action_of_step(step) for step in skill.steps}
    return path.leading_to(min(shared)) if len(shared) == 1 < len(path.changes) else path
