"""Which runs of an agent with a shell do the same kind of work.

No two such runs make the very same calls: one also lints, another tries a line of Python. So they
are compared by their requests and their changes, each weighed by how rare it is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log, sqrt
from pathlib import PureWindowsPath

from legomem_core.extract.skills.run_paths import RunPath, Visit
from legomem_core.extract.tools.general_tools import is_check
from legomem_core.text.sentences import topics

Vector = Mapping[str, float]

_SAME_WORK = 0.55
"""The cosine from which a run, or a group, joins a group."""
_REQUEST_WEIGHT = 0.7
_MOST_COMPARED = 30
"""Of the groups with a feature, the first so many."""


def with_a_shell(paths: Sequence[RunPath]) -> list[RunPath]:
    """Those that make changes with a shell, or with only the file tools that such runs use."""
    shelled = [path for path in paths if path.uses_shell]
    editors = {v.key.action for path in shelled for v in path.visits if v.changes and _files(v)}
    return [path for path in paths if path.changes and (path.uses_shell or path.changes <= editors)]


class _Kind:
    def __init__(self, skill: str = "") -> None:
        self.skill = skill
        self.paths: list[RunPath] = []
        self.sum: Counter[str] = Counter()
        self.length = 1.0

    def take(self, paths: Iterable[RunPath], vector: Vector) -> None:
        self.paths += paths
        self.sum.update(vector)
        self.length = _length(self.sum)


def kinds_of_work(
    paths: Sequence[RunPath], settled: Mapping[str, Sequence[RunPath]]
) -> list[tuple[str, list[RunPath]]]:
    """Each with the id of the skill in `settled` that it continues, if any."""
    vectors = _vectors([*paths, *(path for own in settled.values() for path in own)])
    kinds = [_Kind(skill) for skill in settled]
    for kind in kinds:
        for path in settled[kind.skill]:
            kind.take([path], vectors[path])
    for path in paths:
        kinds.append(_Kind())
        kinds[-1].take([path], vectors[path])
    while len(joined := _joined(kinds)) < len(kinds):
        kinds = joined
    return [(kind.skill, kind.paths) for kind in kinds]


def _joined(kinds: list[_Kind]) -> list[_Kind]:
    """From the largest down, each joins the likest before it that shares a change."""
    kept: list[_Kind] = []
    having: dict[str, dict[_Kind, None]] = defaultdict(dict)
    for kind in sorted(kinds, key=lambda kind: (not kind.skill, -len(kind.paths))):
        changes = [feature for feature in kind.sum if feature.startswith("!")]
        cosines = {
            other: sum(w * other.sum[f] for f, w in kind.sum.items()) / kind.length / other.length
            for other in dict.fromkeys(other for change in changes for other in having[change])
        }
        host = max(cosines, key=cosines.__getitem__, default=kind)
        if kind.skill or cosines.get(host, 0) < _SAME_WORK:
            kept.append(host := kind)
        else:
            host.take(kind.paths, kind.sum)
        for change in changes:
            if len(having[change]) < _MOST_COMPARED:
                having[change][host] = None
    return kept


def _vectors(paths: Sequence[RunPath]) -> dict[RunPath, Vector]:
    features = {path: (_changes(path), topics(path.request)) for path in paths}
    counts = Counter(feature for parts in features.values() for part in parts for feature in part)

    def weighed(part: set[str], weight: float) -> dict[str, float]:
        # What only one run has cannot make it like another, and must not make it unlike.
        rarity = {f: log(1 + len(paths) / counts[f]) for f in sorted(part) if counts[f] > 1}
        return {feature: weight * value / _length(rarity) for feature, value in rarity.items()}

    return {
        path: weighed(changes, 1) | weighed(about, _REQUEST_WEIGHT)
        for path, (changes, about) in features.items()
    }


def _changes(path: RunPath) -> set[str]:
    """Its actions, and the kinds of file that they touch. Checks count if it does nothing else."""
    acts = [visit for visit in path.visits if visit.changes]
    made = [visit for visit in acts if not is_check(visit.key.action)] or acts
    return {f"!{visit.key.action}" for visit in made} | {
        f"!{file.parent.name}/*{file.suffix}" for visit in made for file in _files(visit)
    }


def _files(visit: Visit) -> list[PureWindowsPath]:
    return [
        PureWindowsPath(str(call.arguments[source.argument]))
        for call in visit.calls
        for source in call.sources
        if source.holds == "path" and source.argument in call.arguments
    ]


def _length(vector: Vector) -> float:
    return sqrt(sum(weight * weight for weight in vector.values())) or 1
