"""Large generated banks. They are kept in a folder, since embedding them takes minutes.

A unit has one step, and up to five units cite the same short run. Beyond 50,000 the requests come
round again with another ending, and their vectors are generated: that of the request, plus some of
the ending's.
"""

import itertools
import random
import shutil
import sys
from functools import cache
from pathlib import Path

from legomem_core import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.models.embedding.normalising import unit_rows
from legomem_core.records.strings import digest
from legomem_core.records.trajectory import Event, JudgedTrajectory, Judgement, Trajectory
from legomem_core.records.unit import Origin, Step, Subtask, Unit
from legomem_core.text.plain_verbs import gist

VERBS = """Cancel Archive Print Sign Translate Share Review Delete Renew Summarise Approve Copy
Rename Find Draft Audit Scan Publish Update Restore""".split()  # noqa: SIM905
KINDS = "old new urgent yearly shared missing private unpaid final foreign".split()  # noqa: SIM905
THINGS = """invoice contract meeting flight budget report survey lease payslip order ticket receipt
policy agenda licence quote memo roster claim brochure permit forecast manual warranty
newsletter""".split()  # noqa: SIM905
TEAMS = "sales finance legal support design research marketing security shipping training".split()  # noqa: SIM905
ENDINGS = """, by post, in the portal, with a note, as a draft, in colour, under embargo, off the
record, in full, without fees, on paper, in bulk, at once, in secret, with care, as agreed, for
audit, by hand, in brief, from scratch""".replace("\n", " ").split(",")
LAP, UNITS_PER_RUN, SHARE_OF_THE_ENDING = 50_000, 5, 0.3


@cache
def requests():
    """A lap of different ones, in a fixed order."""
    parts = list(itertools.product(VERBS, KINDS, THINGS, TEAMS))
    random.Random(0).shuffle(parts)
    return parts


def request_texts(count):
    return list(map(_task, range(count)))


def demo_in(folder):
    bank = Bank.open(folder / "demo")
    load_demo(bank.store)
    bank.search.warm()
    return bank


def bank_of(folder, size):
    """Its units are approved, and it is ready for search."""
    path = folder / f"units-{size}"
    smaller = [p for p in folder.glob("units-*/") if int(p.name.partition("-")[2]) < size]
    if smaller and not path.exists():  # for its vectors
        shutil.copytree(max(smaller, key=lambda p: int(p.name.partition("-")[2])), path)
    bank = Bank.open(path)
    while (start := len(bank.store.heads())) < size:
        _add(bank, range(start, min(size, (start // LAP + 1) * LAP)))
    bank.search.warm()
    return bank


def _add(bank, numbers):
    units = list(map(_unit, numbers))
    bank.store.trajectories.add(list(map(_run, {u.sources[0]: u for u in units}.values())))
    if lap := numbers[0] // LAP:
        embeddings = Embeddings(bank.store, bank.search.embedder)
        vectors = embeddings.stored([gist(_task(number % LAP)) for number in numbers])
        vectors = unit_rows(vectors + SHARE_OF_THE_ENDING * embeddings.query(ENDINGS[lap]))
        hashes = [digest(gist(unit.task)) for unit in units]
        bank.store.vectors.put(embeddings.key, hashes, vectors)
    bank.store.revisions.commit(units, action="import", author="benchmark")


def _task(number):
    verb, kind, thing, team = requests()[number % LAP]
    return f"{verb} the {kind} {thing} for {team}{ENDINGS[number // LAP]}"


def _unit(number):
    verb, kind, thing, team = requests()[number % LAP]
    run = (
        f"t-{digest(repr([verb, thing, team, KINDS.index(kind) // UNITS_PER_RUN, number // LAP]))}"
    )
    origins = [Origin(trajectory=run, event=1)]
    step = Step(tool=verb.lower(), arguments={"on": thing}, observation="ok", origins=origins)
    description = f"{verb} the {thing}"
    subtask = Subtask(id=f"u-{number}.1", agent=team, description=description, steps=[step])
    return Unit(
        id=f"u-{number}", task=_task(number), status="approved", sources=[run], subtasks=[subtask]
    )


def _run(unit):
    role, step = unit.subtasks[0].agent, unit.steps[0]
    events = [
        Event(kind="user", role="user", text=unit.task),
        Event(kind="call", role=role, tool=step.tool, arguments=step.arguments),
        Event(kind="result", role=role, tool=step.tool, text=step.observation, call=1),
    ]
    run = Trajectory(id=unit.sources[0], task=unit.task, events=events, scripted=True)
    passed = Judgement(trajectory=run.id, outcome="success", judge="log")
    return JudgedTrajectory(trajectory=run, judgement=passed)


if __name__ == "__main__":
    demo_in(Path(sys.argv[1]))
    for wanted in sys.argv[2:]:
        bank_of(Path(sys.argv[1]), int(wanted))
