"""The demo that fills the default bank. Its runs are scripted, and are labelled so."""

from collections.abc import Sequence

from legomem_core.bank.curation.decisions import Curation
from legomem_core.bank.shipped_files import DATA_FOLDER, MANUAL_FOLDER
from legomem_core.records.trajectory import JudgedTrajectory
from legomem_core.records.unit import Unit, unit_id_for
from legomem_core.store.store import Store

DEMO_FOLDER = DATA_FOLDER / "demo"
SAMPLE_LOG = MANUAL_FOLDER / "examples" / "shop-log.jsonl"
AUTHOR = "demo"


def demo_trajectories() -> list[JudgedTrajectory]:
    return [JudgedTrajectory.model_validate_json(line) for line in _lines("trajectories.jsonl")]


def demo_units() -> list[Unit]:
    return [Unit.model_validate_json(line) for line in _lines("units.jsonl")]


def example_tasks() -> list[str]:
    """Requests on which the three variants give the demo's agents different units."""
    return _lines("examples.txt")


def load_demo(store: Store) -> None:
    """Fill a bank that has no units, leaving out what was purged from it. Embeds nothing."""
    with store.lock():
        if store.heads():
            return
        purged = store.purged()
        # Units last: they are the sign that the demo is whole.
        store.trajectories.add([j for j in demo_trajectories() if j.trajectory.id not in purged])
        units = [u for u in demo_units() if not any(i in purged for i in (u.id, *u.sources))]
        Curation(store, AUTHOR).save(units, "import")


def reset_demo(store: Store) -> None:
    """Put the demo's own trajectories and units back as they were shipped, purged ones too.

    Imports, their units, written units and runs stay. The shipped units keep their history. What
    was extracted or distilled from the demo's runs is removed, so that it can be made again.
    """
    arrivals, units = demo_trajectories(), demo_units()
    runs = {arrival.trajectory.id for arrival in arrivals}
    derived = set(map(unit_id_for, runs))
    with store.lock():
        store.documents.tombstones.delete(
            store.purged().keys() & {*runs, *derived, *(u.id for u in units)}
        )
        store.trajectories.add(arrivals)
        # An earlier release's demo has other runs under these ids, which today's units do not fit.
        stored = store.trajectories.get_many(arrival.trajectory.id for arrival in arrivals)
        if outdated := [
            a.trajectory for a, old in zip(arrivals, stored, strict=True) if a.trajectory != old
        ]:
            store.trajectories.destroy([], rewritten=outdated)
        _restore_outcomes(store, arrivals)
        heads = store.heads()
        derived |= {i for i, head in heads.items() if head.kind != "run" and head.sources}
        later = (derived - {unit.id for unit in units}) & heads.keys()
        if extracted := [i for i in later if runs.issuperset(heads[i].sources)]:
            store.remove_index()
            store.revisions.destroy(extracted)
        Curation(store, AUTHOR).save(units, "reset", reason="Reset demo")


def _restore_outcomes(store: Store, arrivals: Sequence[JudgedTrajectory]) -> None:
    """Judgements are only ever added, and only a curator's outweighs a curator's."""
    standing = store.trajectories.summaries()
    overrule = {"judge": "curator", "author": AUTHOR, "reason": "Reset demo"}
    store.trajectories.judge(
        [
            arrival.judgement.model_copy(update=overrule)
            for arrival in arrivals
            if standing[arrival.trajectory.id].outcome != arrival.judgement.outcome
        ]
    )


def _lines(name: str) -> list[str]:
    return (DEMO_FOLDER / name).read_text(encoding="utf-8").splitlines()
