"""How often `Bank.retrieve` puts the right procedure first.

    python -m benchmarks.retrieval_quality WORKBENCH_FOLDER [--help]

WorkBench (Styles et al., MIT): the first request of each template is imported as a run, extracted
and approved, and every other request is asked. The files in `retrieval_data` are model-written.

Tune with `--tuning`, which leaves out the test set. These do not help: the cosine between a request
and the names of a unit's tools makes the paraphrases worse, and matching clause by clause gains at
most 0.03. Subtracting the bank's mean vector buries a procedure that dominates the bank. The
outline is worth 0.15 on the test set, and nothing clear on conversations.
"""

import argparse
import ast
import csv
import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from legomem_core import Bank, RetrievalOptions
from tests.samples import filled, logged_run

DATA = Path(__file__).parent / "retrieval_data"


class Procedure(NamedTuple):
    name: str
    requests: list[str]
    """The first is banked."""
    reworded: list[str]
    calls: list[tuple]


def workbench(folder):
    procedures = []
    for file in sorted(folder.glob("*.csv")):
        by_template = {}
        with file.open(encoding="utf-8", newline="") as rows:
            for row in csv.DictReader(rows):
                by_template.setdefault(row["base_template"], []).append(row)
        for number, rows in enumerate(by_template.values()):
            first = rows[0]
            calls = re.findall(r"(\w+)\.(\w+)\.func", " ".join(ast.literal_eval(first["answer"])))
            procedures.append(
                Procedure(
                    f"{file.name.partition('_queries')[0]}/{number}",
                    [row["query"].strip() for row in rows],
                    [r["query"] for r in rows if r["chosen_template"] != first["chosen_template"]],
                    [(role, tool, {}, "Done.") for role, tool in calls],
                )
            )
    return procedures


def other_domains():
    """The procedures, and a paraphrase of each."""
    rows = list(map(json.loads, lines("other_domains.jsonl")))
    procedures = [Procedure(str(n), row["wordings"], [], []) for n, row in enumerate(rows)]
    return procedures, [(row["paraphrase"], row["wordings"][0]) for row in rows]


def lines(name):
    return (DATA / name).read_text(encoding="utf-8").splitlines()


def paraphrases(split, procedures):
    banked = {procedure.name: procedure.requests[0] for procedure in procedures}
    rows = (line.split("\t") for line in lines(f"paraphrases_{split}.tsv"))
    return [(text, banked[name]) for name, text in rows]


def languages():
    """Rows of a language, a task, a related request and an unrelated one."""
    return [line.split("\t") for line in lines("languages.tsv")]


def other_requests(procedures):
    return [(text, p.requests[0]) for p in procedures for text in p.requests[1:]]


def bank_of(folder, tasks_and_calls, embedder):
    bank = Bank.open(folder, embedder=embedder)
    filled(bank, folder, [logged_run(task, *calls) for task, calls in tasks_and_calls])
    bank.approve(*(unit.id for unit in bank.units()))
    return bank


def given(bank, text, **options):
    hits = bank.retrieve(text, options=RetrievalOptions(**options)).orchestrator
    return [hit.task for hit in hits]


def scores(bank, asked, show_misses=False, **options):
    results = [(text, right, given(bank, text, **options)) for text, right in asked]
    for text, right, found in results:
        if show_misses and found[:1] != [right]:
            print(f"    asked: {text}\n    right: {right}\n    first: {found[:1]}\n")
    first = sum(found[:1] == [right] for _, right, found in results) / len(results)
    five = sum(right in found for _, right, found in results) / len(results)
    return f"{first:.3f} / {five:.3f}"


def report_retrievers(sets, show_misses, reranker):
    retrievers = ["default", "dense", "words", "random"]
    retrievers += ["reranked"] * reranker
    print("First / in the first five:", *retrievers, sep=" | ")
    for name, (bank, asked) in sets.items():
        shown = show_misses and "test" not in name
        cells = [scores(bank, asked, shown and r == "default", retriever=r) for r in retrievers]
        print(f"{name} ({len(asked)})", *cells, sep=" | ")


def report_floors(bank, development, others):
    print("\nFloor | development paraphrases | given nothing: unrelated, other domains")
    for floor in (0, 0.15, 0.2, 0.23, 0.26, 0.3):
        silent = [
            f"{sum(not given(bank, text, floor=floor) for text in texts) / len(texts):.2f}"
            for texts in (lines("unrelated.txt"), others)
        ]
        print(floor, scores(bank, development, floor=floor), *silent, sep=" | ")


def report_languages(bank, rows):
    first = sum(given(bank, related)[:1] == [task] for _, task, related, _ in rows)
    silent = sum(not given(bank, unrelated) for *_, unrelated in rows)
    print(
        f"\nOther languages ({len(rows)}) | related, first: {first} | unrelated, nothing: {silent}"
    )


def report_diversity(crowded, procedures, development):
    """In a bank with every request of every template, a paraphrase has ten right answers."""
    banked_as = {text: p.requests[0] for p in procedures for text in p.requests}
    print("\nDiversity | right procedure among five | different procedures among five")
    for diversity in (0, 0.03, 0.05, 0.1, 0.2):
        found = [
            (right, {banked_as[task] for task in given(crowded, text, diversity=diversity)})
            for text, right in development
        ]
        among = sum(right in kinds for right, kinds in found) / len(found)
        different = sum(len(kinds) for _, kinds in found) / len(found)
        print(f"{diversity} | {among:.3f} | {different:.1f}")


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workbench", type=Path)
    parser.add_argument("--embedder")
    parser.add_argument("--options", action="store_true", help="also vary floor and diversity")
    parser.add_argument("--misses", action="store_true", help="list them, but for the test set")
    parser.add_argument("--tuning", action="store_true", help="leave the test set out")
    parser.add_argument("--reranker", action="store_true", help="needs the `embedders` extra")
    chosen = parser.parse_args()
    office = workbench(chosen.workbench)
    others, other_paraphrases = other_domains()
    bank, other_bank = (
        bank_of(scratch / name, [(p.requests[0], p.calls) for p in procedures], chosen.embedder)
        for name, procedures in {"workbench": office, "others": others}.items()
    )
    development = paraphrases("development", office)
    reworded = [(text, p.requests[0]) for p in office for text in p.reworded]
    sets = {
        "WorkBench": (bank, other_requests(office)),
        "WorkBench, reworded": (bank, reworded),
        "Paraphrases, development": (bank, development),
        "Paraphrases, test": (bank, paraphrases("test", office)),
        "Other domains, reworded": (other_bank, other_requests(others)),
        "Other domains, paraphrases": (other_bank, other_paraphrases),
    }
    if chosen.tuning:
        del sets["Paraphrases, test"]
    report_retrievers(sets, chosen.misses, chosen.reranker)
    foreign = [(task, []) for _, task, _, _ in languages()]
    report_languages(bank_of(scratch / "languages", foreign, chosen.embedder), languages())
    if chosen.options:
        report_floors(bank, development, [text for p in others for text in p.requests])
        everything = {text: p.calls for p in office for text in p.requests}
        crowded = bank_of(scratch / "crowded", everything.items(), chosen.embedder)
        report_diversity(crowded, office, development)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
