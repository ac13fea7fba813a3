"""The outcomes that logs suggest for runs that have none. Only a curator makes one an outcome."""

from collections.abc import Mapping

from legomem_core.bank.curation.judging import Verdicts
from legomem_core.extract.episodes.suggested_outcomes import Suggestion, suggestions_for
from legomem_core.records.progress import Progress, unwatched
from legomem_core.store.store import Store

_BATCH = 200


class Suggestions:
    """Worked out from the events when they are asked for, and never stored."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[tuple[str, str], dict[str, Suggestion]] = {}

    def waiting(self, progress: Progress = unwatched) -> dict[str, Suggestion]:
        """By the id of the episode or trajectory, oldest first."""
        summaries = self._store.trajectories.summaries()
        unknown = {run.id for run in summaries.runs.values() if run.outcome == "unknown"}
        wholes = [
            s.id for s in summaries.current() if unknown.intersection(summaries.runs_of(s.id))
        ]
        keys = {whole: (whole, summaries.reading(whole)) for whole in wholes}
        known = {key: found for key, found in self._known.items() if key[0] in summaries}
        due = [whole for whole in wholes if keys[whole] not in known]
        for start in range(0, len(due), _BATCH):
            progress(start, len(due))
            for trajectory in self._store.trajectories.get_many(due[start : start + _BATCH]):
                known[keys[trajectory.id]] = suggestions_for(trajectory)
        self._known = known
        return {
            first: suggestion
            for whole in wholes
            for run, suggestion in known.get(keys[whole], {}).items()
            if (first := summaries.same_as.get(run, run)) in unknown
        }


def accepted(suggestions: Mapping[str, Suggestion]) -> Verdicts:
    """For `Curation.judge`. The evidence is kept as the reason."""
    return {run: (found.outcome, found.reason) for run, found in suggestions.items()}
