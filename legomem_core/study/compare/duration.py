"""How long a comparison will take."""

from dataclasses import dataclass
from statistics import median

from legomem_core.bank.bank import Bank
from legomem_core.models.chat_models import is_local
from legomem_core.records.runs.run import NO_MEMORY, TEAM
from legomem_core.records.strings import counted
from legomem_core.study.compare.replays import replays
from legomem_core.study.compare.stored_comparisons import entries
from legomem_core.study.run_labels import duration
from legomem_core.study.trials import Models

_RECENT = 20
_SERVER_GUESS, _LOCAL_GUESS = 40.0, 120.0


@dataclass(frozen=True)
class Estimate:
    seconds: float
    basis: str

    def __str__(self) -> str:
        rounded = round(self.seconds / 60) * 60 if self.seconds >= 120 else self.seconds
        return f"About {duration(max(rounded, 1))} for both runs, {self.basis}."


def estimate(bank: Bank, models: Models, agent: str = TEAM) -> Estimate:
    """From the latest whole runs of this agent on these models, or else from a stated prior."""
    names = (models.orchestrator.name, models.agents.name)
    whole = [
        side
        for entry in entries(bank)
        if entry.comparison.setup.agent == agent
        for side in entry.sides
        if side.models == names and side.outcome not in ("error", "stopped")
    ][:_RECENT]
    if whole:
        without = [side.seconds for side in whole if side.arm == NO_MEMORY]
        given = [side.seconds for side in whole if side.arm != NO_MEMORY]
        seconds = median(without or given) + median(given or without)
        return Estimate(seconds, f"going by {counted(len(whole), 'past run')} of this model")
    local = is_local(models.agents) or (agent == TEAM and is_local(models.orchestrator))
    if local and (recorded := [replay for replay in replays() if replay.setup.agent == agent]):
        seconds = median(sum(run.seconds for run in replay.runs) for replay in recorded)
        machines = " and ".join(dict.fromkeys(replay.recorded_on for replay in recorded))
        return Estimate(seconds, f"going by {counted(len(recorded), 'replay')} on {machines}")
    return Estimate(_LOCAL_GUESS if local else _SERVER_GUESS, "a guess until this has run here")
