"""What a study found, in sentences with counts, and no stronger than the test."""

from collections.abc import Sequence
from typing import Literal

from legomem_core.records.runs.run import NO_MEMORY
from legomem_core.records.strings import counted
from legomem_core.study.arms import DEFAULT, READY
from legomem_core.study.experiment.study_manifest import Line
from legomem_core.study.report.results import Contrast, Group

Reading = Literal["better", "worse", "no clear difference"]
_SIGNIFICANT = 0.05


def headline(group: Group) -> Contrast | None:
    """The default against the baseline, or else the file's first arm. Never chosen by outcome."""
    return min(group.contrasts, key=lambda c: c.arm not in (DEFAULT, "vanilla"), default=None)


def reading(contrast: Contrast) -> Reading:
    if contrast.p >= _SIGNIFICANT:
        return "no clear difference"
    return "better" if contrast.difference.value > 0 else "worse"


def finding(group: Group, contrast: Contrast) -> str:
    """Of the tasks on which both arms have a verdict."""
    old, new = zip(*contrast.pairs, strict=True)
    before = f"{passes(old):,} of {tried(old)} passed"
    if contrast.against == NO_MEMORY:
        other = "it" if contrast.arm in (DEFAULT, "vanilla") else f"“{group.name(contrast.arm)}”"
        return f"Without memory {before}; with {other}, {passes(new):,}."
    first, second = group.name(contrast.against), group.name(contrast.arm)
    word = "With" if contrast.against in READY else "In the arm"
    return f"{word} “{first}” {before}; {word.lower()} “{second}”, {passes(new):,}."


def strength(contrast: Contrast) -> str:
    """What the totals hide, and whether to believe them."""
    if not (contrast.fixed or contrast.broke):
        return "Every task ended the same in both."
    chance = "could be chance" if contrast.p >= _SIGNIFICANT else "is unlikely to be chance"
    return (
        f"It fixed {len(contrast.fixed):,} and broke {len(contrast.broke):,}, "
        f"which {chance} (p {p_value(contrast.p, '= ')})."
    )


def other_arms(group: Group) -> str:
    """Every arm that the headline leaves out, the best first."""
    lead = headline(group)
    shown = (lead.arm, lead.against) if lead else ()
    rates = {arm: rate.value for arm in group.arms if (rate := group.rate(arm))}
    rest = sorted((arm for arm in rates if arm not in shown), key=lambda arm: -rates[arm])
    judged = {group.name(arm): group.judged(arm) for arm in rest}
    listed = "; ".join(f"{name} {passes(own):,} of {len(own):,}" for name, own in judged.items())
    return listed and f"{'Other arms' if lead else 'Passed'}: {listed}."


def passes(lines: Sequence[Line]) -> int:
    return sum(line.outcome == "success" for line in lines)


def tried(lines: Sequence[Line]) -> str:
    """A task has a run for each seed."""
    tasks = len({line.task for line in lines})
    runs = "" if tasks == len(lines) else f"{len(lines):,} runs on "
    return runs + counted(tasks, "task")


def p_value(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else f"{equals}{p:.3f}"
