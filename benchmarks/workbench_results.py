"""The study `workbench` beside its teacher, with the tasks that have to be reported apart.

python -m benchmarks.workbench_results WORKBENCH [RESULTS]
"""

import argparse
from pathlib import Path

from legomem_core.study.experiment.catalogue import SHIPPED
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report.results import Group, Results
from legomem_core.study.suites import passes_untouched
from legomem_core.workbench.clone import read_clone
from legomem_core.workbench.logs import logged_runs


def passed_by_teacher(clone):
    files = logged_runs(clone, "gpt-4").values()
    return {log["task_id"] for logs in files for log in logs if log["success"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("results", type=Path, nargs="?", default=SHIPPED / "workbench")
    options = parser.parse_args()
    results, clone = Results.of(Folder(options.results)), read_clone(options.clone)
    tasks, teacher = clone.suite_tasks(), passed_by_teacher(clone)
    taught = {task.family for task in tasks if task.split == "train" and task.id in teacher}
    tested = [task for task in tasks if task.id in results.manifest.tasks]
    idle = {task.id for task in tested if passes_untouched(task)}
    parts = {
        "All tasks": {task.id for task in tested},
        "A change is needed": {task.id for task in tested} - idle,
        "Doing nothing passes": idle,
        "GPT-4 passed no training row": {t.id for t in tested if t.family not in taught},
    }
    print(*results.warnings(), sep="\n")
    for title, ids in parts.items():
        lines = [line for line in results.lines if line.task in ids]
        group, ran = Group(results.manifest, "", True, lines), {line.task for line in lines}
        print(f"\n{title}: GPT-4 passes {len(ran & teacher)} of the {len(ran)} that have run")
        for arm in group.arms:
            judged = group.judged(arm)
            print(f"  {arm}: {sum(ln.outcome == 'success' for ln in judged)} of {len(judged)}")
        for contrast in filter(None, (group.contrast("default", arm) for arm in group.arms)):
            gain = contrast.difference
            print(
                f"  default against {contrast.against}: {100 * gain.value:+.0f} points "
                f"({100 * gain.low:+.0f} to {100 * gain.high:+.0f}), "
                f"{len(contrast.fixed)} fixed, {len(contrast.broke)} broken, p = {contrast.p:.3f}"
            )


if __name__ == "__main__":
    main()
