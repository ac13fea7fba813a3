"""How many planted flaws the checks catch, and how often they flag a sound unit.

python -m benchmarks.checks TAU_BENCH_FILE

A unit is taken as extracted, masked, or without origins as if typed. A flaw counts as caught when a
flag of its own kind is raised. Sound units are also reordered, split, merged and typed anew, which
must raise no flag.
"""

import argparse
import random
import time
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from benchmarks import flaw_texts, flaws
from legomem_core.checks.fixes import fix_all
from legomem_core.checks.masking import mask
from legomem_core.checks.similarity import SimilarityIndex, signature
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.ingest.read import read_file
from legomem_core.records.trajectory import JudgedTrajectory

FIXES_TRIED = 50


class Bench:
    def __init__(self, runs, seed):
        self.random = random.Random(seed)
        self.runs = runs
        self.units = [extract_by_rules(run) for run in runs]
        self.known = {"assistant": {e.tool for run in runs for e in run.events if e.tool}}
        self.plain = [
            flaws.Case(unit, [run], self._of_other_tasks(run), self.random)
            for unit, run in zip(self.units, runs, strict=True)
        ]
        self.masked = [replace(case, unit=mask(case.unit, case.sources)) for case in self.plain]

    def _of_other_tasks(self, run):
        return [u for u, r in zip(self.units, self.runs, strict=True) if r.task_id != run.task_id]

    def kinds(self, case):
        return {flag.kind for flag in check_unit(case.unit, case.sources, self.known)}

    def varied(self):
        """Each unit as extracted, or masked, or without origins as if a person had typed it."""
        for plain, masked in zip(self.plain, self.masked, strict=True):
            yield self.random.choice([plain, masked, flaws.without_origins(plain)])

    def index(self):
        index = SimilarityIndex()
        for unit in self.units:
            index.put(signature(unit))
        return index


def applied(change, cases):
    for case in cases:
        try:
            yield change(case)
        except flaws.NotApplicable:
            continue


def rate(hits):
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.1%})" if hits else "0/0"


def mechanical(bench):
    print("Planted flaws caught as that kind; of a sample with a fix, gone after it")
    for kind, forms in flaws.FLAWS.items():
        planted(bench, kind, forms)


def held_out(bench):
    print("The same, in held-out wording")
    for kind, forms in flaws.HELD_OUT.items():
        planted(bench, kind, forms)


def planted(bench, kind, forms):
    caught, fixable = {}, []
    for form, plant in forms.items():
        for case in applied(plant, bench.masked if kind == "personal-data" else bench.varied()):
            flags = [f for f in check_unit(case.unit, case.sources, bench.known) if f.kind == kind]
            caught.setdefault(form, []).append(bool(flags))
            fixable += [case] if flags and all(flag.fix for flag in flags) else []
    mended = [
        kind not in bench.kinds(replace(c, unit=fix_all(c.unit, kind, c.sources, bench.known)))
        for c in bench.random.sample(fixable, min(FIXES_TRIED, len(fixable)))
    ]
    print(f"  {kind}: {rate([hit for hits in caught.values() for hit in hits])}; {rate(mended)}")
    for form, hits in caught.items():
        if not all(hits):
            print(f"      {form}: {rate(hits)}")


def false_flags(bench):
    print("Sound units with a flag, personal data and near-duplicates aside")
    index = bench.index()
    started = time.process_time()
    found = [bench.kinds(case) for case in bench.plain]
    milliseconds = 1000 * (time.process_time() - started) / len(found)
    for kinds, unit in zip(found, bench.units, strict=True):
        kinds |= {flag.kind for flag in index.flags(unit.id)} - {"near-duplicate"}
    print(f"  untouched: {rate([bool(kinds - {'personal-data'}) for kinds in found])}")
    print(f"  masked, personal data included: {rate([bool(bench.kinds(c)) for c in bench.masked])}")
    for name, edit in flaws.EDITS.items():
        print(f"  {name}: {rate([bool(bench.kinds(c)) for c in applied(edit, bench.masked)])}")
    sources = {case.unit.id: case.sources[0] for case in bench.plain}
    merged = [replace(c, sources=[sources[i] for i in index.group(c.unit.id)]) for c in bench.plain]
    hits = [bool(bench.kinds(case) - {"personal-data"}) for case in merged if case.sources[1:]]
    print(f"  merged with its near-duplicates: {rate(hits)}")
    print(f"Untouched units with personal data: {rate(['personal-data' in k for k in found])}")
    print(f"Checking takes {milliseconds:.1f} ms a unit")


