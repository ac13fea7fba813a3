"""What a study's runs show. Errors are counted apart, and never as failed tasks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from legomem_core.bank.shipped_files import SHIPPED_STUDIES
from legomem_core.records.runs import statistics
from legomem_core.records.runs.run import LONE, TEAM
from legomem_core.records.runs.statistics import Estimate
from legomem_core.records.strings import counted
from legomem_core.records.unit import ADVICE, kind_of
from legomem_core.study.arms import DEFAULT, READY
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.experiment.study_manifest import Line, Manifest

Pair = tuple[Line, Line]
"""Of one task and seed: the arm that is held against, then the other."""


@dataclass(frozen=True)
class Contrast:
    arm: str
    against: str
    pairs: list[Pair]

    @cached_property
    def _differences(self) -> list[Fraction]:
        return _by_task((new.task, _won(new) - _won(old)) for old, new in self.pairs)

    @property
    def difference(self) -> Estimate:
        return statistics.difference(self._differences)

    @cached_property
    def p(self) -> float:
        return statistics.sign_flip_test(self._differences)

    @property
    def fixed(self) -> list[Pair]:
        return [(old, new) for old, new in self.pairs if _won(new) > _won(old)]

    @property
    def broke(self) -> list[Pair]:
        return [(old, new) for old, new in self.pairs if _won(new) < _won(old)]


@dataclass(frozen=True)
class Group:
    """The runs of one team on seen families, or on unseen ones. The two are never pooled."""

    manifest: Manifest
    team: str
    seen: bool
    lines: list[Line]

    @property
    def label(self) -> str:
        families = "Seen families" if self.seen else "Unseen families"
        return families + (f", team {self.team}" if len(self.manifest.models) > 1 else "")

    @property
    def arms(self) -> list[str]:
        ran = {line.arm for line in self.lines}
        return [arm.name for arm in self.manifest.study.arms if arm.name in ran]

    def name(self, arm: str) -> str:
        """As every table and sentence calls it. Two arms of one study never share a name."""
        if arm == "vanilla" and DEFAULT in self.arms:
            return "Vanilla"
        if arm == DEFAULT and self.manifest.study.agent != TEAM:  # only a team has variants
            return "Default"
        taken = arm in READY and READY[arm].title in self.arms
        return READY[arm].title if arm in READY and not taken else arm

    @property
    def levels(self) -> list[int]:
        return sorted({self.manifest.tasks[line.task].level for line in self.lines})

    def judged(self, arm: str, level: int | None = None) -> list[Line]:
        lines = (line for line in self.lines if line.arm == arm and line.outcome != "error")
        return [line for line in lines if level in (None, self.manifest.tasks[line.task].level)]

    def errors(self, arm: str) -> int:
        return sum(line.arm == arm and line.outcome == "error" for line in self.lines)

    def rate(self, arm: str, level: int | None = None) -> Estimate | None:
        """The mean over tasks of the share of a task's seeds that passed."""
        lines = self.judged(arm, level)
        return statistics.rate(_by_task((ln.task, _won(ln)) for ln in lines)) if lines else None

    def contrast(self, arm: str, against: str) -> Contrast | None:
        old = {(line.task, line.seed): line for line in self.judged(against)}
        pairs = [
            (old[ln.task, ln.seed], ln) for ln in self.judged(arm) if (ln.task, ln.seed) in old
        ]
        return Contrast(arm, against, pairs) if pairs and arm != against else None

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Each arm against the baseline, and the default against the random control."""
        wanted = [(arm, self.manifest.study.baseline) for arm in self.arms]
        found = (self.contrast(*names) for names in dict.fromkeys([*wanted, (DEFAULT, "random")]))
        return [contrast for contrast in found if contrast]

    def curve(self, arm: str) -> list[float]:
        """The success rate so far after each task, in the study's order."""
        place = {task: number for number, task in enumerate(self.manifest.tasks)}
        lines = sorted(self.judged(arm), key=lambda line: place[line.task])
        shares = _by_task((line.task, _won(line)) for line in lines)
        return [float(total / count) for count, total in enumerate(accumulate(shares), 1)]


