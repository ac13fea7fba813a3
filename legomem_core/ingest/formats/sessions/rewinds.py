"""The lines of a session that the user went back on. They stay in the file, on a dead branch.

Parallel calls and progress lines branch too, so not every line off the last one's path is dead.
"""

from collections import defaultdict

from legomem_core.ingest.formats.sessions.session_tree import Turn
from legomem_core.ingest.messages.loose_values import Json, label


def undone_by_prompts(lines: list[Json], turns: list[Turn]) -> set[str]:
    """Of two prompts that go on from the same turn, only the one that leads furthest stands."""
    parents = _parents(lines)
    places = {label(line.get("uuid")): place for place, (line, _) in enumerate(turns)}
    forks: dict[str, list[str]] = defaultdict(list)
    for line, message in turns:
        asks = message.role == "user" and not message.results and not message.mark
        if asks and (uuid := label(line.get("uuid"))) and not line.get("isCompactSummary"):
            if before := _turn_before(uuid, parents, places):
                forks[before].append(uuid)
            elif "parentUuid" in line and message.typed is None:  # not what follows `/clear`
                forks[f"opening {parents[uuid]}"].append(uuid)
    if not (forks := {before: prompts for before, prompts in forks.items() if prompts[1:]}):
        return set()
    furthest: dict[str, int] = {}
    for last, place in reversed(places.items()):
        uuid = last
        while uuid and uuid not in furthest:
            furthest[uuid], uuid = place, parents.get(uuid, "")
    dead = set()
    for before, prompts in forks.items():
        standing = max(prompts, key=furthest.__getitem__)
        # Where no line names a parent, every prompt looks like an opening.
        chained = (p for p in prompts if before in places or furthest[p] > places[p])
        dead |= set(chained) - {standing}
    return _with_descendants(dead, parents)


def undone_by_marks(lines: list[Json], mark: str) -> set[str]:
    """A line of the subtype `mark` takes back whatever went on from its parent before it."""
    parents = _parents(lines)
    children: dict[str, list[str]] = defaultdict(list)
    dead: set[str] = set()
    for line in lines:
        if (uuid := label(line.get("uuid"))) and not line.get("isSidechain"):
            if line.get("subtype") == mark:
                dead.update(children.pop(parents[uuid], ()))
            children[parents[uuid]].append(uuid)
    return _with_descendants(dead, parents)


def _parents(lines: list[Json]) -> dict[str, str]:
    """A compaction starts a new chain, and names the old one's end as its logical parent."""
    return {
        label(line["uuid"]): label(line.get("parentUuid") or line.get("logicalParentUuid"))
        for line in lines
        if "uuid" in line
    }


def _turn_before(uuid: str, parents: dict[str, str], turns: dict[str, int]) -> str:
    passed = set()
    while (uuid := parents.get(uuid, "")) and uuid not in turns and uuid not in passed:
        passed.add(uuid)
    return uuid if uuid in turns else ""


def _with_descendants(dead: set[str], parents: dict[str, str]) -> set[str]:
    for uuid, parent in parents.items() if dead else ():
        if parent in dead:
            dead.add(uuid)
    return dead
