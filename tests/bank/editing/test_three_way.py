"""Two curators edit one unit. The units are model-written."""

from hypothesis import given, settings
from hypothesis import strategies as st

from legomem_core import Bank
from legomem_core.bank.curation.flag_fixes import masked
from legomem_core.bank.editing import editing, skill_editing
from legomem_core.bank.editing.editing import change_step, change_subtask, moved, without
from legomem_core.bank.editing.overtaken import combine
from legomem_core.bank.editing.three_way import Conflict
from legomem_core.records.unit import Origin, Step, Subtask, ValueSource
from tests.samples import filled, logged_run, unit

PLAN = ["find the room", "book it for an hour", "tell everybody", "file a note"]


def step(number, *, written=False):
    origins = [] if written else [Origin(trajectory="t", event=number)]
    return Step(tool="call", arguments={"n": number, "to": {"a": 1, "b": 2}}, origins=origins)


def original(**how):
    subtasks = [
        Subtask(
            id=f"u.{n}",
            agent="desk",
            description=f"part {n}",
            steps=[step(3 * n + s, **how) for s in range(3)],
        )
        for n in range(2)
    ]
    return unit("u", plan=PLAN, subtasks=subtasks, tags=["old"])


BASE = original()


def merged(mine, theirs, base=BASE, keep_mine=True):
    asked = []
    both = editing.on_top_of(theirs, mine, base, lambda c: asked.append(c) or keep_mine)
    return both, asked


def with_plan(*lines):
    return BASE.model_copy(update={"plan": list(lines)})


def with_steps(of, place, change):
    return change_subtask(of, place, steps=change(of.subtasks[place].steps))


def edited(of, spot, text):
    kind, *where = spot
    if kind == "plan":
        plan = [text if n == where[0] else line for n, line in enumerate(of.plan)]
        return of.model_copy(update={"plan": plan})
    if kind == "description":
        return change_subtask(of, *where, description=text)
    if kind in ("a", "b"):
        arguments = of.subtasks[where[0]].steps[where[1]].arguments
        return change_step(of, *where, arguments=arguments | {"to": arguments["to"] | {kind: text}})
    return change_step(of, *where, **{kind: text})


SPOTS = [
    *(("plan", n) for n in range(len(PLAN))),
    *(("description", n) for n in range(2)),
    *((f, n, s) for f in ("thought", "observation", "a", "b") for n in range(2) for s in range(3)),
]


@settings(max_examples=150)
@given(st.sets(st.sampled_from(SPOTS)), st.sets(st.sampled_from(SPOTS)), st.booleans())
def test_every_edit_is_kept_and_only_the_same_field_is_a_conflict(my_spots, their_spots, written):
    mine = theirs = wanted = base = original(written=written)
    for spot in their_spots:
        theirs, wanted = (edited(u, spot, f"theirs{SPOTS.index(spot)}") for u in (theirs, wanted))
    for spot in my_spots:
        mine, wanted = (edited(u, spot, f"mine{SPOTS.index(spot)}") for u in (mine, wanted))
    both, asked = merged(mine, theirs, base)
    assert both == wanted
    assert len(asked) == len(my_spots & their_spots)


def reshaped(data, of):
    for _ in range(data.draw(st.integers(0, 3))):
        place = data.draw(st.integers(0, len(of.subtasks) - 1))
        steps = of.subtasks[place].steps
        at = data.draw(st.integers(0, max(0, len(steps) - 1)))
        ways = [
            editing.add_subtask(of),
            editing.split_subtask(of, place, at),
            editing.with_subtasks(of, moved(of.subtasks, place, 1)),
            change_subtask(of, place, steps=without(steps, at)),
            change_subtask(of, place, steps=[*steps[:at], Step(tool=f"new{at}"), *steps[at:]]),
        ]
        if steps:
            ways += [change_subtask(of, place, steps=moved(steps, at, 1))]
            ways += [change_step(of, place, at, thought=f"why {place}")]
        if place < len(of.subtasks) - 1:
            ways += [editing.merge_subtasks(of, place)]
            ways += [editing.with_subtasks(of, without(of.subtasks, place))]
        of = ways[data.draw(st.integers(0, len(ways) - 1))]
    return of


@settings(max_examples=150)
@given(st.data())
def test_however_both_reshape_it_no_step_doubles_and_none_goes_without_a_word(data):
    mine, theirs = reshaped(data, BASE), reshaped(data, BASE)
    assert merged(mine, BASE) == merged(BASE, mine) == merged(mine, mine) == (mine, [])
    both, asked = merged(mine, theirs, keep_mine=data.draw(st.booleans()))
    numbers = [[s.arguments["n"] for s in u.steps if s.origins] for u in (mine, theirs, both)]
    assert len(numbers[2]) == len(set(numbers[2]))
    if not asked:
        assert set(numbers[2]) == set(numbers[0]) & set(numbers[1])
        for said in ("tool", "thought"):
            new = {getattr(s, said) for s in mine.steps + theirs.steps}
            assert new - {"", "call"} <= {getattr(s, said) for s in both.steps}


