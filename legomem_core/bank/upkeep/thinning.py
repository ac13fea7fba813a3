"""A skill or a pitfall without some of its runs, and without the words that only they gave it."""

from collections.abc import Iterator, Sequence, Set

from legomem_core.bank.upkeep.traces import found_in, texts_of, traces_of, without_traces
from legomem_core.extract.skills.support import without_runs
from legomem_core.records.unit import Unit, unit_id_for
from legomem_core.store.store import Store

_BATCH = 50


def thinned(store: Store, versions: Sequence[Unit], runs: Set[str], mark: str) -> list[Unit]:
    """Each of the `versions` of one unit. The runs must still be in the bank."""
    sources = {source for version in versions for source in version.sources}
    kept = [v if runs.isdisjoint(v.sources) else without_runs(v, runs) for v in versions]
    lines = [text for version in kept for text in texts_of(version)]
    theirs = found_in(lines, traces_of(_said_in(store, sorted(sources & runs))))
    others = sorted(sources - runs)
    for start in range(0, len(others), _BATCH):
        theirs -= found_in(_said_in(store, others[start : start + _BATCH]), theirs)
    return [without_traces(version, theirs, mark) for version in kept]


def _said_in(store: Store, runs: list[str]) -> Iterator[str]:
    """By the runs themselves, and by their units."""
    heads = store.heads()
    for run in store.trajectories.get_many(runs):
        yield run.task
        yield from (text for e in run.events if e.kind != "memory" for text in texts_of(e))
        if head := heads.get(unit_id_for(run.id)):
            yield from texts_of(head.unit)
