"""Scope and masking only get stricter, unless a curator says otherwise."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from legomem_core import Bank
from legomem_core.bank.curation.flag_fixes import masked
from legomem_core.bank.curation.organising import organise
from legomem_core.bank.intake.recording_terms import tighten
from legomem_core.ingest.read import read_run
from legomem_core.records.stored.bookkeeping import Terms
from legomem_core.records.unit import unit_id_for
from tests.coding_sessions import COMMITTING, adding, fix, write_session
from tests.samples import filled, invitation, write_log

NAMES = ["Boris", "Helen", "Maria"]
RUNS = [invitation(name) for name in NAMES]
IDS = [read_run(run, "test").trajectory.id for run in RUNS]
UNITS = list(map(unit_id_for, IDS))


def record(bank, number=0, success=True, **terms):
    return bank.record(RUNS[number]["task"], RUNS[number]["messages"], success=success, **terms)


def names(unit, number=0):
    """Whether it shows the name or the address of that run's guest."""
    return NAMES[number].lower() in unit.to_json().lower()


def merge(source, target):
    source.export(source.folder.with_suffix(".jsonl"))
    report = target.import_logs(source.folder.with_suffix(".jsonl"))
    assert not report.refused
    return " ".join(problem.message for problem in report.problems)


@pytest.fixture
def here(tmp_path):
    return Bank.open(tmp_path / "here")


@pytest.fixture(scope="module")
def lax(tmp_path_factory):
    """Another bank, where the same runs and their skill are approved, unmasked and for all."""
    bank = Bank.open(tmp_path_factory.mktemp("lax") / "bank")
    filled(bank, bank.folder.parent, RUNS)
    bank.distil()
    bank.curation.decide_pending("approved")
    return bank


@pytest.mark.parametrize("success", [True, None])
def test_another_banks_export_lifts_no_scope_and_no_masking(here, lax, success):
    record(here, success=success, scope="user:ana", mask=True)
    assert "keeps the scope and masking" in merge(lax, here)
    from_it = [unit for unit in here.units() if IDS[0] in unit.sources]
    assert [(unit.scope, names(unit)) for unit in from_it] == [("user:ana", False)] * 2
    assert here.proposals.waiting() == []


def test_nor_the_masking_of_an_extraction(here, lax, tmp_path):
    here.import_logs(write_log(tmp_path / "runs.jsonl", RUNS[:1]))
    here.extract(mask=True)
    merge(lax, here)
    assert not any(map(names, here.units()))


def test_a_curator_who_saw_the_scope_may_lift_it_in_either_bank(here, tmp_path):
    there = Bank.open(tmp_path / "there")
    unit = record(here, scope="user:ana").unit
    merge(here, there)
    there.curation.label([unit], {"scope": ""})
    assert merge(there, here) == ""
    record(here, scope="user:ana")
    assert here.units() == there.units() and here.units()[0].scope == ""


def test_terms_that_come_later_reach_the_unit_its_proposals_and_its_skill(here):
    unit, _, _ = (record(here, number).unit for number in range(3))
    here.approve(*here.distil().skills)
    here.proposals.extract_again(unit, "rules")
    organise(here)
    record(here, scope="user:ana", mask=True)
    here.proposals.accept_many(here.curation, [unit])
    here.amendments.accept(here.curation, [a.id for a in here.amendments.waiting(unit)])
    (skill,) = here.units("approved")
    assert (skill.scope, sorted(skill.sources)) == ("", sorted(IDS[1:]))
    assert not any(map(names, here.units()))
    record(here, scope="team:sales")
    assert here.lookup.head(unit).unit.scope == "team:sales + user:ana"


def test_stricter_terms_are_no_curators_word(here):
    record(here)
    assert here.report(record(here, scope="user:ana").id, False).status == "deleted"


def test_a_sessions_terms_hold_for_its_episodes_as_its_log_grows(here, tmp_path):
    turns = [fix("billing", "rounding"), COMMITTING, adding("httpx")]
    for length in (2, 3):
        here.import_logs(write_session(tmp_path, turns[:length]))
        runs = here.trajectories.summaries()
        here.curation.set_outcome(runs.runs, "success")
        here.extract()
        tighten(here.store, [Terms(trajectory=next(iter(runs)), scope="user:ana")])
    assert [unit.scope for unit in here.units()] == ["user:ana"] * 3