def test_lines_are_added_removed_and_moved_around_an_edit():
    mine = with_plan("ask first", PLAN[1], PLAN[0], PLAN[2])
    theirs = with_plan(PLAN[0], "book it for two hours", "check the price", *PLAN[2:])
    wanted = ["ask first", "book it for two hours", "check the price", PLAN[0], PLAN[2]]
    assert merged(mine, theirs) == (with_plan(*wanted), [])


def test_a_conflict_names_its_place_and_either_side_can_be_kept():
    mine = change_step(with_plan(*PLAN[:3]), 1, 0, thought="mine")
    theirs = change_step(with_plan(*PLAN[:3], "file a long note"), 1, 0, thought="theirs")
    both, asked = merged(mine, theirs)
    assert asked == [
        Conflict("plan, line 4", "(removed)", "file a long note"),
        Conflict("subtask 2, step 1, thought", "mine", "theirs"),
    ]
    assert (both, merged(mine, theirs, keep_mine=False)[0]) == (mine, theirs)


def test_an_edit_follows_its_step_through_a_move_a_split_and_a_merge():
    theirs = change_step(BASE, 1, 2, thought="theirs")
    for mine in (
        with_steps(BASE, 1, lambda steps: moved(steps, 2, -2)),
        editing.split_subtask(BASE, 1, 1),
        editing.merge_subtasks(BASE, 0),
    ):
        both, asked = merged(mine, theirs)
        assert asked == []
        assert [s.origins for s in both.steps] == [s.origins for s in mine.steps]
        assert [s.arguments["n"] for s in both.steps if s.thought] == [5]


def test_removing_a_subtask_that_they_worked_on_is_one_conflict():
    mine = editing.with_subtasks(BASE, BASE.subtasks[:1])
    theirs = change_step(change_step(BASE, 1, 0, thought="a"), 1, 2, thought="b")
    both, asked = merged(mine, theirs, keep_mine=False)
    assert [(c.place, c.mine) for c in asked] == [("subtask 2", "(removed)")]
    assert (both, merged(mine, theirs)[0]) == (theirs, mine)


def test_equal_steps_are_told_apart_by_their_place():
    base = change_subtask(unit("u"), 0, steps=[Step(tool="wait")] * 3)
    both, _ = merged(change_step(base, 0, 0, thought="a"), change_step(base, 0, 2, text="b"), base)
    assert [(s.thought, s.text) for s in both.steps] == [("a", ""), ("", ""), ("", "b")]


def test_a_skills_slots_constants_and_tags_are_merged_one_by_one():
    slots = [ValueSource(argument=name, kind="request") for name in ("to", "room", "day")]
    first = Step(tool="invite", sources=slots, origins=[Origin(trajectory="t", event=1)])
    base = change_subtask(unit("skill-a", tags=["old"]), 0, steps=[first])

    def skill(changed, *tags):
        return change_subtask(base, 0, steps=[changed]).model_copy(update={"tags": list(tags)})

    mine = skill_editing.with_constant(skill_editing.with_note(first, "to", "ask"), "room", "Oak")
    more_runs = [*first.origins, Origin(trajectory="t2", event=1)]
    theirs = skill_editing.with_note(first, "day", "today").model_copy(
        update={"each": True, "origins": more_runs}
    )
    both, asked = merged(skill(mine, "mine"), skill(theirs, "old", "theirs"), base)
    (kept,) = both.steps
    assert [slot.note for slot in kept.sources] == ["ask", "", "today"]
    assert (kept.arguments, kept.each, kept.origins) == ({"room": "Oak"}, True, more_runs)
    assert (both.tags, asked) == (["theirs", "mine"], [])


def test_their_masking_holds_for_my_edit_too(tmp_path):
    bank, address = Bank.open(tmp_path / "bank"), "ana@mail.example"
    run = logged_run(f"Write to {address}", ("email", "send_email", {"to": address}, "Sent."))
    (base,) = filled(bank, tmp_path, [run])
    (theirs,) = masked(bank, [base])
    mine = change_step(base, 0, 0, thought=f"{address} wants it short")
    mine = mine.model_copy(update={"task": f"Write briefly to {address}"})
    both, conflicts = combine(bank, theirs, mine, base, {})
    assert (address in both.to_json(), conflicts) == (False, [])
    assert both.task == theirs.task.replace("Write", "Write briefly")
    assert both.steps[0].thought.endswith("] wants it short")
