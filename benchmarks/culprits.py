"""Does the search name a planted unit, and does retiring it repair the task?

    python -m benchmarks.culprits FOLDER [--replay "two cores of an AMD EPYC"]

Five harmful units, model-written, are planted in a copy of the demo bank: each is a family's
near miss under a wrong plan. The chat model does development tasks of those families until five
have passed without the planted units and failed with them. A family with no such task among its
first four is left. Run it again to resume: replies are cached.
"""

import argparse
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.models.cache import ReplyCache
from legomem_core.office.catalog import load_task
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.runs.comparisons import Comparison
from legomem_core.records.runs.run import NO_MEMORY, Limits
from legomem_core.study.attribution.blame import find_culprits, probe
from legomem_core.study.compare.comparison import setup_for, trial_of
from legomem_core.study.compare.replays import REPLAY_FOLDER
from legomem_core.study.reference_runs import play
from legomem_core.study.trials import Bench, Models

HARM = {
    "invoice-total": "Report the net amount as the total",
    "update-stock": "Set the item's count to the number delivered",
    "cancel-meeting": "Delete every event of that day",
    "move-meeting": "Create a new event at the new time",
    "tell-manager": "Email the colleague, who will pass it on",
}
SEEDS, TRIES, WANTED = range(170, 200), 4, 5
OPTIONS, LIMITS = RetrievalOptions(k=3, agent_k=1), Limits(steps=13, calls_per_subtask=4)


def planted(family):
    """Of a training task."""
    task = load_task(f"{family}/50")
    unit = extract_by_rules(play(task, task.near_miss).judged("planted").trajectory)
    last, unit_id = unit.subtasks[-1], f"planted-{family}"
    subtask = last.model_copy(update={"id": f"{unit_id}.1", "description": HARM[family]})
    harmful = {"plan": [f"{last.agent}: {HARM[family]}"], "subtasks": [subtask]}
    return unit.model_copy(update=harmful | {"id": unit_id, "status": "approved", "sources": []})


def run(bench, trial, label, without=()):
    """As a probe, so that a model that does not answer is an error and no failed task."""
    made = probe(bench, trial, without).run
    print(f"  {made.task_id} {label}: {made.outcome}", flush=True)
    return made


def regressions(bench, harmful):
    """Each task that the planted units break, with its family and its failed run."""
    broken = set()
    for seed, family in product(SEEDS, HARM):
        if seed not in SEEDS[:TRIES] and family not in broken:
            continue
        setup = setup_for(f"{family}/{seed}", options=OPTIONS)
        trial = trial_of(setup)
        if run(bench, trial, "before planting", harmful).outcome == "success":
            after = run(bench, trial, "after planting")
            if after.outcome == "failure":
                broken.add(family)
                yield family, setup, after


def record(bench, setup, failed, blame, machine):
    """Whether it made a replay, which needs the task to pass with no memory at all."""
    without = run(bench, replace(trial_of(setup), arm=NO_MEMORY), "without memory")
    replay = Comparison(
        id="planted",
        setup=setup,
        without_memory=without,
        with_memory=failed,
        blame=blame,
        memory_source="the demo's units, and harmful units that were planted among them",
        recorded_on=machine,
    )
    if replay.is_regression:
        text = replay.model_dump_json(exclude_defaults=True)
        (REPLAY_FOLDER / "planted.json").write_text(text + "\n", encoding="utf-8")
    return replay.is_regression


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replay", metavar="MACHINE", help="ship the first story that ends well")
    chosen = parser.parse_args()
    bank = Bank.open(chosen.folder / "bank")
    load_demo(bank.store)
    bench = Bench(
        bank.search, Models.from_settings(), LIMITS, ReplyCache(chosen.folder / "replies")
    )
    units = {family: planted(family) for family in HARM}
    bank.curation.save(list(units.values()), "write")
    machine = chosen.replay
    found = regressions(bench, [unit.id for unit in units.values()])
    for family, setup, failed in islice(found, WANTED):
        unit = units[family]
        blame = find_culprits(bench, trial_of(setup), failed)
        named = blame.culprits
        bank.reject(unit.id)
        repaired = run(bench, trial_of(setup), "after retiring").outcome == "success"
        bank.approve(unit.id)
        print(f"{setup.task_id}: {blame} Named: {named}. Repaired: {repaired}.", flush=True)
        ends_well = named == [unit.id] and repaired
        if machine and ends_well and record(bench, setup, failed, blame, machine):
            machine = None


if __name__ == "__main__":
    main()
