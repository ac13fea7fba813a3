import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.records.recall import DraftStep, RetrievalOptions
from legomem_core.ui.retrieval.link import Query, from_params, to_params

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\x00"))


@given(TEXT, TEXT, st.integers(0, 50), st.none() | st.floats(0, 1))
def test_a_link_carries_the_whole_query(task, step, k, floor):
    options = RetrievalOptions(k=k, floor=floor, retriever="words", single_runs=True)
    query = Query(view="saved", task=task, options=options, why="u-1", run="t-1", turn=k + 1)
    for variant in ("dynamic", "query-rewrite"):
        query = query.with_steps(variant, [DraftStep(agent=task, subtask=step)], {task: "model"})
    assert from_params(to_params(query)) == (query, [])


@pytest.mark.parametrize("turn", ["0", "last", "1.5"])
def test_a_link_with_a_turn_that_cannot_be_opens_the_run_at_its_first(turn):
    query, problems = from_params({"run": "t-1", "turn": turn, "unseen": "true"})
    assert query == Query(run="t-1", unseen=True)
    assert len(problems) == 1


@pytest.mark.parametrize(
    ("options", "cause", "agent_k"),
    [
        ('{"agent_k":2,"k', "cut off", 3),
        ("[2]", "no JSON object", 3),
        ('{"agent_k":2,"k":-1}', "k is -1", 2),
        ('{"agent_k":2,"k":9000}', "from 0 to 50", 2),
        ('{"agent_k":2,"floor":NaN}', "floor is NaN", 2),
        ('{"agent_k":2,"retriever":"best"}', "'dense'", 2),
        ('{"agent_k":2,"kk":1}', "no such option", 2),
    ],
)
def test_a_mangled_link_keeps_what_can_be_read_and_names_the_rest(options, cause, agent_k):
    query, problems = from_params({"task": "Book a room", "options": options})
    assert query == Query(task="Book a room", options=RetrievalOptions(agent_k=agent_k))
    assert len(problems) == 1
    assert cause in problems[0]
