"""One run of a study, as a worker of a cluster does it."""

from contextlib import ExitStack

from legomem_core.bank.queries.search import Search
from legomem_core.records.runs.run import Run
from legomem_core.study.experiment.frozen_memory import Frozen, searching
from legomem_core.study.experiment.study_file import Study
from legomem_core.study.trials import Bench, Trial

_open = ExitStack()
_latest: dict[tuple[str, ...], Search] = {}


def run_there(study: Study, team: str, trial: Trial, memory: Frozen) -> Run:
    """A worker keeps its last memory, so that it embeds it once and not for every run."""
    key = (memory.embedder, *(revision.id for revision in memory.revisions))
    if key not in _latest:
        _latest.clear()
        _open.close()
        _latest[key] = _open.enter_context(searching(memory))
    return Bench(_latest[key], study.models_of(team), study.limits).run(trial)
