"""A skill whose requests name the look-up. The logs are model-written."""

import pytest

from tests.help_desk import conversation, distilled, logged, skill_with

TOOLS = {"wind speed": "get_wind_speed", "rainfall": "get_rainfall", "snow depth": "get_snow_depth"}
MEASURED = ["wind speed"] * 5 + ["rainfall"] * 3 + ["snow depth"]


def asking(measure, n=9):
    return (
        f"Check whether the {measure} at station S{410 + n} is over {20 + n} today. "
        "If so, close the ski lift for the rest of the day"
    )


def closing(n, measure, tool, passes_on=False):
    station, found = {"station": f"S{410 + n}"}, {"reading_id": f"R{7300 + n}", "value": 60 + n}
    reason = {"reading_id": found["reading_id"]} if passes_on else {}
    return logged(
        f"> {asking(measure, n)}",
        (tool, station, found),
        ("close_lift", station | reason, "Closed."),
        "The lift is closed.",
    )


def lift_bank(folder, measures=MEASURED, **how):
    runs = (closing(n, said, TOOLS[MEASURED[n]], **how) for n, said in enumerate(measures))
    return distilled(folder, list(runs))


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    return lift_bank(tmp_path_factory.mktemp("lifts"))


def steps(bank, measure):
    lines = bank.retrieve(asking(measure)).prompt().splitlines()
    return [line for line in lines if line.startswith("Step")]


@pytest.mark.parametrize("measure", TOOLS)
def test_a_request_gets_the_look_up_that_it_names_even_if_few_runs_made_it(bank, measure):
    assert "get_snow_depth" not in [step.tool for step in skill_with(bank, "close_lift").steps]
    assert steps(bank, measure) == [
        f'Step 1: Call {TOOLS[measure]} with station = "S419".',
        'Step 2: Call close_lift with station = "S419".',
    ]


def test_a_request_that_names_two_gets_both_and_the_second_falls_due(bank):
    request = asking("rainfall or the snow depth")
    looked = ("get_rainfall", {"station": "S419"}, {"value": 3})
    assert "wind" not in " ".join(steps(bank, "rainfall or the snow depth"))
    assert "Call get_snow_depth" in bank.retrieve(conversation(f"> {request}", looked)).lone.due


def test_a_request_that_names_none_is_left_to_choose_and_its_choice_is_followed(bank):
    first, second = steps(bank, "gale")
    assert first.startswith("Step 1: Look up only what your task names.") and "close_lift" in second
    looked = ("get_wind_speed", {"station": "S419"}, {"value": 80})
    assert "Call close_lift" in bank.retrieve(conversation(f"> {asking('gale')}", looked)).lone.due


def test_look_ups_stay_where_a_run_made_one_that_its_request_did_not_name(tmp_path):
    bank = lift_bank(tmp_path, ["rainfall", *MEASURED[1:]])
    assert "Call get_wind_speed" in " ".join(steps(bank, "rainfall"))


def test_look_ups_that_every_run_made_are_no_choice(tmp_path):
    def both(n):
        station = {"station": f"S{410 + n}"}
        calls = [(tool, station, {"value": 60 + n}) for tool in ("get_rainfall", "get_wind_speed")]
        request = asking("rainfall or the wind speed", n)
        return logged(f"> {request}", *calls, ("close_lift", station, "Closed."), "It is closed.")

    bank = distilled(tmp_path, list(map(both, range(4))))
    assert "Call get_wind_speed" in " ".join(steps(bank, "rainfall or the gale"))


def test_a_look_up_stays_where_a_later_step_needs_its_result(tmp_path):
    assert "Call get_wind_speed" in " ".join(steps(lift_bank(tmp_path, passes_on=True), "rainfall"))


def test_a_look_up_stays_as_a_curator_has_fixed_it(tmp_path):
    bank = lift_bank(tmp_path)
    skill = skill_with(bank, "close_lift")
    (subtask,) = skill.subtasks
    fixed = {"arguments": {"station": "summit"}, "sources": []}
    edited = [
        s.model_copy(update=fixed) if s.tool == "get_wind_speed" else s for s in subtask.steps
    ]
    changed = skill.model_copy(update={"subtasks": [subtask.model_copy(update={"steps": edited})]})
    bank.edit(changed, base=bank.history(skill.id)[-1].id)
    assert 'Call get_wind_speed with station = "summit"' in " ".join(steps(bank, "rainfall"))


def test_the_backtest_counts_a_look_up_that_is_given_by_its_name(tmp_path):
    measures = ["wind speed"] * 16 + ["snow depth"] * 4
    bank = distilled(tmp_path, [closing(n, m, TOOLS[m]) for n, m in enumerate(measures)])
    assert "get_snow_depth" not in [step.tool for step in skill_with(bank, "close_lift").steps]
    assert not bank.backtest().gaps


def test_a_look_up_that_a_curator_has_deleted_does_not_come_back(tmp_path):
    bank = lift_bank(tmp_path)
    skill = skill_with(bank, "close_lift")
    (subtask,) = skill.subtasks
    kept = [step for step in subtask.steps if step.tool != "get_rainfall"]
    assert len(kept) < len(subtask.steps)
    changed = skill.model_copy(update={"subtasks": [subtask.model_copy(update={"steps": kept})]})
    bank.edit(changed, base=bank.history(skill.id)[-1].id)
    assert "get_rainfall" not in " ".join(steps(bank, "rainfall"))
    assert "Call get_snow_depth" in " ".join(steps(bank, "snow depth"))
