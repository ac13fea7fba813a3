"""Finding trajectories by outcome, role, source, text and the state of their unit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from legomem_core.bank.intake.extraction import awaiting_extraction
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import LONE_AGENT
from legomem_core.records.revision import Revision
from legomem_core.records.stored.trajectory_summary import Summaries, TrajectorySummary
from legomem_core.records.trajectory import Judgement, Trajectory
from legomem_core.records.unit import ADVICE, LIVE
from legomem_core.store.store import Store

if TYPE_CHECKING:
    from legomem_core.store.heads.census import Chosen
    from legomem_core.store.heads.run_census import RunCensus

AWAITING = "awaiting"


@dataclass(frozen=True)
class Filters:
    """An empty field lets everything through."""

    text: str = ""
    """Every word must occur somewhere in the run."""
    outcome: str = ""
    role: str = ""
    source: str = ""
    unit_state: str = ""
    """A status of the run's unit, or `awaiting` for a success that has none."""


class Listing:
    """The trajectories of a bank at one moment, so that paging through them reads nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._heads = store.heads()
        self._last: tuple[Filters, list[str]] | None = None
        self.summaries = store.trajectories.summaries()
        self.listed = self.summaries.current()
        self.unjudged = store.trajectories.census().runs["unknown"]
        self.awaiting = set(awaiting_extraction(store))
        casts = store.trajectories.casts()
        self.roles = sorted({role for _, roles in casts for role in roles})
        self.sources = sorted({source for source, _ in casts} - {""})

    @property
    def outdated(self) -> bool:
        same_units = self._store.heads() is self._heads
        return not same_units or self._store.trajectories.summaries() is not self.summaries

    def units_of(self, *trajectory_ids: str) -> list[Revision]:
        """With those of their episodes."""
        return self._citing(trajectory_ids, self._heads.census.having(["run"]))

    def unit_statuses(self, trajectory_ids: Sequence[str]) -> dict[str, list[str]]:
        """For a page of the list, those of each one's units. No unit is read."""
        census, within = self._heads.census, {i: set(self._within(i)) for i in trajectory_ids}
        chosen = census.having(["run"]) & census.citing(set().union(*within.values()))
        units = self._heads.listed.select(["status", "sources"]).filter(chosen).to_pylist()
        return {
            trajectory_id: [unit["status"] for unit in units if runs.intersection(unit["sources"])]
            for trajectory_id, runs in within.items()
        }

    def awaiting_in(self, trajectory_id: str) -> list[str]:
        return [run for run in self._within(trajectory_id) if run in self.awaiting]

    def distilled_from(self, trajectory_id: str) -> list[Revision]:
        """The skills and pitfalls that rest on it."""
        distilled = self._heads.census.having(["skill", *ADVICE], LIVE)
        return self._citing([trajectory_id], distilled)

    def matching(self, filters: Filters) -> list[str]:
        """Ids, newest first."""
        if self._last is None or self._last[0] != filters:
            found = [s.id for s in reversed(self.listed) if self._fits(s, filters)]
            if filters.unit_state:
                runs = self._runs_in_state(filters.unit_state)
                found = [i for i in found if not runs.isdisjoint(self._within(i))]
            for word in dict.fromkeys(filters.text.split()):
                holding = self._store.trajectories.containing(word) if found else set()
                found = [trajectory_id for trajectory_id in found if trajectory_id in holding]
            self._last = filters, found
        return self._last[1]

    def _fits(self, summary: TrajectorySummary, filters: Filters) -> bool:
        return (
            (not filters.outcome or filters.outcome in self._outcomes(summary.id))
            and filters.source in ("", summary.source)
            and (not filters.role or filters.role in summary.roles)
        )

    def _runs_in_state(self, state: str) -> set[str]:
        census = self._heads.census
        return (
            self.awaiting
            if state == AWAITING
            else census.sources_of(census.having(["run"], [state]))
        )

    def _citing(self, trajectory_ids: Iterable[str], among: "Chosen") -> list[Revision]:
        census, runs = self._heads.census, (run for i in trajectory_ids for run in self._within(i))
        return self._heads.many(census.ids_of(among & census.citing(runs)))

    def _outcomes(self, trajectory_id: str) -> list[str]:
        return [self.summaries[run].outcome for run in self.summaries.runs_of(trajectory_id)]

    def _within(self, trajectory_id: str) -> Iterable[str]:
        return dict.fromkeys([trajectory_id, *self.summaries.runs_of(trajectory_id)])


class TrajectoryReader:
    """A bank's trajectories, to be read."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def summaries(self) -> Summaries:
        return self._store.trajectories.summaries()

    def census(self) -> "RunCensus":
        return self._store.trajectories.census()

    def get(self, trajectory_id: str) -> Trajectory:
        return self._store.trajectories.get(trajectory_id)

    def get_many(self, ids: Iterable[str]) -> list[Trajectory]:
        return self._store.trajectories.get_many(ids)

    def judgements(self, trajectory_id: str) -> list[Judgement]:
        return self._store.trajectories.judgements(trajectory_id)

    def are_single_agent(self, apart_from: str = "") -> bool:
        """There are runs, and none is a team's. An assistant with subagents still works alone.

        Runs of the source `apart_from` do not count.
        """
        casts = self._store.trajectories.casts()
        kept = (roles for source, roles in casts if not apart_from or source != apart_from)
        return set(map(_is_a_teams, kept)) == {False}

    def listing(self) -> Listing:
        return Listing(self._store)

    def awaiting_extraction(self) -> list[str]:
        return awaiting_extraction(self._store)

    def known_tools(self) -> dict[str, set[str]]:
        """Each role of the bank's trajectories, with the tools that it has used."""
        return {role: set(own) for role, own in self._store.trajectories.tools_by_role().items()}


def _is_a_teams(roles: list[str]) -> bool:
    return ORCHESTRATOR in roles or (len(roles) > 1 and roles[0] != LONE_AGENT)
