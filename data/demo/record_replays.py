"""Makes the demo's replays out of the shipped studies' runs.

    python data/demo/record_replays.py "two processor cores"

Of each kind of pair it takes the first few, so the replays show cases and no rate. Pairs with
random units fill in for a kind that the default has too few of.
"""

import sys
from collections import Counter

from legomem_core.study.attribution.reruns import comparison_in
from legomem_core.study.compare.replays import REPLAY_FOLDER
from legomem_core.study.experiment.catalogue import SHIPPED
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report.results import Results

STUDIES = ("seen", "unseen")
WANTED = {
    "passed only with memory": 3,
    "both passed": 1,
    "both failed": 1,
    "passed only without memory": 1,
}
MEMORY = "48 of the demo's units, from scripted, model-written reference solutions"
SOURCES = {"default": MEMORY, "random": f"drawn at random from {MEMORY}"}
NOTE = "The sides ran at different times, so their seconds do not compare."


def record(machine: str) -> None:
    folders = [folder for name in STUDIES if (folder := Folder(SHIPPED / name)).begun]
    comparisons = [
        comparison_in(folder, pair).model_copy(
            update={"memory_source": source, "recorded_on": machine, "notes": [NOTE]}
        )
        for arm, source in SOURCES.items()
        for folder in folders
        for group in Results.of(folder).groups
        for contrast in group.contrasts
        if (contrast.arm, contrast.against) == (arm, "none")
        for pair in contrast.pairs
    ]
    for file in REPLAY_FOLDER.glob("study-*.json"):
        file.unlink()
    taken: Counter[str] = Counter()
    for comparison in comparisons:
        taken[comparison.effect] += 1
        if taken[comparison.effect] <= WANTED[comparison.effect]:
            name = f"{comparison.setup.task_id.replace('/', '-')}-{comparison.with_memory.arm}"
            text = comparison.model_dump_json(exclude_defaults=True)
            (REPLAY_FOLDER / f"study-{name}.json").write_text(text + "\n", encoding="utf-8")
    print(dict(taken))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    record(sys.argv[1])
