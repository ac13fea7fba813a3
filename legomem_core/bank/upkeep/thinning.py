"""A skill or a pitfall without some of its runs, and without the words that only they gave it."""

from collections.abc import Iterator, Sequence, Set

from legomem_core.bank.upkeep.traces import (
    found_in,
    texts_of,
    traces_of,
    without_traces,
    words_among,
)
from legomem_core.extract.skills.support import without_runs
from legomem_core.records.unit import Unit, unit_id_for
from legomem_core.store.store import Store

_BATCH = 50


def thinned(store: Store, versions: Sequence[Unit], runs: Set[str], mark: str) -> list[Unit]:
    """Each of the `versions` of one unit. The runs must still be in the bank."""
    sources = {source for version in versions for source in version.sources}
    leaving, others = sorted(sources & runs), sorted(sources - runs)
    kept = [v if runs.isdisjoint(v.sources) else without_runs(v, runs) for v in versions]
    # A unit's phrases are largely the extractor's, which any skill may have.
    traces = traces_of(_in_runs(store, leaving)) | words_among(traces_of(_in_units(store, leaving)))
    theirs = found_in((text for version in kept for text in texts_of(version)), traces)
    for start in range(0, len(others), _BATCH):
        for said in (_in_units, _in_runs):
            theirs -= found_in(said(store, others[start : start + _BATCH]), theirs)
    return [without_traces(version, theirs, mark) for version in kept]


def _in_runs(store: Store, runs: list[str]) -> Iterator[str]:
    for run in store.trajectories.get_many(runs):
        yield run.task
        yield from (text for e in run.events if e.kind != "memory" for text in texts_of(e))


def _in_units(store: Store, runs: list[str]) -> Iterator[str]:
    for head in filter(None, map(store.heads().get, map(unit_id_for, runs))):
        yield from texts_of(head.unit)