@dataclass(frozen=True)
class Results:
    folder: Folder
    manifest: Manifest
    lines: list[Line]
    strays: int = 0
    """How many lines of the file are of no run that the study planned."""

    @classmethod
    def of(cls, folder: Folder) -> "Results":
        manifest, lines = folder.manifest(), folder.lines()
        planned = list(filter(manifest.plans, lines))
        return cls(folder, manifest, planned, len(lines) - len(planned))

    @property
    def title(self) -> str:
        return self.manifest.study.title or self.folder.path.name

    @property
    def scripted(self) -> bool:
        return any(line.scripted for line in self.lines)

    @property
    def left(self) -> int:
        return self.manifest.planned - sum(line.outcome != "error" for line in self.lines)

    @property
    def untried(self) -> int:
        """Of the runs that are left, those that did not end in an error either."""
        return self.manifest.planned - len(self.lines)

    @property
    def shipped(self) -> bool:
        return self.folder.path.parent == SHIPPED_STUDIES

    @property
    def incomplete(self) -> str:
        """Nobody can resume a shipped study."""
        state = "Cut short" if self.shipped else "Unfinished"
        return f"{state}: {len(self.lines):,} of {self.manifest.planned:,} runs"

    @cached_property
    def groups(self) -> list[Group]:
        lines = defaultdict(list)
        for line in self.lines:
            lines[line.team, self.manifest.tasks[line.task].seen].append(line)
        wanted = [(team, seen) for team in self.manifest.models for seen in (True, False)]
        return [Group(self.manifest, *key, lines[key]) for key in wanted if key in lines]

    def facts(self) -> list[str]:
        """Who ran what, with which memory."""
        study, memory = self.manifest.study, self.manifest.memory
        models = dict.fromkeys(name for team in self.manifest.models.values() for name in team)
        split = "chosen" if study.tasks.ids else study.tasks.split
        tasks = counted(len(self.manifest.tasks), f"{split} task")
        who = {TEAM: "A team of agents", LONE: "A lone agent"}.get(study.agent, study.agent)
        times = counted(len(study.seeds), "run")
        facts = [
            f"{who} on {', '.join(models)}. It is given {tasks} of the suite "
            f"{study.tasks.suite}, with {times} of each in every arm."
        ]
        if self.shipped:
            facts.insert(0, f"Recorded on {self.manifest.started:%Y-%m-%d}, and not on this bank.")
        if memory:
            count = sum(kind_of(unit) not in ADVICE for unit in memory.units)
            units = f"{counted(count, 'unit')} ({memory.subtask_units:,} subtasks)"
            growing = ", growing with each success" * study.memory.stream
            facts.append(f"Memory: {units} from {memory.origin}{growing}.")
        if study.options:
            facts.append(f"Options: {', '.join(f'{n} = {v}' for n, v in study.options.items())}.")
        return facts

    def warnings(self) -> list[str]:
        errors = sum(line.outcome == "error" for line in self.lines)
        again = "" if self.shipped else " Resuming the study tries them again."
        found = {
            "Scripted: no model made these runs, and they are no model's result.": self.scripted,
            f"{self.incomplete} were made. Arms may have met different tasks, so go by the paired "
            "differences.": self.untried,
            f"{counted(errors, 'run')} ended in an error. Errors count neither as passed nor as "
            f"failed.{again}": errors,
            f"Left out: {counted(self.strays, 'line')} of runs.jsonl with a task, arm, seed or "
            "team that the study does not have.": self.strays,
        }
        return [warning for warning, applies in found.items() if applies]


def unlike(one: Manifest, other: Manifest) -> str:
    """A warning for whoever compares the rates of two studies, or nothing."""
    differences = {
        "tasks": one.tasks.keys() != other.tasks.keys(),
        "models": list(one.models.values()) != list(other.models.values()),
        "seeds": one.study.seeds != other.study.seeds,
        "limits": one.study.limits != other.study.limits,
        "retrieval options": one.study.options != other.study.options,
        "memory": (one.memory and one.memory.digest) != (other.memory and other.memory.digest),
        "prompts or tools": one.code.digest != other.code.digest,
    }
    listed = ", ".join(what for what, differs in differences.items() if differs)
    return f"These studies differ in their {listed}. Any of that can move a rate." if listed else ""


def _won(line: Line) -> int:
    return int(line.outcome == "success")


def _by_task(scores: Iterable[tuple[str, int]]) -> list[Fraction]:
    by_task: dict[str, list[int]] = defaultdict(list)
    for task, score in scores:
        by_task[task].append(score)
    return list(map(_mean, by_task.values()))


def _mean(scores: Sequence[int]) -> Fraction:
    return Fraction(sum(scores), len(scores))
