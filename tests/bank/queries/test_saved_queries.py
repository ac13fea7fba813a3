import json

import pytest

from legomem_core.bank.queries.saved_queries import (
    Score,
    remove_queries,
    restore_query,
    save_query,
    saved_queries,
    score_queries,
)
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import DraftStep, RetrievalOptions


def test_the_score_follows_the_bank_and_the_options(bank, units):
    room, invoices, paper, *_ = units
    save_query(bank, "Reserve a meeting room", [room.id])
    save_query(bank, invoices.task, [paper.id])
    every, one = RetrievalOptions(floor=0), RetrievalOptions(k=1)
    assert score_queries(bank, every).mean("vanilla") == Score(right_first=0.5, recall=1)
    assert score_queries(bank, one).mean("vanilla") == Score(right_first=0.5, recall=0.5)

    bank.reject(room.id)
    card = score_queries(bank, every)
    assert card.mean("vanilla") == Score(right_first=0, recall=0.5)
    assert "rejected" in card.queries[0].misses["vanilla"][room.id]


def test_expected_subtasks_are_scored_under_each_variant(bank, units):
    room, *_, server = units
    restart = server.subtasks[0]
    options = RetrievalOptions(delegations={"ops": restart.description})
    save_query(bank, room.task, [room.id, restart.id], options)
    scores = score_queries(bank, RetrievalOptions(k=1)).queries[0].scores
    assert scores == {
        "vanilla": Score(0, 0.5),
        "dynamic": Score(1, 1),
        "query-rewrite": Score(0, 0.5),
    }


def test_a_subtask_that_an_edit_removed_is_a_miss(bank, units):
    room = units[0]
    gone = room.subtasks[1].id
    save_query(bank, room.task, [gone])
    head = bank.history(room.id)[-1]
    bank.edit(head.unit.model_copy(update={"subtasks": room.subtasks[:1]}), base=head.id)
    scored = score_queries(bank).queries[0]
    assert scored.scores["dynamic"] == Score(0, 0)
    assert scored.misses["dynamic"] == {gone: "It is no longer in the bank."}


def test_saving_a_task_again_replaces_it(bank, units):
    save_query(bank, "Buy paper", [units[0].id])
    save_query(bank, " buy  PAPER", [units[2].id])
    assert [query.expected for query in saved_queries(bank).values()] == [[units[2].id]]


@pytest.mark.parametrize(
    ("task", "expected", "cause"),
    [
        ("Buy paper", ["u-none"], "no unit u-none"),
        ("Buy paper", [], "at least one"),
        (" ", ["x"], "empty"),
    ],
)
def test_a_query_that_cannot_be_scored_is_not_saved(bank, task, expected, cause):
    with pytest.raises(LegomemError, match=cause):
        save_query(bank, task, expected)
    assert not saved_queries(bank)


def test_purge_removes_the_queries_that_expect_or_quote_a_unit(bank, units):
    room, invoices, paper, *_ = units
    draft = RetrievalOptions(
        draft=[DraftStep(agent="files", subtask=invoices.subtasks[0].description)]
    )
    save_query(bank, "Put the old bills away", [invoices.subtasks[0].id])
    save_query(bank, invoices.task, [room.id])
    save_query(bank, "Archive some invoices", [room.id], draft)
    kept = save_query(bank, "Buy paper", [paper.id])
    bank.purge(invoices.id)
    assert list(saved_queries(bank)) == [kept.id]
    files = [path for path in bank.folder.rglob("*") if path.is_file()]
    assert not any(invoices.task.encode() in path.read_bytes() for path in files)


def test_the_command_line_saves_scores_and_removes(legomem, units):
    paper = units[2]
    assert "No query is saved" in legomem("queries", "score", status=1).output
    legomem("queries", "save", "Buy paper for the printer", paper.id)
    scored = json.loads(legomem("queries", "score", "--retriever", "words", "--json").stdout)
    assert scored["variants"]["vanilla"] == {"right_first": 1, "recall": 1}

    legomem("delete", paper.id)
    assert f"{paper.id}: It is deleted" in legomem("queries", "score").stdout
    legomem("queries", "remove", "q-none", status=1)
    legomem("queries", "remove", scored["queries"][0]["id"])
    assert json.loads(legomem("queries", "score", "--json").stdout)["queries"] == []


def test_a_removed_query_comes_back_unless_it_was_saved_anew_or_purged(bank, units):
    room = units[0]
    query = save_query(bank, room.task, [room.subtasks[0].id])
    remove_queries(bank, [query.id])
    restore_query(bank, query)
    assert saved_queries(bank) == {query.id: query}
    with pytest.raises(LegomemError, match="saved since"):
        restore_query(bank, query)
    bank.purge(room.id)
    with pytest.raises(LegomemError, match="purged since"):
        restore_query(bank, query)
    assert saved_queries(bank) == {}
