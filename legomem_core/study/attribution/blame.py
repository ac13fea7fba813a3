"""Which memory broke a run: the smallest set of units whose removal repairs it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from legomem_core.records.errors import ModelError
from legomem_core.records.runs.culprits import Blame, Probe
from legomem_core.records.runs.run import Run
from legomem_core.study.trials import Bench, Trial

BUDGET = 12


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
    bench: Bench,
    trial: Trial,
    failed: Run,
    budget: int = BUDGET,
    watch: Callable[[Blame], None] = lambda blame: None,
) -> Blame:
    probes: dict[frozenset[str], Probe] = {}

    def run_without(units: Sequence[str]) -> Run:
        if frozenset(units) not in probes:
            if len(probes) >= budget or bench.stop():
                raise _SpentError
            made = probe(bench, trial, units)
            if made.run.verdict is None:
                raise _SpentError
            probes[frozenset(units)] = made
            watch(Blame(failed=failed.id, probes=list(probes.values())))
        return probes[frozenset(units)].run

    def repairs(units: Sequence[str]) -> bool:
        return run_without(units).outcome == "success"

    settled = False
    with suppress(_SpentError):
        suspects = _units(failed)
        if suspects and not repairs(suspects):
            # The task may need one of them, and so fail without all although one does the harm.
            suspects = next(([unit] for unit in suspects if repairs([unit])), suspects)
        while suspects and not repairs(suspects):
            # Those that moved up may be as harmful: copies of one mistake, say.
            others = _units(run_without(suspects))
            suspects = suspects + others if others else []
        settled = not suspects or repairs(smallest(suspects, repairs))
    return Blame(failed=failed.id, probes=list(probes.values()), settled=settled)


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
