"""The options taken from related methods."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legomem_core import Bank, RetrievalOptions
from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.records.recall import Ask, RoleOptions
from legomem_core.records.revision import next_revision
from legomem_core.records.unit import Link, Step, Subtask, Unit
from legomem_core.retrieve.ranking.methods import METHODS
from tests.samples import RUNS, filled, logged_run, stocked, unit, write_log

ROOM = "Book a room for Farid on 2026-03-04 at 3 pm"
MENDED = logged_run(
    ROOM,
    ("calendar", "book_room", {"room": "Elm", "hour": 9}, "Booked Elm."),
    ("calendar", "book_room", {"room": "Oak", "hour": "3 pm"}, "Error: Bad hour. Give a number"),
    ("calendar", "book_room", {"room": "Oak", "hour": 15}, "Booked Oak."),
    ("calendar", "book_room", {"room": "Ash", "hour": 8}, "Booked Ash."),
    ("email", "send_email", {"to": "farid@example.org"}, "Sent."),
)


def words(**options):
    """By words, which needs no embedder."""
    return RetrievalOptions(retriever="words", **options)


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Never changed by a test. Its first unit is of a run in which a call failed."""
    folder = tmp_path_factory.mktemp("methods")
    bank = Bank.open(folder / "bank")
    made = filled(bank, folder, [MENDED, *RUNS])
    bank.approve(*(each.id for each in made))
    return bank, made


def test_a_script_has_the_calls_and_none_of_their_values(shared):
    bank, _ = shared
    usual = bank.retrieve(ROOM, options=words(single_runs=True))
    script = bank.retrieve(ROOM, options=words(form="script"))
    assert ids(script.orchestrator) == ids(usual.orchestrator)
    assert "Book a room for someone on <date> at <time>" in script.prompt("orchestrator")
    assert '{"room": "<room>", "hour": "<hour>"}' in script.prompt("calendar")
    for particular in ("Farid", "2026", "Oak", "example.org"):
        assert particular in "".join(usual.prompts.values())
        assert particular not in "".join(script.prompts.values())


def test_a_failed_tool_brings_the_error_and_the_call_that_mended_it(shared):
    bank, (mended, other, *_) = shared
    memory = bank.search.for_run(other.task, options=words(tool_k=1))
    ask = Ask(moment="error", task=other.task, role="calendar", tool="book_room", error="Bad hour")
    example = memory.recall(ask)
    assert [given.unit for given in example.given] == [mended.id]
    assert example.text.splitlines()[-2:] == [
        "Lesson: book_room failed with “Bad hour. Give a number”; it worked after changing hour.",
        '{"tool": "book_room", "arguments": {"room": "Oak", "hour": 15}} -> Booked Oak.',
    ]
    assert not memory.recall(ask.model_copy(update={"tool": "send_email"})).text
    assert not bank.search.for_run(other.task, options=words()).recall(ask).text


@pytest.mark.parametrize("variant", ["vanilla", "dynamic", "query-rewrite"])
def test_two_tiers_keep_the_steps_for_a_stall_or_an_error(shared, variant):
    memory = shared[0].search.for_run(ROOM, variant, words(two_tiers=True))

    def at(moment, role):
        return memory.recall(Ask(moment=moment, task=ROOM, role=role, subtask="book room"))

    for outline in (at("plan", "orchestrator"), at("delegation", "calendar")):
        assert outline.given and '"arguments"' not in outline.text and not outline.once
    for details in (at("stall", "orchestrator"), at("error", "calendar")):
        assert '"arguments": {"room"' in details.text and details.once


def test_each_role_has_its_own_k_budget_and_form(shared):
    roles = {
        "orchestrator": RoleOptions(k=2, form="steps"),
        "calendar": RoleOptions(k=1, form="outline"),
        "email": RoleOptions(budget=10),
    }
    recall = shared[0].retrieve(ROOM, options=words(roles=roles, floor=0))
    assert (len(recall.orchestrator), len(recall.agents["calendar"])) == (2, 1)
    assert '"arguments"' in recall.prompt("orchestrator")
    assert recall.prompt("calendar").endswith('{"tools": ["book_room"]}')
    assert recall.why_not(shared[1][0].subtasks[-1].id).reason == "budget"


def test_links_lead_to_units_that_the_search_misses_before_and_after_organising(bank):
    def filing(unit_id, task, tool):
        steps = [Step(tool=tool, arguments={"file": "q3-budget.xlsx"})]
        subtask = Subtask(id=f"{unit_id}.1", agent="files", description=tool, steps=steps)
        return unit(unit_id, task, subtasks=[subtask])

    mail = filing("u-mail", "Mail figures", "attach_file")
    stocked(bank, mail, filing("u-make", "Draw up a budget", "create_sheet"), unit("u-c", "Hall"))
    assert ids(bank.retrieve(mail.task, options=words()).orchestrator) == ["u-mail"]
    recall = bank.retrieve(mail.task, options=words(links=2))
    assert [hit.link for hit in recall.orchestrator] == [None, Link(kind="follows", unit="u-mail")]
    assert ids(recall.agents["files"]) == ["u-mail.1", "u-make.1"]

    curated = {"keywords": ["mail"], "links": [Link(kind="caused by", unit="u-c")]}
    stocked(bank, mail.model_copy(update=curated))
    assert ids(bank.retrieve(mail.task, options=words(links=2)).orchestrator) == ["u-mail", "u-c"]


