"""How many runs stand behind each line of a skill, and which differ."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from legomem_core.records.revision import Revision
from legomem_core.records.unit import Step, Unit

STEP_SHARE = 0.25
"""What this share of a skill's runs did is distilled as a step."""


class Support(NamedTuple):
    runs: list[str]
    differing: list[str]
    """Runs that could have taken the step and did not."""

    @property
    def share(self) -> float:
        """A step that a curator wrote has no run, and is always taken."""
        return len(self.runs) / (len(self.runs) + len(self.differing)) if self.runs else 1

    def __str__(self) -> str:
        if not self.runs:
            return "written by a curator"
        total = len(self.runs) + len(self.differing)
        return f"{len(self.runs):,} of {total:,} run{'s' * (total != 1)}"


def supports(skill: Unit) -> list[Support]:
    """For each of `skill.steps`. A branch counts among all runs, any other step among those that
    took the main way."""
    taken = [_runs_of(step) for step in skill.steps]
    main = main_runs(skill)
    return [
        Support(
            list(runs), [r for r in skill.sources if r not in runs and (step.branch or r in main)]
        )
        for step, runs in zip(skill.steps, taken, strict=True)
    ]


def main_runs(skill: Unit) -> set[str]:
    """Those that took the main way, and no branch."""
    return {run for step in skill.steps if not step.branch for run in _runs_of(step)}


def _runs_of(step: Step) -> dict[str, None]:
    return dict.fromkeys(origin.trajectory for origin in step.origins)


def with_runs_of(unit: Unit, fresh: Unit) -> Unit:
    """An edited skill or pitfall, with the runs of a new distillation behind its own lines."""
    by_line: dict[object, list[Step]] = defaultdict(list)
    for step in fresh.steps:
        by_line[step.kind, step.tool, step.command].append(step)

    def supported(step: Step) -> Step:
        runs = _runs_of(step).keys()
        alike = by_line[step.kind, step.tool, step.command]
        same = max(alike, key=lambda other: len(runs & _runs_of(other).keys()), default=None)
        if same is None or runs.isdisjoint(_runs_of(same)):
            return step
        counts = {(s.argument, s.kind): s.runs for s in same.sources}
        sources = [
            s.model_copy(update={"runs": counts.get((s.argument, s.kind), s.runs)})
            for s in step.sources
        ]
        origins = sorted(same.origins, key=lambda origin: origin not in step.origins[:1])
        return step.model_copy(update={"origins": origins, "sources": sources})

    subtasks = [
        s.model_copy(update={"steps": list(map(supported, s.steps))}) for s in unit.subtasks
    ]
    return unit.model_copy(
        update={"sources": fresh.sources, "wordings": fresh.wordings, "subtasks": subtasks}
    )


def revision_without(revision: Revision, gone: Set[str]) -> Revision:
    if gone.isdisjoint(revision.sources):
        return revision
    unit = without_runs(revision.unit, gone)
    return replace(revision, sources=unit.sources, body=unit.to_json())


def without_runs(unit: Unit, gone: Set[str]) -> Unit:
    """A skill or a pitfall that no longer rests on these runs, and has none of their words."""

    def step_without(step: Step) -> Step | None:
        origins = [origin for origin in step.origins if origin.trajectory not in gone]
        quotes = step.kind == "decline" and step.origins[:1] != origins[:1]
        if quotes or (step.origins and not origins):
            return None
        sources = [s.model_copy(update={"runs": min(s.runs, len(origins))}) for s in step.sources]
        return step.model_copy(update={"origins": origins, "sources": sources})

    wordings = (
        w.model_copy(update={"runs": [r for r in w.runs if r not in gone]}) for w in unit.wordings
    )
    kept = [wording for wording in wordings if wording.runs]
    # An example of a request may be the purged run's own, unless other runs were asked the same.
    quoted = len(kept) < len(unit.wordings) and unit.when.startswith("For requests such as “")
    subtasks = [
        subtask.model_copy(update={"steps": list(filter(None, map(step_without, subtask.steps)))})
        for subtask in unit.subtasks
    ]
    return unit.model_copy(
        update={
            "sources": [source for source in unit.sources if source not in gone],
            "subtasks": subtasks,
            "wordings": kept,
            "when": "" if quoted else unit.when,
        }
    )
