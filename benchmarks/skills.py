"""What memory teaches on real logs.

    python -m benchmarks.skills flags WORKBENCH_RUNS
    python -m benchmarks.skills slots WORKBENCH_RUNS
    python -m benchmarks.skills skills LOG [--runs 100]
    python -m benchmarks.skills next-change LOG [--splits 3] [--units | --no-skills]
    python -m benchmarks.skills speed WORKBENCH_RUNS [--runs 10000]
    python -m benchmarks.skills backtest LOG [--runs 1000]

The logs are those of WorkBench (Styles et al., MIT), tau-bench (Yao et al., MIT) and tau2-bench
(Barres et al., MIT). What is right is worked out here from the logs, never asked of the product.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from legomem_core import Bank, RetrievalOptions
from legomem_core.bank.queries.conversations import run_until
from legomem_core.bank.review.inspection import Inspection
from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.records.trajectory import JudgedTrajectory
from legomem_core.retrieve.prompts.budget import estimate_tokens

EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
WORKBENCH_REFUSAL = re.compile(r"not valid|not provided|^Missing|not found\.$")
CHANGE = re.compile(r"(?:\w+\.)?(?:book|cancel|update|send|modify|exchange|return|create|delete)_")
PERSONAL = re.compile(r"(?:^|_)(?:id|name|email|dob|zip|address\d?)$")


def imported(folder, name, log):
    bank = Bank.open(Path(folder) / name)
    bank.import_logs(log)
    return bank


def judged(bank, outcome=None):
    summaries = bank.trajectories.summaries().values()
    return bank.trajectories.get_many(s.id for s in summaries if outcome in (None, s.outcome))


def bank_of(folder, name, runs, source):
    """With these runs of the bank `source`, and their outcomes."""
    bank, said = Bank.open(Path(folder) / name), source.trajectories.judgements
    arrivals = [JudgedTrajectory(trajectory=run, judgement=said(run.id)[-1]) for run in runs]
    bank.store.trajectories.add(arrivals)
    return bank


def faults_of(run):
    """The addresses that a WorkBench run made up, and the positions of its refused calls."""
    seen, invented, refused = run.task, set(), set()
    for event in run.events:
        if event.kind == "call":
            invented |= {a for a in EMAIL.findall(str(event.arguments)) if a.lower() not in seen}
        elif event.kind == "result":
            seen += event.text.lower()
            if len(event.text) < 200 and WORKBENCH_REFUSAL.search(event.text):
                refused.add(event.call)
    return invented, refused


def flags(folder, log):
    bank = imported(folder, "bank", log)
    bank.extract()
    entries, counts = Inspection(bank).entries(), Counter()
    for run in judged(bank, "success"):
        (unit,) = (entry.head.unit for entry in entries.values() if run.id in entry.head.sources)
        invented, refused = faults_of(run)
        flagged = any(flag.severity != "low" for flag in entries[unit.id].flags)
        teaches = any(
            any(address in str(step.arguments) for address in invented)
            or any(origin.event in refused for origin in step.origins)
            for step in unit.steps
        )
        if invented or refused:
            counts.update(faulty=1, kept=teaches, unflagged=teaches and not flagged)
        else:
            counts.update(sound=1, sound_flagged=flagged)
    return dict(counts)


def slots(folder, log):
    """Banked are the tasks in even places. A value is right if the passed run passed it."""
    source = imported(folder, "all", log)
    runs = sorted(judged(source), key=lambda run: run.task_id)
    bank = bank_of(folder, "half", runs[::2], source)
    bank.distil()
    bank.curation.decide_pending("approved")
    passed, counts = {run.id for run in judged(source, "success")}, Counter()
    for run in (run for run in runs[1::2] if run.id in passed):
        calls = [event for event in run.events if event.kind == "call"]
        for hit in bank.retrieve(run.task).lone.units[:1]:
            for line in hit.text.splitlines():
                tool = next((call.tool for call in calls if f" {call.tool} " in line), None)
                for name, value in re.findall(r'(\w+) = "([^"]*)"', line) if tool else ():
                    used = {str(c.arguments.get(name)).lower() for c in calls if c.tool == tool}
                    counts.update(shown=1, right=value.lower() in used)
                    if value.lower() not in used:
                        print(f"  {name} = {value!r}, not {sorted(used)}: {run.task}")
    return dict(counts)


def particulars_of(run):
    """Ids, names and addresses, by the names of the fields that hold them."""
    found = set(EMAIL.findall(" ".join(e.text for e in run.events if e.kind != "system")))
    for event in run.events:
        text = json.dumps(event.arguments) if event.kind == "call" else event.text
        for field, value in re.findall(r'"(\w+)": "([^"]{3,})"', text):
            shaped = field.endswith(("first_name", "last_name")) or re.search(
                r"\d|^[A-Z]{6}$", value
            )
            if PERSONAL.search(field) and shaped:
                found.add(value)
    return found


def held_in(text, values):
    return {value for value in values if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)}


def skills(folder, log, count):
    source = imported(folder, "all", log)
    runs = judged(source, "success")
    runs = random.Random(0).sample(runs, min(count, len(runs)))
    bank = bank_of(folder, "some", [*runs, *judged(source, "failure")], source)
    report = bank.distil()
    made = [unit for unit in bank.units() if unit.kind == "skill"]
    personal = set().union(*map(particulars_of, runs))
    texts = [
        " ".join([s.task, s.when, *s.plan, *map(StepWriter(s.steps).line, range(len(s.steps)))])
        + " ".join(wording.text for wording in s.wordings)
        for s in made
    ]
    asks = {run.id for run in runs if asks_for_consent(run)}
    due = [s for s in made if s.resolution == "done" and mostly(s, asks)]
    return {
        "passed runs": len(runs),
        "skills": len(made),
        "covered": bank.lookup.skill_cover().coverable,
        "decisions": len(report.skills) + len(report.pitfalls),
        "skills whose runs ask for consent": len(due),
        "of them with a confirm step": sum(any(t.kind == "confirm" for t in s.steps) for s in due),
        "particulars in skills": sorted(held_in(" ".join(texts), personal)),
    }


def mostly(skill, runs):
    changed = {o.trajectory for s in skill.steps if CHANGE.match(s.tool) for o in s.origins}
    return 2 * len(changed & runs) > len(changed)


def first_change(run):
    failed = {event.call for event in run.events if event.error}
    calls = ((i, e) for i, e in enumerate(run.events) if e.kind == "call" and i not in failed)
    return next((i for i, event in calls if CHANGE.match(event.tool)), None)


def asks_for_consent(run):
    turns = [event.text for event in run.events[: first_change(run) or 0] if event.kind == "user"]
    return bool(turns) and bool(re.search(r"\b(?:yes|confirm|proceed|go ahead)\b", turns[-1], re.I))


def next_change(folder, log, splits, single_runs, with_skills):
    """Each half of the tasks is banked in turn, and asked for the other half's passed runs."""
    source = imported(folder, "all", log)
    runs, passed = judged(source), {run.id for run in judged(source, "success")}
    changes = {e.tool for run in runs for e in run.events if CHANGE.match(e.tool)}
    tasks, counts = sorted({run.task_id for run in runs}), Counter()
    for split in range(2 * splits):
        random.Random(split // 2).shuffle(order := list(tasks))
        half = set(order[split % 2 :: 2])
        banked = [run for run in runs if run.task_id in half]
        bank = bank_of(folder, f"half-{split}", banked, source)
        bank.distil() if with_skills else bank.extract()
        bank.curation.decide_pending("approved")
        theirs = set().union(*map(particulars_of, banked))
        taught = {step.tool for unit in bank.units() for step in unit.steps}
        for run in (r for r in runs if r.task_id not in half and r.id in passed):
            if (position := first_change(run)) is None:
                continue
            so_far, right = run_until(run, position), run.events[position].tool
            options = RetrievalOptions(single_runs=single_runs)
            prompt = bank.search.retrieve(so_far, options=options).prompt()
            named = held_in(prompt, changes)
            foreign = held_in(prompt, theirs) - held_in(so_far.to_json(), held_in(prompt, theirs))
            counts.update(asked=1, right=right in named, changes=len(named), foreign=bool(foreign))
            counts.update(tokens=estimate_tokens(prompt), in_the_bank=right in taught)
            counts["most tokens"] = max(counts["most tokens"], estimate_tokens(prompt))
    asked, most = counts.pop("asked"), counts.pop("most tokens")
    shares = {name: round(count / asked, 3) for name, count in counts.items()}
    return {"asked": asked, **shares, "most tokens": most}


def copies(folder, log, size):
    """A bank of copies of the passed runs, each with ids of its own and as a task of its own."""
    lines = [line for file in sorted(log.glob("*.jsonl")) for line in file.read_text().splitlines()]
    passed, file = [line for line in lines if json.loads(line)["success"]], Path(folder) / "copies"
    with file.open("w") as written:
        for number in range(size):
            copy, line = divmod(number, len(passed))
            run = json.loads(re.sub(r"\b0000(\d{4})\b", rf"{copy:04}\1", passed[line]))
            run |= {"task_id": str(number), "task": f"{run['task']} (ticket {number})"}
            run["messages"][0]["content"] = run["task"]
            print(json.dumps(run), file=written)
    return imported(folder, str(size), file)


def backtest(folder, log, count):
    """Of the logs as they are, or for its time, of `count` copies. Nothing is embedded before."""
    bank = copies(folder, log, count) if count else imported(folder, "bank", log)
    bank.distil()
    bank.curation.decide_pending("approved")
    start = time.perf_counter()
    result = bank.backtest().model_dump(include={"runs", "tasks", "arms", "gain"})
    return result | {"seconds": round(time.perf_counter() - start)}


def speed(folder, log, count):
    seconds = {}
    for size in (count // 10, count):
        bank = copies(folder, log, size)
        for work in ("extract", "distil"):
            bank = Bank.open(bank.folder)  # as a command would
            start = time.process_time()
            getattr(bank, work)()
            seconds[work, size] = time.process_time() - start
    return {
        "distil against extract": round(seconds["distil", count] / seconds["extract", count], 2),
        "ten times the runs": round(seconds["distil", count] / seconds["distil", count // 10], 1),
        "processor seconds": {f"{w} {n}": round(took, 1) for (w, n), took in seconds.items()},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", choices=["flags", "slots", "skills", "next-change", "speed", "backtest"]
    )
    parser.add_argument("log", type=Path)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--units", action="store_true", help="the paper's form")
    parser.add_argument("--no-skills", action="store_true", help="bound units, none distilled")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure = {
            "flags": lambda: flags(folder, chosen.log),
            "slots": lambda: slots(folder, chosen.log),
            "skills": lambda: skills(folder, chosen.log, chosen.runs or 100),
            "next-change": lambda: next_change(
                folder, chosen.log, chosen.splits, chosen.units, not chosen.no_skills
            ),
            "backtest": lambda: backtest(folder, chosen.log, chosen.runs),
            "speed": lambda: speed(folder, chosen.log, chosen.runs or 10_000),
        }
        print(json.dumps(measure[chosen.what](), indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