def test_no_memory_comes_with_its_reason_and_a_new_scope_holds_at_once(bank):
    stocked(bank, unit("u-a", ROOM))
    assert not bank.retrieve(ROOM, "dynamic", options=words()).no_memory
    assert "under the floor" in bank.retrieve("Water ferns", options=words()).no_memory
    assert "fits in 5 tokens" in bank.retrieve(ROOM, options=words(budget=5)).no_memory
    bank.curation.label(["u-a"], {"scope": "user:ana"})
    recall = bank.retrieve(ROOM, "dynamic", options=words(scope="user:anatol", agent_floor=0))
    assert not any(recall.prompts.values()) and "scope" in recall.no_memory
    assert recall.why_not("u-a.1").reason == "scope"
    assert bank.retrieve(ROOM, options=words(scope="team:x, user:ana")).orchestrator


def test_every_wording_is_memory_when_it_comes_back_in_a_log(shared, bank, tmp_path):
    blocks = set()
    for form in ("usual", "outline", "script", "steps"):
        options = words(form=form, tool_k=2, two_tiers=form != "usual", cite=True, discreet=True)
        recall = shared[0].retrieve(ROOM, options=options)
        later = [recall.on_stall().text, recall.on_error("calendar", "book_room").text]
        blocks |= {*recall.prompts.values(), *later} - {""}
    assert len(blocks) > 10 and all("presuppose" in block for block in blocks)
    runs = [logged_run(f"{block}\n\nWater the ferns") | {"task": None} for block in blocks]
    bank.import_logs(write_log(tmp_path / "back.jsonl", runs))
    back = bank.store.trajectories.get_many(bank.store.trajectories.summaries())
    assert {run.task for run in back} == {"Water the ferns"}
    assert {e.text for run in back for e in run.events if e.kind == "memory"} == blocks


def test_a_unit_without_the_later_fields_is_stored_as_before():
    body = unit("u-a").to_json()
    assert body.endswith('"notes":"","dismissed":[]}')
    odd = unit("u-a", "\ud800", type="policy")
    assert Unit.standing_in(odd.to_json()) == ("", "policy", "none")


MARKS = ["Farid", "design review", "invoices", "paper", "weather", "build"]
"""Of each shared unit, words that no other has."""
SCOPES = ["", "user:ana", "user:an", "team:sales"]
AUTHORITIES = ["none", "checker", "curator"]
STATES = st.fixed_dictionaries(
    {
        "status": st.sampled_from(["approved"] * 4 + ["pending", "rejected", "deleted"]),
        "scope": st.sampled_from(["", *SCOPES]),
        "type": st.sampled_from(["procedure", "policy"]),
        "authority": st.sampled_from(AUTHORITIES),
        "keywords": st.sampled_from([[], ["organised"]]),
    }
)


@pytest.fixture(scope="module")
def quick_models(shared):
    """The real embedder, asked once for each text; and a reranker that needs no extra."""
    query = cache(Embeddings(shared[0].store, shared[0].search.embedder).query)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Embeddings, "query", lambda _, text: query(text))
        patch.setattr(
            "legomem_core.bank.queries.search.rerank", lambda _, texts: np.ones(len(texts))
        )
        yield


@pytest.mark.parametrize("retriever", list(METHODS))
@settings(max_examples=12)
@given(
    states=st.lists(STATES, min_size=6, max_size=6),
    scopes=st.sets(st.sampled_from(SCOPES)),
    types=st.sampled_from([[], [], ["policy"]]),
    authority=st.sampled_from(["none", *AUTHORITIES]),
    two_tiers=st.booleans(),
)
def test_nothing_gives_a_unit_that_is_unapproved_or_out_of_scope(
    shared, quick_models, retriever, states, scopes, types, authority, two_tiers
):
    bank, made = shared
    links = [Link(kind="similar", unit=each.id) for each in made]
    units = [u.model_copy(update=s | {"links": links}) for u, s in zip(made, states, strict=True)]
    search = bank.search.at(next_revision(u, None, action="write", author="t") for u in units)
    allowed = {
        u.id
        for u in units
        if u.status == "approved"
        and u.scope in {"", *scopes}
        and u.type in (types or [u.type])
        and u.authority in AUTHORITIES[AUTHORITIES.index(authority) :]
    }
    limits = {"k": 2, "links": 6, "tool_k": 6, "floor": 0, "agent_floor": 0, "budget": 10_000}
    caller = {"scope": ",".join(scopes), "types": types, "authority": authority}
    options = RetrievalOptions(retriever=retriever, two_tiers=two_tiers, **limits, **caller)
    calls = [("calendar", "book_room"), ("files", "move_file"), ("ops", "restart_host")]
    asks = [Ask(moment=moment, task=ROOM, role="orchestrator") for moment in ("plan", "stall")]
    asks += [
        Ask(moment=moment, task=ROOM, role=role, subtask=ROOM, tool=tool)
        for role, tool in calls
        for moment in ("delegation", "error")
    ]
    for variant in ("vanilla", "dynamic", "query-rewrite"):
        memories = list(map(search.for_run(ROOM, variant, options).recall, asks))
        assert {given.unit for memory in memories for given in memory.given} <= allowed
        assert bool(memories[0].given) == bool(allowed)
        text = "".join(memory.text for memory in memories)
        for mark, owner in zip(MARKS, made, strict=True):
            assert owner.id in allowed or mark not in text
