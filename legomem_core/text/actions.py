"""The kinds of deed that a verb names, so that 'drop the booking' fits `cancel_reservation`."""

import re
from collections.abc import Iterable

from legomem_core.text.sentences import stem, words

_VERBS = {
    "create": "add append block book buy create draft enter export generate insert issue log order"
    " place purchase put rebook record register reserve save schedule write",
    "alter": "add adjust amend append apply archive change correct downgrade edit enter exchange"
    " log mark modify modification move put raise rebook record remove rename replace reschedule"
    " set shift swap switch update upgrade write",
    "remove": "cancel clear delete drop erase refund remove return revoke",
    "send": "compensate email forward give grant invite issue mail post refund reply send share",
    "hand off": "escalate hand transfer",
    "decline": "decline deny refuse",
    "search": "search",
}
_DEEDS: dict[str, set[str]] = {}
for _deed, _verbs in _VERBS.items():
    for _verb in _verbs.split():
        _DEEDS.setdefault(stem(_verb), set()).add(_deed)
_THINGS = ("reservation", "booking", "booked", "applica")

_ASIDE = re.compile(
    r"“[^”]*”?|\([^)]*\)?|, for (?:a|the) request\b.*|(?<=\b[Aa]sk) .*?(?= then |$)", re.DOTALL
)
_CLAUSE_BREAK = re.compile(r"[,;:.] (?:and |then )*| and (?:then )?| then ")


def deeds_of(verbs: Iterable[str]) -> set[str]:
    doing = (verb for verb in verbs if not verb.lower().startswith(_THINGS))
    return {deed for verb in doing for deed in _DEEDS.get(stem(verb), ())}


def clauses(line: str) -> list[list[str]]:
    """The words of each clause. What is asked for or declined is not done, and is left out."""
    found = []
    for clause in _CLAUSE_BREAK.split(_ASIDE.sub("", line)):
        if said := words(clause):
            refuses = "decline" in deeds_of(said[:1])
            found.append(said[:1] if refuses else said)
            if refuses:
                break
    return found
