"""Comparisons recorded from the local model, which ship with the demo."""

from functools import cache

from legomem_core.bank.shipped_files import DATA_FOLDER
from legomem_core.records.runs.comparisons import Comparison

REPLAY_FOLDER = DATA_FOLDER / "demo" / "replays"


@cache
def replays() -> list[Comparison]:
    """Those that memory fixed first, then in the order of their recording."""
    files = REPLAY_FOLDER.glob("*.json")
    recorded = [Comparison.model_validate_json(file.read_bytes()) for file in files]
    return sorted(recorded, key=lambda c: ("only with " not in c.effect, c.runs[0].started))


def moments(comparison: Comparison) -> list[tuple[int, int]]:
    """How many events of each side have happened at each step, had both started together."""
    sides = (comparison.without_memory, comparison.with_memory)
    times = [run.times[1:] if run else [] for run in sides]
    order = sorted((time, side) for side in (0, 1) for time in times[side])
    counts = [1, 1]
    steps = [(1, 1)]
    for _, side in order:
        counts[side] += 1
        steps.append((counts[0], counts[1]))
    return steps


def wound_to(comparison: Comparison, step: int) -> Comparison:
    left, right = moments(comparison)[step]
    without, given = comparison.without_memory, comparison.with_memory
    return comparison.model_copy(
        update={
            "without_memory": without and without.until(left),
            "with_memory": given and given.until(right),
        }
    )
