"""Who did what in another framework's team, whose delegations may nest and whose lead works too."""

from collections import defaultdict
from dataclasses import dataclass, field

from legomem_core.extract.moves import Move, Reading
from legomem_core.extract.repeats import cut_short


@dataclass
class Share:
    """What a role did for one delegation, or of its own accord between two."""

    role: str
    delegated: bool = False
    subtask: str = ""
    """Empty for a hand-off that says nothing."""
    report: str = ""
    moves: list[Move] = field(default_factory=list)
    called: bool = False


def shares(reading: Reading, moves: list[Move]) -> list[Share]:
    """In the order in which they began, without those in which nothing worked."""
    made: dict[int, list[Move]] = defaultdict(list)
    for move in moves:
        made[move.position].append(move)
    found: list[Share] = []
    working: dict[str, list[Share]] = defaultdict(list)
    for position, event in enumerate(reading.events):
        own = working[event.role]
        if event.kind == "delegation":
            found.append(Share(event.to, delegated=True, subtask=event.text))
            working[event.to].append(found[-1])
        elif event.kind == "report" and own:
            _report(own.pop(), reading, position)
        elif own:
            own[-1].moves += made[position]
            own[-1].called |= event.kind == "call" and reading.is_work(position)
        elif made[position]:
            if not found or found[-1].delegated or found[-1].role != event.role:
                found.append(Share(event.role))
            found[-1].moves += made[position]
    for share in found:
        share.moves = cut_short(share.moves)
    return [share for share in found if share.moves]


def _report(share: Share, reading: Reading, position: int) -> None:
    """The report of a role that called nothing is all that it did."""
    share.report = reading.events[position].text.strip()
    if share.report and not share.called and not share.moves:
        share.moves.append(Move(share.role, position, reading.speech_step(position, "tell")))