def test_a_curators_scope_passes_to_the_unit_of_a_request_that_went_on(here, tmp_path):
    request, calls, answer = fix("billing", "rounding")
    for turns in ([(request, calls[:3], answer)], [(request, calls, answer)]):
        here.import_logs(write_session(tmp_path, turns))
        here.curation.set_outcome(here.trajectories.summaries().runs, "success")
        (made,) = here.extract().units
        if len(here.units()) == 1:
            here.curation.label([made], {"scope": "user:ana"})
    assert [unit.scope for unit in here.units()] == ["user:ana"] * 2


RUN, SCOPE = st.integers(0, 2), st.sampled_from(["", "user:ana", "team:sales"])


class TwoBanks(RuleBasedStateMachine):
    """`scopes` and `hidden` are what the first bank has been promised, for each run."""

    @initialize()
    def open(self):
        self.folder = tempfile.TemporaryDirectory()
        self.here, self.there = (Bank.open(Path(self.folder.name, name)) for name in "ab")
        self.scopes, self.hidden, self.asked = [set(), set(), set()], set(), set()

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def head(self, run, bank=None):
        return (bank or self.here).lookup.heads().get(UNITS[run])

    @rule(run=RUN, success=st.sampled_from([True, None]), scope=SCOPE, mask=st.booleans())
    def record(self, run, success, scope, mask):
        record(self.here, run, success, scope=scope, mask=mask)
        if scope and (run, scope) not in self.asked:
            self.scopes[run].add(scope)
        self.asked.add((run, scope))
        self.hidden |= {run} if mask else set()

    @rule(mask=st.booleans())
    def extract(self, mask):
        self.here.import_logs(write_log(Path(self.folder.name, "runs.jsonl"), RUNS))
        made = self.here.extract(mask=mask).units
        self.hidden |= {UNITS.index(unit) for unit in made if mask}

    @rule(run=RUN)
    def propose(self, run):
        if self.head(run):
            self.here.proposals.extract_again(UNITS[run], "rules")
            organise(self.here)

    @rule()
    def accept_and_approve(self):
        bank = self.here
        bank.proposals.accept_many(bank.curation, bank.proposals.waiting())
        if links := [a.id for a in bank.amendments.waiting() if a.kind == "links"]:
            bank.amendments.accept(bank.curation, links)
        bank.curation.decide_pending("approved")

    @rule(run=RUN, mask=st.booleans())
    def edit(self, run, mask):
        if head := self.head(run):
            unit = masked(self.here, [head.unit])[0] if mask else head.unit
            self.here.edit(unit.model_copy(update={"reflections": "Ask first."}), base=head.id)
            self.hidden |= {run} if mask else set()

    @rule(run=RUN)
    def lift_scope(self, run):
        if self.head(run):
            self.here.curation.label([UNITS[run]], {"scope": ""})
            self.scopes[run] = set()

    @rule(run=RUN, back=st.booleans())
    def curate_elsewhere_and_merge(self, run, back):
        if back:
            merge(self.here, self.there)
        filled(self.there, Path(self.folder.name), RUNS)
        self.there.distil()
        self.there.curation.decide_pending("approved")
        head = self.head(run, self.there)
        self.there.edit(head.unit.model_copy(update={"answer": f"Sent {head.n}."}), base=head.id)
        merge(self.there, self.here)

    @rule()
    def distil(self):
        self.here.distil()

    @invariant()
    def nothing_is_looser_than_was_promised(self):
        for unit in self.here.units() + self.here.advice():
            for version in filter(None, [unit, self.here.proposals.of(unit)]):
                assert not any(names(version, run) for run in self.hidden)
                for run in map(IDS.index, version.sources):
                    assert self.scopes[run] <= set(version.scope.split(" + "))


TestTwoBanks = TwoBanks.TestCase
TestTwoBanks.settings = settings(max_examples=4, stateful_step_count=10)
