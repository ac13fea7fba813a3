"""What a unit may lack because its log lacked it, or was read only in part."""

from collections.abc import Iterator, Sequence

from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.trajectory import NO_TASK, Trajectory, listed_counts
from legomem_core.records.unit import Unit


def reading_flags(unit: Unit, sources: Sequence[Trajectory]) -> Iterator[Flag]:
    if unit.task == NO_TASK:
        problem = "Its log holds no prompt. Write the task, or no request will find this unit."
        yield Flag(key="no-task", kind="no-task", severity="high", message=problem)
    for source in sources:
        if lost := source.account and source.account.not_understood:
            yield Flag(
                key=flag_key("not-understood", source.id, sorted(lost.items())),
                kind="not-understood",
                severity="medium",
                message="A step may be missing, since this in its log was not understood: "
                f"{listed_counts(lost)}.",
            )