def flags_beside(index, *added):
    """The flags of the last unit added."""
    for unit in added:
        index.put(signature(unit))
    flags = index.flags(added[-1].id)
    for unit in added:
        index.remove(unit.id)
    return flags


def copies(case, masked):
    unit = case.unit
    reworded = unit.task.replace("I need to", "I want to").replace("I'd like to", "Please")
    yield "exact", unit
    yield "masked", masked.unit
    yield "reworded", unit.model_copy(update={"task": f"Good morning. {reworded} Thanks a lot."})
    yield "reordered", flaws.reordered(case).unit
    yield "first sentence", unit.model_copy(update={"task": unit.task.split(". ")[0]})


def duplicates(bench):
    index, caught = bench.index(), {}
    groups = {unit.id: index.group(unit.id) for unit in bench.units}
    for case, masked in zip(bench.plain, bench.masked, strict=True):
        for form, copy in copies(case, masked):
            flags = flags_beside(index, copy.model_copy(update={"id": "u-copy"}))
            caught.setdefault(form, []).append(any(f.kind == "near-duplicate" for f in flags))
    print(f"Planted near-duplicates: {rate([hit for hits in caught.values() for hit in hits])}")
    for form, hits in caught.items():
        if not all(hits):
            print(f"      {form}: {rate(hits)}")
    task_of = {u.id: run.task_id for u, run in zip(bench.units, bench.runs, strict=True)}
    pairs = [b in groups[a] for a, b in combinations(task_of, 2) if task_of[a] == task_of[b]]
    sizes = Counter(group[0] for group in groups.values())
    print(f"Pairs of trials of one task that share a group: {rate(pairs)}")
    print(f"{len(sizes)} groups, the largest of {max(sizes.values())} units")


def reversed_decision(case):
    """The same request on the same facts, refused where the run carried it out."""
    index, _ = case.some_call(lambda step: step.tool in flaws.WRITES)
    plan = [*case.unit.plan[:index], "Tell the user that this is not allowed"]
    subtasks = case.unit.subtasks[:index]
    return case.with_unit(id="u-other", subtasks=subtasks, plan=plan, resolution="declined")


def judged(bench):
    print("Judged kinds")
    for split, orders in flaw_texts.ORDERS.items():
        cases = [case for case in bench.plain if case.unit.subtasks]
        spoilt = [flaws.with_order(bench.random.choice(cases), order) for order in orders]
        print(f"  orders, {split}: {rate(['orders' in bench.kinds(case) for case in spoilt])}")
    index = bench.index()
    for split, pairs in flaw_texts.OPPOSITE_RULES.items():
        hits = []
        for pair in pairs:
            units = zip("ab", bench.random.sample(bench.units, 2), pair, strict=True)
            added = [u.model_copy(update={"id": i, "reflections": rule}) for i, u, rule in units]
            flags = flags_beside(index, *added)
            hits.append(any(f.kind == "contradiction" and f.other_unit == "a" for f in flags))
        print(f"  contradiction in words, {split}: {rate(hits)}")
    hits = [
        any(flag.kind == "contradiction" for flag in flags_beside(index, case.unit))
        for case in applied(reversed_decision, bench.plain)
    ]
    print(f"  contradiction in deeds: {rate(hits)}")


def main():
    sections = {s.__name__: s for s in (false_flags, mechanical, held_out, duplicates, judged)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--outcome", default="success", choices=["success", "failure"])
    parser.add_argument("--only", nargs="+", default=list(sections), choices=list(sections))
    options = parser.parse_args()
    read = [run for run in read_file(options.log) if isinstance(run, JudgedTrajectory)]
    runs = [run.trajectory for run in read if run.judgement.outcome == options.outcome]
    bench = Bench(runs, options.seed)
    for name in options.only:
        bench.random.seed(options.seed)
        sections[name](bench)


if __name__ == "__main__":
    main()
