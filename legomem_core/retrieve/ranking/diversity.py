"""Choosing a few units from a ranking, so that near-copies do not fill the prompt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from legomem_core.records.unit import Link
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.ranking.scoring import Ranking

CANDIDATES = 60
"""How far down a ranking a different unit is looked for."""
_COPY_OVERLAP = 0.8
_REFUSALS = {"declined", "handed off"}
_CLOSE_MEANING = 0.5
_PLACES_TO_SPARE_ONE = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    entry: Entry
    ranking: Ranking
    row: int
    """In the ranking: the parent's row, for a subtask that comes with its parent."""
    link: Link | None = None
    """Its kind and the unit that it starts from, where a link led here."""

    @property
    def searched(self) -> Entry:
        return self.ranking.shelf.entries[self.row]

    @property
    def score(self) -> float:
        return float(self.ranking.scores[self.row])


def near_copies(one: Entry, other: Entry) -> bool:
    """Nearly the same request once masked, met with the same tools and the same resolution."""
    shared = len(one.terms & other.terms)
    alike = 2 * shared >= _COPY_OVERLAP * (len(one.terms) + len(other.terms))
    if not alike or one.procedure != other.procedure:
        return False
    # One word may make another procedure, as 'all' or 'otherwise' does.
    return bool(one.role) or one.outline.shown == other.outline.shown


def choose(candidates: Iterable[Candidate], count: int, diversity: float) -> list[Candidate]:
    """The best `count`, in their given order, after near-copies have lost `diversity`."""
    originals: list[Entry] = []
    chosen: list[tuple[float, int, Candidate]] = []
    for position, candidate in enumerate(candidates if count else []):
        if len(chosen) == count and candidate.score <= chosen[-1][0]:
            break
        copy = diversity > 0 and any(near_copies(candidate.entry, other) for other in originals)
        if not copy:
            originals.append(candidate.entry)
        chosen.append((candidate.score - diversity * copy, position, candidate))
        chosen = sorted(chosen, key=lambda item: (-item[0], item[1]))[:count]
    return [candidate for _, _, candidate in sorted(chosen, key=lambda item: item[1])]


def with_one_done(chosen: list[Candidate], candidates: Sequence[Candidate]) -> list[Candidate]:
    """Refusals alone would teach refusing: a close task that was done takes the last place."""
    endings = {candidate.entry.unit.resolution for candidate in chosen}
    if len(chosen) < _PLACES_TO_SPARE_ONE or "done" in endings or not endings & _REFUSALS:
        return chosen
    for candidate in candidates:
        meaning = candidate.ranking.meaning
        close = meaning is not None and meaning[candidate.row] >= _CLOSE_MEANING
        if close and candidate.entry.unit.resolution == "done":
            return sorted([*chosen[:-1], candidate], key=candidates.index)
    return chosen
