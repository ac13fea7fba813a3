"""Successes into pending units."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from legomem_core.bank.intake.recording_terms import Limits, tighten
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.models.cluster import Cluster
from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.protocols import ChatModel
from legomem_core.records.stored.bookkeeping import Terms
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit, unit_id_for
from legomem_core.store.store import Store

Curator = Literal["rules", "llm"]

_RULES_BATCH = 500


@dataclass
class ExtractReport:
    units: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each of these trajectories gave no unit. Extracting again tries them again."""


def awaiting_extraction(store: Store) -> list[str]:
    """The successes that have no unit yet. A rejected or deleted unit counts as one."""
    heads, same_as = store.heads(), store.trajectories.kinship().same_as
    census, units = heads.census, heads.census.having(["run"])
    used = {same_as[run] for run in census.sources_of(units) & same_as.keys()} if same_as else ()
    unused = census.uncited(store.trajectories.census().passed, units).to_pylist()
    return [run for run in unused if run not in used and unit_id_for(run) not in heads]


def extractor(
    curator: Curator, chat: ChatModel | None, mask: bool, tools: ToolTable | None = None
) -> Callable[[Trajectory], Unit]:
    if curator not in ("rules", "llm"):
        raise LegomemError(f"There is no curator {curator!r}: choose 'rules' or 'llm'.")
    if curator == "llm" and chat is None:
        from legomem_core.models.chat_models import require_chat_model

        chat = require_chat_model("curator")

    def extract(trajectory: Trajectory) -> Unit:
        if curator == "llm" and chat:
            from legomem_core.extract.by_llm import (
                LARGE_MODEL_ROOM,
                SMALL_MODEL_ROOM,
                extract_by_llm,
            )
            from legomem_core.models.chat_models import is_local

            room = SMALL_MODEL_ROOM if is_local(chat) else LARGE_MODEL_ROOM
            unit = extract_by_llm(trajectory, chat, room=room, tools=tools)
        else:
            unit = extract_by_rules(trajectory, tools)
        if mask:
            from legomem_core.checks.masking import mask as masked

            return masked(unit, [trajectory])
        return unit

    return extract


def extract_successes(
    store: Store,
    tools: Tools,
    curator: Curator = "rules",
    *,
    only: Iterable[str] | None = None,
    chat: ChatModel | None = None,
    mask: bool = False,
    progress: Progress = unwatched,
    cluster: Cluster | None = None,
) -> ExtractReport:
    waiting = awaiting_extraction(store)
    table = tools.table() if waiting else None
    extract = (
        partial(cluster.call, _there, curator, mask, table)
        if cluster
        else extractor(curator, chat, mask, table)
    )
    at_once = cluster.workers if cluster else 1
    if only is not None:
        chosen = set(only)
        waiting = [trajectory_id for trajectory_id in waiting if trajectory_id in chosen]
    report = ExtractReport()

    def attempt(trajectory: Trajectory) -> Unit | None:
        try:
            return extract(trajectory)
        except ModelError as error:
            report.failures[trajectory.id] = str(error)
            return None

    size = _RULES_BATCH if curator == "rules" else at_once  # a model's work is too dear to lose
    for start in range(0, len(waiting), size):
        progress(start, len(waiting))
        trajectories = store.trajectories.get_many(waiting[start : start + size])
        with ThreadPoolExecutor(at_once) as pool:
            made = list((pool.map if cluster else map)(attempt, trajectories))
        with store.lock():
            limits = Limits(store)
            report.units += _add_new(store, [limits.hold(unit) for unit in made if unit])
            if mask:  # so that it holds for whatever else is made of these runs
                kept = (run.id for run in trajectories if run.id not in store.purged())
                tighten(
                    store, [Terms(trajectory=run, mask=True) for run in kept], but=set(report.units)
                )
    return report


def _there(curator: Curator, mask: bool, tools: ToolTable | None, trajectory: Trajectory) -> Unit:
    """On a worker of the cluster, with that machine's model."""
    return extractor(curator, None, mask, tools)(trajectory)


def _add_new(store: Store, units: list[Unit]) -> list[str]:
    """Another process may have extracted or purged the same run meanwhile."""
    with store.lock():
        heads, tombstones = store.heads(), store.purged()
        new = [u for u in units if u.id not in heads and u.sources[0] not in tombstones]
        if new:
            store.revisions.commit(new, action="extract", author=new[0].made_by)
    return [unit.id for unit in new]
