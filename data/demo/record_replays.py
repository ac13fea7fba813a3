"""Records the demo's replays from the local model. Run it again to resume.

    python data/demo/record_replays.py "one core of an AMD EPYC" [TASK_ID ...]

The tasks are on development seeds, and were chosen before they were run. Every pair is kept,
whatever its verdicts.
"""

import sys
import tempfile
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.models.chat import is_local
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.run import Limits
from legomem_core.study.comparison import setup_for
from legomem_core.study.replays import REPLAY_FOLDER
from legomem_core.study.runner import Models, compare

PAIRS = [
    ("record-invoice/160", "vanilla"),
    ("log-expense/161", "dynamic"),
    ("cancel-meeting/162", "query-rewrite"),
    ("invoice-total/163", "vanilla"),
    ("archive-invoice/164", "dynamic"),
    ("move-meeting/165", "vanilla"),
]
# Fewer than the paper's 5 and 3: one core reads ten tokens a second.
OPTIONS = RetrievalOptions(k=3, agent_k=1)
LIMITS = Limits(steps=12)
MEMORY = "the demo's units, from scripted, model-written reference solutions"


def record(machine: str, *only: str) -> None:
    models = Models.from_settings()
    if not all(map(is_local, (models.orchestrator, models.agents, models.rewriter))):
        sys.exit("Replays are recorded from the local model, but Settings names a server.")
    with tempfile.TemporaryDirectory() as folder:
        bank = Bank.open(Path(folder) / "bank")
        load_demo(bank.store)
        for task_id, variant in PAIRS:
            file = REPLAY_FOLDER / f"{task_id.replace('/', '-')}.json"
            if file.exists() or (only and task_id not in only):
                continue
            setup = setup_for(task_id, variant=variant, options=OPTIONS)
            pair = compare(bank, setup, models, limits=LIMITS)
            pair = pair.model_copy(update={"memory_source": MEMORY, "recorded_on": machine})
            unfinished = file.with_suffix(".part")
            text = pair.model_dump_json(indent=1, exclude_defaults=True)
            unfinished.write_text(text + "\n", encoding="utf-8")
            unfinished.replace(file)
            print(task_id, variant, [(run.outcome, run.seconds) for run in pair.runs], flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    record(*sys.argv[1:])
