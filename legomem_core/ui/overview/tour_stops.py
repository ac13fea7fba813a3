"""The demo's tour: one procedure, from the run that it came from to a run that it helped."""

from typing import NamedTuple

from legomem_core.bank.bank import Bank
from legomem_core.records.unit import ADVICE
from legomem_core.study.compare.replays import replays


class Stop(NamedTuple):
    title: str
    look_at: str
    page: str
    params: dict[str, str]


def tour_stops(bank: Bank) -> list[Stop]:
    """Empty unless the bank holds what a replay was given, as the demo and any copy of it do."""
    heads, runs = bank.lookup.heads(), bank.trajectories.summaries
    helped = [
        (run, head)
        for replay in replays()
        if (run := replay.with_memory) and replay.effect == "passed only with memory"
        for given in run.given[:1]
        if (head := heads.get(given.unit)) and head.kind not in ADVICE
        if head.status == "approved" and head.sources and head.sources[0] in runs()
    ]
    if not helped:
        return []
    # Retrieval would show the skill in such a unit's place.
    covered = bank.lookup.covered(head.unit_id for _, head in helped)
    run, head = max(helped, key=lambda p: (p[1].unit_id not in covered, len(p[1].roles)))
    made = "skill" if head.kind == "skill" else "unit"
    return [
        Stop(
            "Read a run",
            "On the right is one trajectory. The orchestrator plans and hands out subtasks, and "
            "agents do them with tools.",
            "trajectories",
            {"trajectory": head.sources[0]},
        ),
        Stop(
            f"See its {made}",
            f"On the left is the {made} that was made of that run, and on the right its source. "
            "Here you correct, approve or reject it.",
            "review",
            {"unit": head.unit_id},
        ),
        Stop(
            "Ask for it",
            "This is a new task of the same kind. Look at what the orchestrator and each agent "
            "would be given for it.",
            "retrieval",
            {"task": run.task},
        ),
        Stop(
            "Watch it work",
            "A real model's recorded runs of that task. Without memory it failed, on the left; "
            "with memory it passed. Press Play.",
            "compare",
            {"run": run.id},
        ),
        Stop(
            "See if it holds",
            "One task proves little. Each row is a study of many tasks, and says how many passed "
            "and whether that could be chance.",
            "studies",
            {},
        ),
    ]
