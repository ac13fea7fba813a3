"""A study's results as tables, which the page, the command and the exports all show."""

from dataclasses import dataclass
from statistics import mean

from legomem_core.records.runs.statistics import Estimate, holm
from legomem_core.records.strings import counted
from legomem_core.study.arms import DEFAULT
from legomem_core.study.report import published
from legomem_core.study.report.results import Contrast, Group, Results

NOTHING = "–"


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def all_tables(results: Results) -> list[Table]:
    kinds = (success_table, paired_table, cost_table)
    tables = [kind(group) for group in results.groups for kind in kinds]
    return [table for table in [*tables, published_table(results)] if table.rows]


def success_table(group: Group) -> Table:
    levels = group.levels if len(group.levels) > 1 else []
    return Table(
        f"{group.label}: mean success",
        "Per cent, the mean over tasks of each task's share of passed seeds, with Wilson's 95% "
        "interval and the number of tasks.",
        ["Arm", "All", *(f"Level {level}" for level in levels), "Errors"],
        [
            [arm, *(_rate(group.rate(arm, n)) for n in [None, *levels]), str(group.errors(arm))]
            for arm in group.arms
        ],
    )


def paired_table(group: Group) -> Table:
    adjusted = holm([contrast.p for contrast in group.contrasts])
    return Table(
        f"{group.label}: paired differences",
        "Points, on the tasks that both arms ran, with Agresti and Min's 95% interval. p is the "
        "exact sign-flip test (McNemar's for one seed); Holm's allows for all rows of this table.",
        ["Arm", "Against", "Difference", "Tasks", "Fixed", "Broke", "p", "Holm's p"],
        [
            [c.arm, c.against, points(c.difference), *map(str, _counts(c)), _p(c.p), _p(allowed)]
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
            rows.append([arm, *figures.split()])
    return Table(
        f"{group.label}: cost of a run",
        "Means. A step is a delegation or a call. Tokens read are summed over all requests, "
        "cached or not. Units reused counts the different units that any run was given.",
        ["Arm", "Steps", "Failed steps", "Tokens read", "Tokens written", "Units", "Units reused"],
        rows,
    )


def published_table(results: Results) -> Table:
    names = dict.fromkeys(
        "vanilla" if a.name == DEFAULT else a.name for a in results.manifest.study.arms
    )
    return Table(
        "Published on OfficeBench, for other models",
        published.NOTE,
        ["Arm", *published.TEAMS],
        [
            [arm, *(f"{figure:.2f}" if figure else NOTHING for figure in published.SUCCESS[arm])]
            for arm in names
            if arm in published.SUCCESS
        ],
    )


def finding(contrast: Contrast) -> str:
    """In a sentence, and no stronger than the test."""
    difference = contrast.difference
    reading = "That could be chance"
    if contrast.p < 0.05:
        reading = f"It does {'better' if difference.value > 0 else 'worse'}"
    return (
        f"{contrast.arm} against {contrast.against}: {points(difference)} points on "
        f"{counted(difference.n, 'task')}. {reading} (p {_p(contrast.p, '= ')})."
    )


def points(difference: Estimate) -> str:
    value, low, high = (round(100 * x) for x in (difference.value, difference.low, difference.high))
    return f"{value:+} ({low:+} to {high:+})"


def _counts(contrast: Contrast) -> tuple[int, int, int]:
    return contrast.difference.n, len(contrast.fixed), len(contrast.broke)


def _rate(rate: Estimate | None) -> str:
    if rate is None:
        return NOTHING
    return f"{100 * rate.value:.0f} ({100 * rate.low:.0f} to {100 * rate.high:.0f}), n={rate.n}"


def _p(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else f"{equals}{p:.3f}"
