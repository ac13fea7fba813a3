"""Ships comparisons that the demo bank has kept as the demo's replays.

    legomem compare settle-invoice/206
    python data/demo/record_replays.py "two processor cores" RUN [RUN ...]

Each RUN is the id of either side of a comparison. Choose some that memory fixed, one that both
sides passed, one that both failed and one that memory broke: the replays show cases and no rate.
They replace all but the replay with a search for a culprit, which benchmarks/culprits.py makes.
"""

import sys

from legomem_core import Bank
from legomem_core.records.runs.comparisons import Comparison
from legomem_core.study.compare.replays import REPLAY_FOLDER
from legomem_core.study.compare.stored_comparisons import comparison_of


def record(bank: Bank, machine: str, run_ids: list[str]) -> None:
    comparisons = [comparison_of(bank, run_id) for run_id in run_ids]
    for file in REPLAY_FOLDER.glob("*.json"):
        if not Comparison.model_validate_json(file.read_bytes()).blame:
            file.unlink()
    for comparison in comparisons:
        replay = comparison.model_copy(update={"recorded_on": machine})
        file = REPLAY_FOLDER / f"{replay.setup.task_key.replace('/', '-')}.json"
        file.write_text(replay.model_dump_json(exclude_defaults=True) + "\n", encoding="utf-8")
        print(f"{file.name}: {replay.effect}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    record(Bank.open(), sys.argv[1], sys.argv[2:])
