"""Which memory broke a run: the smallest set of units whose removal repairs it.

Every run has the failed run's seed and the memory that it had, whatever has changed since. The
`finding` is one of these:

- `confirmed`: the task passed twice without the culprits, and failed twice with each put back.
- `unconfirmed`: it passed without the suspects, and then the budget ended.
- `not reproduced`: it passed with all its memory.
- `unsteady`: the same memory gave both verdicts.
- `no repair`: no removal made it pass.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.runs.culprits import Blame, Probe
from legomem_core.records.runs.run import Run
from legomem_core.study.trials import Bench, Trial

BUDGET = 16
Watch = Callable[[Blame], None]


class _SpentError(Exception):
    pass


def probe(bench: Bench, trial: Trial, without: Sequence[str]) -> Probe:
    """The next units in rank take the places of those left out, as they would after retiring."""
    options = trial.options.model_copy(update={"without": [*trial.options.without, *without]})
    run = bench.run(replace(trial, options=options))
    if run.outcome == "error":
        raise ModelError(run.error)
    return Probe(without=list(without), run=run)


def find_culprits(
    bench: Bench, trial: Trial, failed: Run, budget: int = BUDGET, watch: Watch = lambda _: None
) -> Blame:
    """Reproduce the failure, search, and confirm what was found."""
    search = _Search(bench, trial, failed, Blame(failed=failed.id), budget, watch)
    with suppress(_SpentError):
        if not search.repairs([]):
            search.narrow()
            search.confirm()
    return search.blame


def confirm_suspects(
    bench: Bench,
    trial: Trial,
    failed: Run,
    so_far: Blame,
    budget: int = BUDGET,
    watch: Watch = lambda _: None,
) -> Blame:
    """Make only the runs that are still lacking."""
    search = _Search(bench, trial, failed, so_far, len(so_far.probes) + budget, watch)
    with suppress(_SpentError):
        search.confirm()
    return search.blame


@dataclass
class _Search:
    bench: Bench
    trial: Trial
    failed: Run
    blame: Blame
    budget: int
    watch: Watch

    def narrow(self) -> None:
        suspects = _units(self.failed)
        if suspects and not self.repairs(suspects):
            # The task may need one of them, and so fail without all although one does the harm.
            suspects = next(([unit] for unit in suspects if self.repairs([unit])), suspects)
        while suspects and not self.repairs(suspects):
            # Those that moved up may be as harmful: copies of one mistake, say.
            others = _units(self._run_without(suspects))
            suspects = suspects + others if others else []
        if suspects:
            smallest(suspects, self.repairs)

    def confirm(self) -> None:
        while lacking := self.blame.still_to_run:
            self._run(lacking[0])
        self.blame = self.blame.model_copy(update={"settled": self.blame.steady})

    def repairs(self, units: Sequence[str]) -> bool:
        return self._run_without(units).outcome == "success"

    def _run_without(self, units: Sequence[str]) -> Run:
        made = (each.run for each in self.blame.probes if set(each.without) == set(units))
        return next(made, None) or self._run(units)

    def _run(self, without: Sequence[str]) -> Run:
        if len(self.blame.probes) >= self.budget or self.bench.stop():
            raise _SpentError
        # Cached replies would only repeat the verdict that this run is to check.
        repeats = not without or self.blame.verdicts(without)
        made = probe(
            replace(self.bench, cache=None) if repeats else self.bench, self.trial, without
        )
        if made.run.verdict is None:
            raise _SpentError
        if not without and _first_recall(made.run) != _first_recall(self.failed):
            raise LegomemError(
                "That run cannot be reproduced: its task now retrieves other units than it did. "
                "Run the task again, and search from the new run."
            )
        self.blame = self.blame.with_probe(made)
        self.watch(self.blame)
        return made.run


def smallest(
    suspects: list[str], repairs: Callable[[Sequence[str]], bool], besides: Sequence[str] = ()
) -> list[str]:
    """By halving. Taking away all of `suspects` and `besides` is known to repair."""
    if len(suspects) == 1:
        return suspects
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    for half in (first, second):
        if repairs([*half, *besides]):
            return smallest(half, repairs, besides)
    needed = smallest(first, repairs, [*second, *besides])
    return needed + smallest(second, repairs, [*needed, *besides])


def _units(run: Run) -> list[str]:
    return list(dict.fromkeys(given.unit for given in run.given))


def _first_recall(run: Run) -> set[str]:
    """Later ones depend on what the model has said."""
    return {given.unit for given in next(filter(None, run.recalls.values()), [])}
