"""A study's results as tables, which the page, the command and the exports all show."""

from dataclasses import dataclass
from statistics import mean

from legomem_core.records.runs.run import TEAM
from legomem_core.records.runs.statistics import Estimate, holm
from legomem_core.records.runs.suite import OFFICE
from legomem_core.study.arms import DEFAULT, READY
from legomem_core.study.report import published
from legomem_core.study.report.findings import p_value, passes
from legomem_core.study.report.results import Contrast, Group, Results
from legomem_core.study.suites import OFFICEBENCH

NOTHING = "–"


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def all_tables(results: Results) -> list[Table]:
    tables = [kind(group) for group in results.groups for kind in OF_A_GROUP]
    return [table for table in [*tables, published_table(results)] if table.rows]


def arms_table(group: Group) -> Table:
    return Table(
        f"{group.label}: the arms",
        "An arm is one way of giving memory, and the arms differ in nothing else. A family is a "
        "kind of task; it is seen if the memory comes from other tasks of that kind.",
        ["Arm", "What is given", "In files"],
        [[group.name(arm), group.manifest.study.arm(arm).meaning, arm] for arm in group.arms],
    )


def success_table(group: Group) -> Table:
    levels = group.levels if len(group.levels) > 1 else []
    notes = {
        "In brackets is the range in which the true rate probably lies (Wilson's 95% interval).": 1,
        "A level is the suite's own grade of a task; higher is harder.": levels,
        "Counts are of runs, one for each seed. A rate is the mean over tasks of each task's share "
        "of passed runs.": len(group.manifest.study.seeds) > 1,
    }
    return Table(
        f"{group.label}: tasks passed",
        " ".join(note for note, applies in notes.items() if applies),
        ["Arm", "All tasks", *(f"Level {level}" for level in levels), "Errors"],
        [
            [group.name(a), *(_rate(group, a, n) for n in [None, *levels]), str(group.errors(a))]
            for a in group.arms
        ],
    )


def paired_table(group: Group) -> Table:
    adjusted = holm([contrast.p for contrast in group.contrasts])
    return Table(
        f"{group.label}: paired differences",
        "On the tasks that both arms ran. Fixed: passed only in this arm. Broke: passed only in "
        "the other. Points are of the pass rate, with Agresti and Min's 95% interval. p is how "
        "often chance alone gives so large a difference (the exact sign-flip test; McNemar's for "
        "one seed), and Holm's p allows for all the rows of this table.",
        ["Arm", "Against", "Tasks", "Fixed", "Broke", "Difference", "p", "Holm's p"],
        [
            [
                *map(group.name, (c.arm, c.against)),
                *map(str, _counts(c)),
                _points(c.difference),
                *map(p_value, (c.p, allowed)),
            ]
            for c, allowed in zip(group.contrasts, adjusted, strict=True)
        ],
    )


def cost_table(group: Group) -> Table:
    means = ("steps", "failed_steps", "prompt_tokens", "completion_tokens")
    rows = []
    for arm in group.arms:
        if lines := group.judged(arm):
            steps, failed, read, written = (mean(getattr(ln, n) for ln in lines) for n in means)
            given = mean(len(line.units) for line in lines)
            reused = len({unit for line in lines for unit in line.units})
            figures = f"{steps:.1f} {failed:.1f} {read:,.0f} {written:,.0f} {given:.1f} {reused:,}"
            rows.append([group.name(arm), *figures.split()])
    return Table(
        f"{group.label}: cost of a run",
        "Means of one run. A step is a tool call, or the handing out of a subtask. Tokens read are "
        "summed over all requests, cached or not. Given counts the units and skills in a run's "
        "prompts, and Distinct the different ones over all runs.",
        ["Arm", "Steps", "Failed steps", "Tokens read", "Tokens written", "Given", "Distinct"],
        rows,
    )


OF_A_GROUP = (arms_table, success_table, paired_table, cost_table)


def published_table(results: Results) -> Table:
    """Only beside a study like the paper's: a team that does office tasks."""
    study = results.manifest.study
    alike = study.agent == TEAM and study.tasks.suite in (OFFICE, OFFICEBENCH)
    names = dict.fromkeys("vanilla" if a.name == DEFAULT else a.name for a in study.arms)
    return Table(
        "Published in the LEGOMem paper: tasks passed on OfficeBench, by other models",
        published.NOTE,
        ["Arm", *published.TEAMS],
        [
            [READY[arm].title, *(f"{n:.2f}%" if n else NOTHING for n in published.SUCCESS[arm])]
            for arm in names
            if alike and arm in published.SUCCESS
        ],
    )


def _points(difference: Estimate) -> str:
    value, low, high = (round(100 * x) for x in (difference.value, difference.low, difference.high))
    return f"{value:+} points ({low:+} to {high:+})"


def _counts(contrast: Contrast) -> tuple[int, int, int]:
    return contrast.difference.n, len(contrast.fixed), len(contrast.broke)


def _rate(group: Group, arm: str, level: int | None) -> str:
    if (rate := group.rate(arm, level)) is None:
        return NOTHING
    lines = group.judged(arm, level)
    share = f"{rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})"
    return f"{passes(lines):,} of {len(lines):,}: {share}"
