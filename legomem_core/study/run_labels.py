"""How a run's result is put, on the page and on the command line."""

from legomem_core.records.runs.run import TEAM, Run
from legomem_core.records.strings import counted

_VERDICTS = {
    "running": "Running",
    "success": "Passed",
    "failure": "Failed",
    "unchecked": "No verdict",
    "stopped": "Stopped",
    "error": "Error",
}
_ENDINGS = {
    "stalled": "The team gave up after stalling again.",
    "step limit": "It reached its limit of steps.",
    "ran away": "The model's reply ran past its limit three times.",
    "token limit": "It reached its limit of tokens.",
    "time limit": "It reached its limit of time.",
    "stopped": "It was stopped before its end, so it is not judged.",
    "error": "The model failed, so the task is not judged.",
}


def verdict(run: Run) -> str:
    return outcome_word(run.outcome)


def outcome_word(outcome: str) -> str:
    return _VERDICTS[outcome]


def model_names(agent: str, orchestrator: str, agents: str) -> str:
    """A lone agent runs on the agents' model."""
    return " and ".join(dict.fromkeys((orchestrator, agents))) if agent == TEAM else agents


def remarks(run: Run) -> list[str]:
    """Why the verdict is what it is."""
    lines = [*(run.verdict.reasons if run.verdict else []), _ENDINGS.get(run.ending), run.error]
    if run.outcome == "unchecked":
        lines.insert(0, "A typed task has no checker: judge it by what changed.")
    return [line for line in lines if line]


def figures(run: Run) -> list[str]:
    return [
        counted(run.steps, "step"),
        f"{run.failed_steps} failed",
        *([counted(run.tokens, "token")] if run.exchanges else []),
        duration(run.seconds),
    ]


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 90:
        return f"{minutes / 60:.1f} h"
    if not minutes:
        return f"{rest} s"
    return f"{minutes} min {rest} s" if rest else f"{minutes} min"
