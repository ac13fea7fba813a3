"""What a unit leaves out because the run did it, or said it, before."""

from collections import defaultdict

from legomem_core.extract.moves import Move
from legomem_core.extract.tool_purpose import HARMLESS, purpose_of_step
from legomem_core.records.strings import compact_json
from legomem_core.text.sentences import topics

MOST_SIMILAR = 10

_COMMAND_ARGUMENTS = ("command", "cmd", "code", "script", "sql", "action", "keystrokes")


def likeness(tool: str, arguments: dict[str, object]) -> tuple[str, ...]:
    """Equal for similar calls: one tool and, if it runs commands, one command."""
    commands = (str(arguments[name]) for name in _COMMAND_ARGUMENTS if name in arguments)
    return (tool, *("".join(command.split(maxsplit=1)[:1]) for command in commands))


def cut_short(moves: list[Move]) -> list[Move]:
    """Without a look-up that brought nothing new; of many similar calls, nine and the last."""
    seen: set[tuple[str, ...]] = set()
    similar: dict[tuple[str, ...], list[int]] = defaultdict(list)
    dropped: set[int] = set()
    for index, move in enumerate(moves):
        step = move.step
        if step.kind != "call":
            continue
        same = (move.role, step.tool, compact_json(step.arguments), step.observation)
        if purpose_of_step(step) not in HARMLESS:
            seen.clear()
        if same in seen:
            dropped.add(index)
        else:
            similar[(move.role, *likeness(step.tool, step.arguments))].append(index)
        seen.add(same)
    dropped.update(i for indexes in similar.values() for i in indexes[MOST_SIMILAR - 1 : -1])
    return [move for index, move in enumerate(moves) if index not in dropped]


def without_repeats(moves: list[Move]) -> list[Move]:
    """Without saying again what was said already."""
    kept: list[Move] = []
    said: list[tuple[str, set[str]]] = []
    for move in moves:
        kind, about = move.step.kind, topics(move.step.text)
        if kind in ("ask", "decline", "tell"):
            if any(k == kind and len(about & t) >= 0.6 * len(about) > 0 for k, t in said[-20:]):
                continue
            said.append((kind, about))
        kept.append(move)
    return kept
