"""Which runs make one skill.

Runs that make the same changes belong together. They are kept apart only where they look up other
things for other kinds of request. A run that rightly changed nothing joins the skill that its
request asked for, as a branch. Work in a shell is too varied for that, and has its own rule.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import log, sqrt

from legomem_core.extract.episodes.shell_work import kinds_of_work, with_a_shell
from legomem_core.extract.skills.run_paths import RunPath, constants_of
from legomem_core.extract.tool_purpose import tool_words
from legomem_core.text.actions import deeds_of
from legomem_core.text.sentences import topics, words

Vector = Mapping[str, float]

_LEAST_RUNS = 2
_SAME_KIND = 0.55
"""The cosine of two groups' requests from which they are one skill."""
_RELATED = 0.3
_BRANCH, _BRANCH_IF_ASKED = 0.6, 0.1
_MOST_VARIANTS = 24
_LEAST_COVER = 0.85


@dataclass(eq=False)
class Group:
    changes: frozenset[str]
    paths: list[RunPath] = field(default_factory=list)
    branches: list[RunPath] = field(default_factory=list)
    """Runs that did not make the changes."""
    skill: str = ""
    """The id of the stored skill that it continues."""
    requests: Counter[str] = field(default_factory=Counter)
    look_ups: set[str] = field(default_factory=set)
    team: set[str] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.paths) + len(self.branches)

    def add(self, path: RunPath, vector: Vector) -> None:
        (self.paths if path.changes == self.changes else self.branches).append(path)
        self.requests.update(vector)
        self.look_ups |= path.look_ups
        self.team |= path.team

    def absorb(self, other: "Group") -> None:
        self.paths += other.paths
        self.branches += other.branches
        self.requests.update(other.requests)
        self.look_ups |= other.look_ups
        self.team |= other.team
        self.skill = self.skill or other.skill


def most_skills(runs: int) -> int:
    """As many as a curator will read: 18 for 100 runs, 57 for 1,000."""
    return max(12, round(1.8 * sqrt(runs)))


def group_runs(paths: Sequence[RunPath], settled: Mapping[str, Sequence[RunPath]]) -> list[Group]:
    """`settled` gives the runs of each skill that a curator has had a say in. They stay in it."""
    every = [*paths, *(path for own in settled.values() for path in own)]
    shelled = set(with_a_shell(every))
    begun = {skill: own for skill, own in settled.items() if shelled.issuperset(own)}
    found = _by_changes(
        [path for path in paths if path not in shelled],
        {skill: own for skill, own in settled.items() if skill not in begun},
    )
    for skill, own in kinds_of_work([path for path in paths if path in shelled], begun):
        made = Counter(change for path in own for change in path.changes)
        usual = frozenset(change for change, runs in made.items() if 2 * runs > max(made.values()))
        found.append(Group(usual, own, skill=skill))
    found = [group for group in found if len(group) >= _LEAST_RUNS or group.skill]
    return _within_budget(found, len({path.unit.id for path in every}))


def _by_changes(paths: Sequence[RunPath], settled: Mapping[str, Sequence[RunPath]]) -> list[Group]:
    every = [*paths, *(path for own in settled.values() for path in own)]
    vectors = _vectors(every)
    groups: dict[object, Group] = {}
    for skill, own in settled.items():
        changes = Counter(path.changes for path in own if path.changes).most_common(1)
        group = groups[skill] = Group(changes[0][0] if changes else frozenset(), skill=skill)
        for path in own:
            group.add(path, vectors[path.request])
        for path in group.paths:
            groups.setdefault(_variant(path), group)
    idle = [path for path in paths if not path.changes]
    for path in _parts([path for path in paths if path.changes], every):
        groups.setdefault(_variant(path), Group(path.changes)).add(path, vectors[path.request])
    hosts = _Hosts(group for group in dict.fromkeys(groups.values()) if group.changes)
    for path in idle:
        vector = vectors[path.request]
        host = hosts.of(path, vector)
        if host is not None or path.visits:
            (host or groups.setdefault(_variant(path), Group(frozenset()))).add(path, vector)
    families: dict[frozenset[str], list[Group]] = defaultdict(list)
    for group in dict.fromkeys(groups.values()):
        families[group.changes].append(group)
    return [group for family in families.values() for group in _merged(family)]


def _variant(path: RunPath) -> object:
    """In a dialogue the look-ups depend on what the user happens to say, so they tell nothing."""
    if path.changes and path.is_dialogue:
        return path.changes
    fixed = frozenset(constants_of(visit.calls[0]) for visit in path.visits if visit.changes)
    return path.changes, path.look_ups, fixed


def _parts(paths: Sequence[RunPath], every: Sequence[RunPath]) -> Iterable[RunPath]:
    """A dialogue may hold several requests. Its changes count apart, unless they usually come
    together. A run is split only if each of its changes has other runs to make a skill with."""
    together = Counter(path.changes for path in every)
    runs = Counter(change for path in every for change in path.changes)
    tasks: dict[frozenset[str], set[str]] = defaultdict(set)
    for path in every:
        tasks[path.changes].add(path.task)
    for path in paths:
        least = min(runs[change] for change in path.changes)
        habit = len(tasks[path.changes]) >= 3 and together[path.changes] >= 0.7 * least
        if len(path.changes) > 1 and path.is_dialogue and not habit and least >= _LEAST_RUNS:
            yield from map(path.leading_to, sorted(path.changes))
        else:
            yield path


