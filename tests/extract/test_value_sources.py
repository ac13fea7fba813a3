"""Where values come from, the path that worked, and what is known of tools."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.checks.similarity import SimilarityIndex, signature
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.moves import Reading
from legomem_core.extract.tools.general_tools import action_of
from legomem_core.extract.tools.tool_table import Tally
from legomem_core.records.trajectory import ToolDeclaration
from tests.extract.runs import changed, run_of, steps_of, tools_of, with_steps


def sources_of(run):
    steps = steps_of(extract_by_rules(run))
    return {source.argument: source for step in steps for source in step.sources}


def table_of(*runs):
    return Tally(Reading(run).notes for run in runs).table()


def test_each_argument_says_where_it_came_from():
    run = run_of(
        "> Move order W4471 to tomorrow",
        "To which depot?",
        "> To depot D-9081.",
        ("get_order", {"order_id": "W4471"}, {"parcel": "P80012"}),
        (
            "move_parcel",
            {"parcel_id": "P80012", "depot": "D-9081", "day": "2031-03-04", "mode": "road"},
            "Moved.",
        ),
    )
    found = sources_of(run)
    assert {name: source.kind for name, source in found.items()} == {
        "order_id": "request",
        "parcel_id": "result",
        "depot": "user",
        "day": "worked out",
        "mode": "constant",
    }
    assert (found["parcel_id"].action, found["parcel_id"].field) == ("get_order", "parcel")
    assert "P80012" in run.events[found["parcel_id"].event].text
    assert "D-9081" in run.events[found["depot"].event].text


def test_an_address_from_nowhere_is_a_high_flag():
    run = run_of(
        ("search_mail", {"sender": "kim@example.com"}, []),
        "There is none.",
        task="Delete Kim's last mail",
    )
    flag, *_ = check_unit(extract_by_rules(run), [run])
    assert (flag.kind, flag.severity) == ("invented-value", "high")
    assert flag.quotes == ["kim@example.com"]


def test_what_the_agent_said_or_a_tool_echoed_is_no_source():
    run = run_of(
        "> Refund my order",
        "I will look at order X55120.",
        ("get_order", {"order_id": "X55120"}, {"order_id": "X55120"}),
        ("refund_order", {"order_id": "X55120"}, "Refunded."),
    )
    assert sources_of(run)["order_id"].kind == "nowhere"


def test_a_file_that_the_run_wrote_is_not_invented():
    file = "letters/Ana.docx"
    run = run_of(
        ("create_document", {"file": file, "text": "Welcome"}, "Saved."),
        ("export_pdf", {"file": file}, "Exported."),
        task="Write a letter to Ana",
    )
    assert sources_of(run)["file"].kind == "worked out"


def test_a_guess_that_found_nothing_is_not_on_the_path_that_worked():
    run = run_of(
        ("search_mail", {"sender": "kim@example.com"}, []),
        ("find_address", {"name": "Kim"}, ["kim.ho@post.test"]),
        ("search_mail", {"sender": "kim.ho@post.test"}, [{"mail_id": "M1027"}]),
        task="Find Kim's last mail",
    )
    unit = extract_by_rules(run)
    assert tools_of(unit) == ["find_address", "search_mail"]
    assert {flag.severity for flag in check_unit(unit, [run])} == {"low"}


def oiling(n, *replies):
    calls = [("oil", {"part": f"K{n}00{i}", "grade": 2}, said) for i, said in enumerate(replies)]
    return run_of(*calls, task=f"Oil K{n}000 or K{n}001")


def test_a_refusal_in_no_known_words_is_learnt_from_the_tries_that_follow_it():
    runs = [oiling(n, "Try another one, friend.", "All good now.") for n in range(3)]
    gave_up = oiling(7, "Try another one, friend.")
    table = table_of(*runs, gave_up)
    (error,) = table.rows["oil"].errors
    assert (error.text, error.count, error.known_by) == ("Try another one, friend.", 4, "inferred")
    assert tools_of(extract_by_rules(gave_up)) == ["oil"]
    assert tools_of(extract_by_rules(gave_up, table)) == []


def test_an_effect_is_declared_or_inferred_before_it_is_guessed():
    runs = [
        run_of(
            ("zap", {"n": n}, {"key": f"K{n}771"}),
            ("get_lock", {"key": f"K{n}771"}, {"locked": True}),
            ("delete_key", {"key": f"K{n}771"}, {"left": 2}),
            "Done.",
            task=f"Lock {n}",
        )
        for n in range(3)
    ]
    declared = changed(runs[0], tools=[ToolDeclaration(name="get_lock", read_only=False)])
    rows = table_of(declared, *runs[1:]).rows
    assert {action: (row.effect, row.known_by) for action, row in rows.items()} == {
        "zap": ("reads", "inferred"),
        "get_lock": ("changes", "declared"),
        "delete_key": ("changes", "guessed"),
    }


@pytest.mark.parametrize(
    ("tool", "arguments", "action", "effect"),
    [
        ("sql", {"query": "select * from parts"}, "sql: SELECT parts", "reads"),
        ("sql", {"query": "DELETE FROM carts WHERE old"}, "sql: DELETE carts", "changes"),
        ("sh", {"command": "cd a && git commit -m x"}, "sh: git commit", "changes"),
        ("sh", {"command": "cat a | grep b"}, "sh: cat", "reads"),
        ("sh", {"command": "cat a > b"}, "sh: cat >", "changes"),
        ("http", {"method": "post", "url": "/carts/71/pay"}, "http: POST /carts/…/pay", "changes"),
        ("search", {"query": "delete from my list"}, "search", "reads"),
    ],
)
def test_a_general_tools_action_is_its_command(tool, arguments, action, effect):
    assert action_of(tool, arguments) == action
    assert table_of().effect(action) == effect


def test_unrelated_statements_through_one_tool_are_no_duplicates():
    statements = {
        "Show the parts": ("SELECT name FROM parts", "select rows from parts"),
        "Clear the carts": ("DELETE FROM carts", "delete rows from carts"),
        "Raise the prices": ("UPDATE parts SET price = 2", "update rows of parts"),
    }
    index = SimilarityIndex()
    for task, (query, phrase) in statements.items():
        unit = extract_by_rules(run_of(("run_sql", {"query": query}, "ok"), task=task))
        index.put(signature(unit))
        assert phrase in unit.plan[0] and index.flags(unit.id) == []


def test_opening_an_account_is_a_change_and_a_rewrite_is_no_refusal():
    run = run_of(
        ("open_account", {"kind": "savings"}, "Account opened."),
        "The old form cannot take two names, so I rewrote it.",
        task="Open a savings account",
    )
    unit = extract_by_rules(run)
    assert unit.resolution == "done"
    assert "missing-change" in {f.kind for f in check_unit(with_steps((0, 0), unit=unit), [run])}


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.from_regex(r"[a-h]{1,4}", fullmatch=True), VALUES, max_size=3), VALUES)
def test_any_arguments_have_sources_that_came_before_the_call(arguments, result):
    run = run_of(("get", {"a": 1}, [result, arguments]), ("put", arguments, "ok"), task="Copy it")
    reading = Reading(run)
    for position in reading.calls:
        assert all(source.event in (None, *range(position)) for source in reading.sources(position))
    assert "changed-argument" not in {
        flag.kind for flag in check_unit(extract_by_rules(run), [run])
    }
