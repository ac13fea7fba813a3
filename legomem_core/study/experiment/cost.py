"""What the rest of a study will cost."""

from collections.abc import Sequence
from statistics import mean

from legomem_core.records.runs.run import TEAM
from legomem_core.records.strings import counted
from legomem_core.study.experiment.conductor import Conductor, Controls
from legomem_core.study.experiment.results_folder import TRAINING
from legomem_core.study.experiment.study_file import Served, Team
from legomem_core.study.run_labels import duration

_GUESSED_READ, _GUESSED_WRITTEN = 8_000, 450
_GUESSED_SECONDS = {True: 150, False: 20}
"""For a run of the team, by whether the model is the local one."""
_LONE_SHARE = 0.5
_ENOUGH_RUNS = 3


def cost_of(conductor: Conductor, controls: Controls) -> str:
    """From the study's own runs, once there are a few."""
    left, folder = conductor.left(controls.arms), conductor.folder
    if not left:
        return "Nothing is left to run."
    past = [ln for ln in [*folder.lines(), *folder.lines(TRAINING)] if ln.outcome != "error"]
    share = 1 if conductor.study.agent == TEAM else _LONE_SHARE
    guesses = _GUESSED_READ, _GUESSED_WRITTEN, _GUESSED_SECONDS[conductor.is_local]
    read, written, seconds = (share * guess for guess in guesses)
    basis = "a guess until a few have run"
    if len(past) >= _ENOUGH_RUNS:
        read, written = mean(r.prompt_tokens for r in past), mean(r.completion_tokens for r in past)
        seconds, basis = mean(r.seconds for r in past), f"going by {len(past):,} done"
    at_once = 1 if conductor.is_local and not controls.cluster else conductor.workers(controls)
    time = duration(max(1, round(seconds * len(left) / at_once / 60)) * 60)
    money = _dollars([conductor.study.teams[key[0]] for key in left], read, written)
    millions = (read + written) * len(left) / 1e6
    return (
        f"{counted(len(left), 'run')} to do: about {millions:.2f} million "
        f"tokens{money} and {time}, {basis}."
    )


def _dollars(teams: Sequence[Team], read: float, written: float) -> str:
    """Half of a run's tokens are taken to be the orchestrator's."""
    models = [model for team in teams for model in (team.orchestrator, team.agents)]
    prices = [model.price for model in models if isinstance(model, Served) and model.price]
    total = sum(read * reading + written * writing for reading, writing in prices) / 2e6
    return f", ${total:,.2f} at the file's prices," if prices else ""
