"""How far a bank has come, from a log to an agent that uses its memory."""

from typing import NamedTuple

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.coverage import waiting
from legomem_core.records.stored.backtest import Backtest
from legomem_core.records.strings import counted
from legomem_core.records.unit import LIVE
from legomem_core.ui.connect.connect_page import asked_in_words


class Step(NamedTuple):
    title: str
    state: str
    done: bool
    possible: bool = True


class FirstSteps(NamedTuple):
    importing: Step
    distilling: Step
    reviewing: Step
    backtesting: Step
    connecting: Step


def first_steps(bank: Bank, *, distilled: bool = False) -> FirstSteps:
    """`distilled`: it has just been tried, which leaves no trace where no two runs are alike."""
    outcomes = bank.trajectories.census().runs
    census = bank.lookup.census()
    kinds = census.by_kind(census.having(("run", "skill"), LIVE))
    approved = census.by_kind(census.having(("run", "skill"), ["approved"]))
    asked = bank.last_asked.when()
    return FirstSteps(
        _importing(outcomes["success"], outcomes["unknown"], outcomes.total()),
        _distilling(bank, kinds["skill"], kinds["run"], outcomes["success"], distilled),
        _reviewing(bank, approved["skill"], approved["run"]),
        _backtesting(bank, bool(kinds), outcomes["success"]),
        Step("Connect your agent", asked_in_words(asked), asked is not None),
    )


def is_in_use(bank: Bank) -> bool:
    """The steps have served. New logs and skills that wait do not bring them back."""
    approved = bank.lookup.census().count(statuses=["approved"])
    return bool(approved and bank.last_asked.when() and bank.backtests.latest())


def against_chance(result: Backtest) -> str:
    if result.gain.low > 0:
        return "Random memory covers clearly fewer."
    if result.gain.high < 0:
        return "Random memory covers clearly more."
    return "That is not clearly more than random memory covers."


def _importing(passed: int, unknown: int, runs: int) -> Step:
    if not runs:
        state = "Bring the logs of your agent's runs, or try a sample."
    elif passed:
        state = f"{passed:,} of {counted(runs, 'run')} passed."
        state += f" {unknown:,} with no outcome." * bool(unknown)
    elif unknown:
        state = f"{counted(runs, 'run')}, and none is known to have passed. Say which did."
    else:
        state = f"{counted(runs, 'run')}, and none passed. Skills are made from those that did."
    return Step("Import logs", state, bool(passed))


def _distilling(bank: Bank, skills: int, units: int, passed: int, tried: bool) -> Step:
    new = len(bank.trajectories.awaiting_extraction())
    done = bool(skills or (units and tried))
    if skills:
        cover = bank.lookup.skill_cover()
        state = f"{counted(skills, 'skill')} from {cover.coverable:,} of the passed runs."
    elif done:
        state = (
            f"No skill yet: that takes two runs that do the same. {counted(units, 'unit')} instead."
        )
    else:
        state = "Passed runs that do the same become one skill. It needs no chat model."
    state += f" {counted(new, 'passed run')} to add." * bool(done and new)
    return Step("Make skills", state, done, bool(passed))


def _reviewing(bank: Bank, skills: int, units: int) -> Step:
    waits = waiting(bank)
    approved = " and ".join(
        counted(n, noun) for n, noun in ((skills, "skill"), (units, "unit")) if n
    )
    first = next((kind for kind in ("skill", "run") if waits[kind]), "")
    state = f"{approved} approved." if approved else "An agent is given only what you approve."
    if first:
        state += f" {counted(waits[first], 'skill' if first == 'skill' else 'unit')} to review."
    done = bool(approved) and not waits["skill"]
    return Step("Review them", state, done, bool(approved or waits.total()))


def _backtesting(bank: Bank, has_memory: bool, passed: int) -> Step:
    if result := bank.backtests.latest():
        covered = f"{result.runs - len(result.gaps):,} of {counted(result.runs, 'passed run')}"
        state = f"Memory covers {covered}. {against_chance(result)}"
        state += " The bank has changed since." * (not bank.backtests.is_current(result))
    elif passed == 1:
        state = "A backtest needs passed runs of two tasks or more."
    else:
        state = "A backtest checks whether memory names what your passed runs did."
    return Step("See whether they help", state, bool(result), has_memory and passed > 1)
