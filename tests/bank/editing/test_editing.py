from hypothesis import given
from hypothesis import strategies as st

from legomem_core.bank.editing import argument_rows, editing
from legomem_core.records.unit import Origin, Step, Subtask
from tests.samples import unit

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def three_subtasks():
    subtasks = [
        Subtask(id=f"u.{n}", agent="email", description=f"part {n}", steps=[Step(tool="t")] * 3)
        for n in (1, 2, 3)
    ]
    return unit("u", subtasks=subtasks)


@given(st.integers(0, 2), st.integers(1, 2))
def test_merging_undoes_a_split_and_ids_stay_unique(place, step):
    split = editing.split_subtask(three_subtasks(), place, step)
    assert len({subtask.id for subtask in split.subtasks}) == 4
    assert len(split.subtasks[place].steps) == step
    assert editing.merge_subtasks(split, place) == three_subtasks()


def test_a_spoken_step_splits_by_sentence_and_merged_steps_keep_both_origins():
    steps = [
        Step(kind="ask", text="Which day? Which room?", origins=[Origin(trajectory="t", event=1)]),
        Step(kind="tell", text="Booked.", origins=[Origin(trajectory="t", event=3)]),
    ]
    whole = editing.change_subtask(unit("u"), 0, steps=steps)
    texts = [step.text for step in editing.split_step(whole, 0, 0).subtasks[0].steps]
    assert texts == ["Which day?", "Which room?", "Booked."]
    (merged,) = editing.merge_steps(whole, 0, 0).subtasks[0].steps
    assert [origin.event for origin in merged.origins] == [1, 3]


def test_two_curators_changes_are_both_kept():
    base = three_subtasks()
    theirs = editing.change_subtask(base, 0, description="theirs").model_copy(
        update={"status": "approved", "answer": "theirs"}
    )
    theirs = editing.add_subtask(theirs)
    mine = editing.change_subtask(base, 0, agent="word").model_copy(update={"answer": "mine"})
    mine = editing.with_subtasks(mine, editing.without(mine.subtasks, 1))
    both = editing.on_top_of(theirs, mine, base)
    assert (both.status, both.answer) == ("approved", "mine")
    assert [(s.agent, s.description) for s in both.subtasks] == [
        ("word", "theirs"),
        ("email", "part 3"),
        ("email", ""),
    ]


@given(st.dictionaries(st.text(), VALUES, max_size=4))
def test_arguments_come_back_from_the_form_with_their_types(original):
    for path, value in argument_rows.leaves(original):
        retyped = argument_rows.typed(argument_rows.shown(value), like=value)
        assert argument_rows.with_value(original, path, retyped) == original
        assert type(retyped) is type(value)


def test_what_is_no_json_value_stays_text():
    assert [argument_rows.typed(text) for text in ("3", "NaN", "1e999", "007")] == [
        3,
        "NaN",
        "1e999",
        "007",
    ]


def test_the_plan_follows_a_reworded_subtask_unless_the_curator_wrote_the_line():
    before = unit("u", plan=["look around", "calendar: Book room."])
    edited = editing.change_subtask(before, 0, description="cancel room", agent="desk")
    assert editing.with_plan_in_step(before, edited).plan == ["look around", "desk: cancel room"]
    own = edited.model_copy(update={"plan": ["never book room twice"]})
    assert editing.with_plan_in_step(before, own) == own


def test_a_plan_line_in_other_words_follows_only_a_change_of_what_it_says():
    before = unit("u", plan=["calendar: Book a room first"])
    for description, line in {
        "cancel room": "calendar: cancel room",
        "book room Oak": "calendar: Book a room first",
    }.items():
        edited = editing.change_subtask(before, 0, description=description)
        assert editing.with_plan_in_step(before, edited).plan == [line]