def _vectors(paths: Sequence[RunPath]) -> dict[str, Vector]:
    """TF-IDF of each masked request, of unit length."""
    about = {request: topics(request) for request in dict.fromkeys(p.request for p in paths)}
    counts = Counter(topic for found in about.values() for topic in found)
    weights = {topic: log(1 + len(about) / count) for topic, count in counts.items()}
    return {
        request: _normalised({topic: weights[topic] for topic in sorted(found)})
        for request, found in about.items()
    }


def _normalised(vector: Vector) -> Vector:
    length = sqrt(sum(weight * weight for weight in vector.values())) or 1
    return {topic: weight / length for topic, weight in vector.items()}


class _Hosts:
    """Finds the group whose change a run was asked for and did not make."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._groups = list(groups)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        self._deeds = [deeds_of(w for c in g.changes for w in tool_words(c)) for g in self._groups]
        self._look_ups = [set(group.look_ups) for group in self._groups]
        self._found: dict[object, Group | None] = {}
        for number, group in enumerate(self._groups):
            for topic, weight in _normalised(group.requests).items():
                self._postings[topic].append((number, weight))

    def of(self, path: RunPath, vector: Vector) -> Group | None:
        key = (path.request, path.look_ups, path.unit.resolution)
        if key not in self._found:
            self._found[key] = self._nearest(path, vector)
        return self._found[key]

    def _nearest(self, path: RunPath, vector: Vector) -> Group | None:
        cosines: Counter[int] = Counter()
        for topic, weight in vector.items():
            cosines.update({number: weight * theirs for number, theirs in self._postings[topic]})
        # A refusal is of whatever was asked for, in whichever words.
        refused = path.unit.resolution in ("declined", "handed off")
        asked = deeds_of(words(path.request.partition(". ")[0])) if refused else set()
        for number, cosine in cosines.most_common(5):
            fits = 2 * len(path.look_ups & self._look_ups[number]) >= len(path.look_ups)
            if fits and cosine >= (_BRANCH_IF_ASKED if asked & self._deeds[number] else _BRANCH):
                return self._groups[number]
        return None


def _likeness(one: Group, other: Group) -> float:
    """Under 0 for groups that stay apart, however many skills that makes.

    Two skills that a curator has had a say in never become one. Nor do a team's runs of different
    kinds: a lone agent's steps are narrowed to its request, but an orchestrator gets the whole
    plan, and would delegate the other kind's work too.
    """
    if one.skill and other.skill:
        return -1
    ours, theirs = _normalised(one.requests), _normalised(other.requests)
    cosine = sum(weight * theirs.get(topic, 0) for topic, weight in ours.items())
    if (one.team or other.team) and cosine < (_RELATED if one.team == other.team else _SAME_KIND):
        return cosine - 1
    nested = one.look_ups <= other.look_ups or other.look_ups <= one.look_ups
    # A group too small to stand alone needs less in common.
    slight = nested and min(len(one), len(other)) <= _LEAST_RUNS
    return cosine + slight * (_SAME_KIND - _RELATED)


def _merged(family: list[Group]) -> list[Group]:
    """Of groups with the same changes."""
    family = sorted(family, key=lambda group: (not group.skill, -len(group)))
    most = max(_MOST_VARIANTS, sum(bool(group.skill) for group in family))
    family, rest = family[:most], family[most:]
    for group in rest:
        max(family, key=lambda host: _likeness(host, group)).absorb(group)
    pairs = {pair: _likeness(*pair) for pair in combinations(family, 2)}
    while pairs and pairs[best := max(pairs, key=pairs.__getitem__)] >= _SAME_KIND:
        pairs = _joined(best, pairs)
        family.remove(best[1])
    return family


def _joined(
    best: tuple[Group, Group], pairs: dict[tuple[Group, Group], float]
) -> dict[tuple[Group, Group], float]:
    kept, gone = best
    kept.absorb(gone)
    return {
        pair: _likeness(*pair) if kept in pair else likeness
        for pair, likeness in pairs.items()
        if gone not in pair
    }


def _within_budget(groups: list[Group], runs: int) -> list[Group]:
    """Join related groups. Failing that, leave the smallest to its units, or else join any."""
    if len(groups) <= most_skills(runs):
        return groups
    pairs = {p: _likeness(*p) for p in combinations(groups, 2) if p[0].changes == p[1].changes}
    while len(groups) > most_skills(runs):
        best = max(pairs, key=pairs.__getitem__, default=None)
        smallest = min((group for group in groups if not group.skill), key=len, default=None)
        spare = smallest and sum(map(len, groups)) - len(smallest) >= _LEAST_COVER * runs
        if best and pairs[best] >= (_RELATED if spare else 0):
            pairs = _joined(best, pairs)
            groups.remove(best[1])
        elif smallest and spare:
            pairs = {pair: likeness for pair, likeness in pairs.items() if smallest not in pair}
            groups.remove(smallest)
        else:
            break
    return groups
