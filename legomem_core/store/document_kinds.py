"""Every kind of stored document, and the units and trajectories that a record of it refers to.

Purge, export, merge and doctor go by this list. A new kind is one line here, and a sample in
tests/store/test_document_kinds.py. The names of the kinds are on disk, so they never change.

A record that cannot be read is destroyed by a purge (unless it is a tombstone), exported as it is,
and damage to `doctor` (unless it is `derived`). A kind of a later release is exported as it is, and
makes a purge refuse. An import refuses both.
"""

from collections.abc import Iterator

from legomem_core.records.runs.comparisons import Entry
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.runs.run import Run
from legomem_core.records.stored.amendment import Amendment
from legomem_core.records.stored.backtest import Backtest
from legomem_core.records.stored.bookkeeping import GivenTo, Offered, Snapshot, Terms, Tombstone
from legomem_core.records.stored.caches import CheckedUnit, Layout
from legomem_core.records.stored.saved_query import SavedQuery
from legomem_core.records.tools import RunNotes, ToolCorrection
from legomem_core.records.unit import Unit
from legomem_core.store.documents import DocumentTable
from legomem_core.store.place import Place


class Documents(DocumentTable):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        declare = self.declare
        self.runs = declare("run", Run, _in_run)
        self.comparisons = declare("comparison", Entry, _in_comparison)
        self.blames = declare("blame", Blame, _in_blame)
        self.proposals = declare("proposal", Unit, _in_unit)
        self.amendments = declare("amendment", Amendment, _in_amendment)
        self.offered = declare("offered", Offered, lambda offered: [offered.root])
        self.terms = declare("terms", Terms, lambda terms: [terms.trajectory])
        self.given = declare("given", GivenTo, _in_given)
        self.queries = declare("query", SavedQuery, lambda query: [*query.expected, *query.quotes])
        self.call_notes = declare("calls", RunNotes, lambda run: [run.trajectory], derived=True)
        # These three outlast a purge: they hold ids, digests or nothing, and no text of a unit.
        self.snapshots = declare("snapshot", Snapshot, lambda _: [])
        self.tombstones = declare("tombstone", Tombstone, lambda _: [])
        self.tool_corrections = declare("tool", ToolCorrection, lambda _: [])
        self.flags = declare("flags", CheckedUnit, _in_flags, derived=True)
        self.backtests = declare("backtest", Backtest, _in_backtest, derived=True)
        self.layouts = declare("layout", Layout, lambda layout: layout.spots, derived=True)


def _in_run(run: Run) -> list[str]:
    return [run.id, *(given.unit for given in run.given)]


def _in_comparison(entry: Entry) -> Iterator[str]:
    yield from entry.comparison.setup.options.without
    for side in entry.sides:
        yield from (side.run, *side.given)
    if entry.comparison.blame:
        yield from _in_blame(entry.comparison.blame)


def _in_blame(blame: Blame) -> Iterator[str]:
    yield blame.failed
    for probe in blame.probes:
        yield from (*probe.without, *_in_run(probe.run))


def _in_unit(unit: Unit) -> Iterator[str]:
    yield from (unit.id, unit.vouched_by, *unit.sources, *(link.unit for link in unit.links))
    for subtask in unit.subtasks:
        yield from (origin.trajectory for step in subtask.steps for origin in step.origins)


def _in_amendment(amendment: Amendment) -> list[str]:
    linked = (link.unit for link in amendment.links)
    return [amendment.unit, amendment.failed_run, *amendment.absorbs, *linked]


def _in_backtest(backtest: Backtest) -> list[str]:
    return [gap.run for gap in backtest.gaps]


def _in_given(run: GivenTo) -> list[str]:
    return [run.trajectory, *(unit for _, unit in run.given)]


def _in_flags(checked: CheckedUnit) -> Iterator[str]:
    yield checked.unit
    for flag in checked.flags:
        yield from (flag.other_unit, flag.origin.trajectory if flag.origin else "")
