import pytest

from legomem_core.records.recall import RetrievalOptions
from legomem_core.text.plain_verbs import gist
from legomem_core.ui.retrieval.legend import how_it_was_searched
from legomem_core.ui.retrieval.options.labels import LABELS, changed_options


@pytest.mark.parametrize(
    ("task", "said"),
    [
        ("Archive the paid invoices.", ""),
        ("Please archive the paid invoices", "The search ignores “Please”."),
        ("Move my 3 pm to Friday and tell Ana", "The search ignores “3 pm”, “Friday” and “Ana”."),
        ("bin the last email", "The search reads “bin” as “delete”."),
    ],
)
def test_only_words_that_the_search_replaced_are_named(task, said):
    assert how_it_was_searched(task, gist(task)) == said


def test_every_option_that_is_not_the_default_is_told_in_words():
    assert RetrievalOptions.model_fields.keys() - LABELS.keys() == {"delegations", "draft"}
    options = RetrievalOptions(agent_k=1, authority="curator", thoughts=False, roles={"mail": {}})
    assert changed_options(options, lone=False) == [
        "Units per agent: 1",
        "Keep thoughts and reflections: off",
        "Only units vouched for by: A curator",
        "Settings of their own for: mail",
    ]
