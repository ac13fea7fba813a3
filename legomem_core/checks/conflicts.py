"""Whether two units teach the same, or the opposite."""

from math import sqrt
from typing import NamedTuple

from legomem_core.checks.signature import Procedure, Signature

NEAR = 0.42
_SAME_REQUEST = 0.7
_SAME_RULE = 0.75


class Conflict(NamedTuple):
    reason: str
    quotes: list[str]


def nearness(a: Procedure, b: Procedure) -> float:
    """Zero unless both end the same way, by the same changes. Equal changes say much already,
    so then the requests count for less and the bar is higher."""
    if (a.stance, a.effects) != (b.stance, b.effects) or (a.effects and a.roles != b.roles):
        return 0
    if not a.effects and a.intent and b.intent and not a.intent & b.intent:
        return 0
    request, method = _overlap(a.request, b.request), _overlap(a.method, b.method)
    if a.effects:
        return 0.35 * request + 0.45 * method + 0.2 * _overlap(a.tools, b.tools) ** 2 - 0.16
    opening = _overlap(a.opening, b.opening)
    return 0.3 * request + 0.25 * opening + 0.45 * method if request >= 0.25 else 0


def conflict(a: Signature, b: Signature) -> Conflict | None:
    """Granting one request and refusing another is no conflict when the facts differed."""
    for ours in a.rules:
        for theirs in b.rules:
            if ours.denies != theirs.denies and _overlap(ours.about, theirs.about) >= _SAME_RULE:
                reason = f"This unit says “{ours.text}” and the other “{theirs.text}”"
                return Conflict(reason, [ours.text, theirs.text])
    first, second = a.procedure, b.procedure
    if _overlap(first.request, second.request) < _SAME_REQUEST or not _same_facts(a, b):
        return None
    if {first.stance, second.stance} == {"acted", "refused"}:
        ours_did, theirs_did = ("carries out", "refuses")[:: 1 if first.stance == "acted" else -1]
        return Conflict(
            f"On the same facts, this unit {ours_did} a request that the other {theirs_did}.", []
        )
    if a.task == b.task and first.effects and second.effects and not first.effects & second.effects:
        tools = [", ".join(sorted(effects)) for effects in (first.effects, second.effects)]
        reason = f"For the same request this unit calls {tools[0]}, and the other {tools[1]}."
        return Conflict(reason, [*first.effects, *second.effects])
    return None


def _same_facts(a: Signature, b: Signature) -> bool:
    if a.facts and b.facts:
        return a.facts == b.facts or (a.task == b.task and _overlap(a.facts, b.facts) > 0.7)
    return a.task == b.task


def _overlap(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / sqrt(len(a) * len(b)) if a and b else 0
