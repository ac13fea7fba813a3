"""Random work on a real bank, against a few dictionaries that say what it should hold."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from legomem_core import Bank, RetrievalOptions
from legomem_core.bank.upkeep.doctor import OF_THE_DATA, examine
from legomem_core.records.errors import StaleEditError
from tests.samples import RUNS, write_log

STATUSES = st.sampled_from(["approved", "rejected", "deleted", "pending"])
EVERYTHING = RetrievalOptions(retriever="words", floor=0, diversity=0, k=len(RUNS), budget=10**5)
has_units = precondition(lambda self: self.states)


class Curating(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.bank, self.onlooker = Bank.open(self.folder / "bank"), Bank.open(self.folder / "bank")
        self.imported = set()
        self.states = {}
        """By task, each (status, notes) that its unit has had."""
        self.standing = {}
        """By task, the change that its unit's state is owed to."""
        self.changes = []

    def teardown(self):
        assert examine(self.bank.store, OF_THE_DATA) == []
        for task, unit in self.units().items():
            history = [(r.status, r.unit.notes) for r in self.bank.history(unit.id)]
            assert history == self.states[task]
        self.scratch.cleanup()

    def units(self, bank=None):
        return {unit.task: unit for unit in (bank or self.bank).units()}

    def expect(self, change, wanted, back_to=None):
        moved = {task: (self.states[task][-1], new) for task, new in wanted.items()}
        moved = {task: (old, new) for task, (old, new) in moved.items() if old != new}
        for task, (_, new) in moved.items():
            self.states[task].append(new)
        assert len(change.revisions) == len(moved)
        earlier = {task: self.standing.get(task) for task in moved}
        later = {task: back_to[task] if back_to else change.id for task in moved}
        self.standing |= later
        self.changes += [(change.id, moved, earlier, later)] if moved else []

    @initialize()
    def begin(self):
        self.import_runs(RUNS[:2])
        self.extract()

    @rule(runs=st.lists(st.sampled_from(RUNS), min_size=1, max_size=3))
    def import_runs(self, runs):
        self.bank.import_logs(write_log(self.folder / "log.jsonl", runs))
        self.imported |= {run["task"] for run in runs}

    @rule()
    def extract(self):
        self.bank.extract()
        self.states = {task: [("pending", "")] for task in self.imported} | self.states

    @has_units
    @rule(data=st.data(), status=STATUSES)
    def decide(self, data, status):
        tasks = data.draw(st.sets(st.sampled_from(sorted(self.states)), min_size=1))
        change = self.bank.curation.decide([self.units()[task].id for task in tasks], status)
        self.expect(change, {task: (status, self.states[task][-1][1]) for task in tasks})

    @has_units
    @rule(data=st.data(), notes=st.sampled_from(["", "a", "o'neil = ?"]), stale=st.booleans())
    def edit(self, data, notes, stale):
        unit = self.units()[data.draw(st.sampled_from(sorted(self.states)))]
        history, edited = self.bank.history(unit.id), unit.model_copy(update={"notes": notes})
        if stale and len(history) > 1:
            with pytest.raises(StaleEditError):
                self.bank.edit(edited, base=history[-2].id)
        else:
            change = self.bank.curation.edit(edited, history[-1].id)
            self.expect(change, {unit.task: (unit.status, notes)})

    @precondition(lambda self: self.changes)
    @rule(data=st.data())
    def undo(self, data):
        change, moved, earlier, later = data.draw(st.sampled_from(self.changes))
        back = {t: old for t, (old, _) in moved.items() if self.standing.get(t) == later[t]}
        self.expect(self.bank.curation.undo(change), back, earlier)

    @rule()
    def compact(self):
        self.bank.store.revisions.compact()

    @rule()
    def reopen(self):
        self.bank = Bank.open(self.folder / "bank")

    @invariant()
    def both_openers_see_the_model(self):
        wanted = {task: states[-1] for task, states in self.states.items()}
        for bank in (self.bank, self.onlooker):
            assert {task: (u.status, u.notes) for task, u in self.units(bank).items()} == wanted
        assert self.onlooker.stats()["trajectories"]["success"] == len(self.imported)
        given = self.onlooker.retrieve(" ".join(wanted) or "any", options=EVERYTHING).orchestrator
        approved = {task for task, (status, _) in wanted.items() if status == "approved"}
        assert {hit.task for hit in given} == approved


TestCurating = Curating.TestCase
TestCurating.settings = settings(max_examples=8, stateful_step_count=25)
