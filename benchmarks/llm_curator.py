"""What the checks find in the units that the LLM curator writes for real runs.

    python benchmarks/llm_curator.py TAU_BENCH_FILE REPLIES_FOLDER

Each run's replies are kept in the folder, so the job resumes where it stopped, and a later call
checks the same replies again without the model.
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path

from legomem_core.extract.by_llm import extract_by_llm
from legomem_core.ingest.read import read_log
from legomem_core.models.chat_models import require_chat_model
from legomem_core.models.scripted import ScriptedModel
from legomem_core.records.errors import ModelError
from legomem_core.records.trajectory import JudgedTrajectory


class Recorder:
    scripted = False

    def __init__(self, model):
        self.model, self.name, self.replies = model, model.name, []

    def complete(self, messages, **options):
        self.replies.append(self.model.complete(messages, **options))
        return self.replies[-1]


def chosen_runs(log, count, seed):
    read = (r for r in read_log(log.name, log.read_bytes()) if isinstance(r, JudgedTrajectory))
    successes = [run.trajectory for run in read if run.judgement.outcome == "success"]
    return random.Random(seed).sample(sorted(successes, key=lambda t: t.id), count)


def record(trajectory, path):
    recorder, started = Recorder(require_chat_model("curator")), time.monotonic()
    try:
        extract_by_llm(trajectory, recorder)
    except ModelError:
        if not recorder.replies:
            raise
    replies = [reply.model_dump() for reply in recorder.replies]
    seconds = time.monotonic() - started
    path.write_text(json.dumps({"model": recorder.name, "seconds": seconds, "replies": replies}))


def report(runs, folder):
    from legomem_core.checks.unit_checks import check_unit
    from legomem_core.extract.by_rules import extract_by_rules

    kinds = Counter()
    for trajectory in runs:
        kept = json.loads((folder / f"{trajectory.id}.json").read_text())
        replies = kept["replies"]
        read, written = (sum(r[k] for r in replies) for k in ("prompt_tokens", "completion_tokens"))
        print(
            f"task {trajectory.task_id} trial {trajectory.trial}: {kept['model']}, "
            f"{len(replies)} replies, {read} + {written} tokens, {kept['seconds']:.0f} s"
        )
        try:
            unit = extract_by_llm(trajectory, ScriptedModel(reply["text"] for reply in replies))
        except ModelError as error:
            kinds["no usable reply"] += 1
            print(f"  {error}")
            continue
        print(f"  {unit.resolution}; by rules, {extract_by_rules(trajectory).resolution}")
        flags = check_unit(unit, [trajectory])
        kinds.update({flag.kind for flag in flags})
        for flag in flags:
            print(f"  {flag.severity} {flag.kind}: {flag.message}")
    print(f"\nOf {len(runs)} runs:", dict(kinds.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--at-most", type=int, help="ask the model about so many runs, then stop")
    options = parser.parse_args()
    options.replies.mkdir(parents=True, exist_ok=True)
    runs = chosen_runs(options.log, options.runs, options.seed)
    paths = {run.id: options.replies / f"{run.id}.json" for run in runs}
    for run in [run for run in runs if not paths[run.id].exists()][: options.at_most]:
        record(run, paths[run.id])
    report([run for run in runs if paths[run.id].exists()], options.replies)


if __name__ == "__main__":
    main()
