"""How a run was resolved and what it teaches, as far as its log shows."""

import re
from collections import Counter

from legomem_core.extract.moves import Move, Reading
from legomem_core.extract.speech import GIST_LIMIT, gist, prose
from legomem_core.extract.tool_purpose import closes_run, purpose_of_step
from legomem_core.records.strings import compact_json, one_line, shorten
from legomem_core.records.unit import Resolution
from legomem_core.text.sentences import topics

ANSWER_LIMIT = 500
_MOST_LESSONS = 3
_ERROR_LABEL = re.compile(r"^\s*error\b\W*|</?tool_use_error>", re.IGNORECASE)
_ENQUIRY = re.compile(r"(?:what|when|where|which|who|why|how)\b.*\?$", re.IGNORECASE)


def resolution_of(task: str, moves: list[Move]) -> Resolution:
    """A change outweighs a hand-off, which outweighs the refusal that led to it. A tool
    of unknown effect is taken to have done the task, unless the task is a question."""
    moves = [move for move in moves if not closes_run(move.step.tool, move.step.arguments)]
    purposes = {purpose_of_step(move.step) for move in moves if move.step.kind == "call"}
    if "change" in purposes:
        return "done"
    if "hand off" in purposes:
        return "handed off"
    for step in reversed([move.step for move in moves]):
        if step.kind == "decline":
            return "declined"
        if step.kind == "call" and purpose_of_step(step) == "unknown":
            return "answered" if _ENQUIRY.match(task) else "done"
    return "answered"


def answer_of(reading: Reading, moves: list[Move]) -> str:
    """The last thing of substance that the user was told."""
    final = [prose(event.text) for event in reading.events if event.kind == "answer"]
    if final and gist(final[-1]):
        return shorten(final[-1].strip(), ANSWER_LIMIT)
    for step in (move.step for move in reversed(moves)):
        if closes_run(step.tool, step.arguments) and (given := list(step.arguments.values())):
            alone = len(given) == 1 and isinstance(given[0], str)
            return shorten(given[0] if alone else compact_json(step.arguments), ANSWER_LIMIT)
    told = [move.step.text for move in moves if move.step.kind in ("tell", "decline")]
    said = [move.step for move in moves if move.step.kind != "call"]
    if not told and said and said[-1] is moves[-1].step:
        return said[-1].text
    return told[-1] if told else shorten("".join(final[-1:]).strip(), ANSWER_LIMIT)


def reflections_of(reading: Reading, moves: list[Move], kept: list[Move]) -> str:
    return " ".join(
        [*_from_errors(reading), *_from_refusals(moves, kept), *_from_cuts(moves, kept)]
    )


def _from_errors(reading: Reading) -> list[str]:
    lessons: dict[tuple[str, str], str] = {}
    for position, call in reading.calls.items():
        if len(lessons) == _MOST_LESSONS:
            break
        if reading.failed(position):
            result = reading.results.get(position)
            malformed = result is None or (call.text and not result.error)
            error = result.text if result and not malformed else "the arguments were malformed"
            error = one_line(_ERROR_LABEL.sub("", error[:1000]), 140).rstrip(".")
            if (call.tool, error) not in lessons:
                remedy = _remedy(reading, position)
                lessons[call.tool, error] = f"{call.tool} failed with “{error}”{remedy}."
    return list(lessons.values())


def _remedy(reading: Reading, failed_at: int) -> str:
    failed = reading.events[failed_at]
    for position, call in reading.calls.items():
        if position > failed_at and call.tool == failed.tool and not reading.failed(position):
            before, after = failed.arguments, call.arguments
            changed = [name for name in after if before.get(name) != after[name]]
            changes = [f"after changing {', '.join(changed)}"] if changed else []
            if removed := [name for name in before if name not in after]:
                changes.append(f"without {', '.join(removed)}")
            return f"; it worked {' and '.join(changes) or 'when tried again'}"
    return ""


def _from_refusals(moves: list[Move], kept: list[Move]) -> list[str]:
    refusals = [move.step.text for move in kept if move.step.kind == "decline"]
    known = topics("".join(refusals[:1]))
    others = [text for text in refusals[1:] if len(topics(text) & known) < len(topics(text)) / 3]
    lessons = [f"Declined: “{text}”" for text in [*refusals[:1], *others[:1]]]
    if sum(move.step.kind == "decline" for move in moves) > 1 + len(others):
        lessons.append("The refusal was repeated.")
    hand_offs = [move.step for move in kept if purpose_of_step(move.step) == "hand off"]
    reasons = [value for step in hand_offs for value in step.arguments.values()]
    if not refusals and (reason := next((r for r in reasons if isinstance(r, str)), "")):
        lessons.append(f"Handed off: “{one_line(reason, GIST_LIMIT)}”")
    return lessons


def _from_cuts(moves: list[Move], kept: list[Move]) -> list[str]:
    positions = {move.position for move in kept}
    cut = [m.step.tool for m in moves if m.step.kind == "call" and m.position not in positions]
    return [f"Left out as repetitive: {n} more of {tool}." for tool, n in Counter(cut).items()]
