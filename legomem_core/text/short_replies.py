"""What the words of a short reply suggest, a tool's or a user's. Structure says more."""

from legomem_core.text.sentences import caseless

_REFUSES = caseless(
    r"^(?:\S+ ){0,7}?"
    r"(?:(?:is |are )?not (?:valid|provided|allowed|recogni[sz]ed|supported|specified)"
    r"|invalid|missing|unknown|unsupported|must (?:be|have)|(?:is|are) required|(?<!no )not found"
    r"|does(?: not|n't) exist|already (?:exists|taken)|please (?:provide|choose|specify|use))\b"
    r"|^no (?:\w+ ){1,3}(?:provided|given|specified)\b"
)
_FINDS_NOTHING = caseless(
    r"^(?:no|0|zero|nothing|none|there (?:is|are) no)\b(?:.{0,60}\b(?:found|match\w*|results?)\b)?"
)
_AGREES = caseless(
    r"^\W*(?:yes|yeah|yep|sure|ok(?:ay)?|confirm(?:ed)?|correct|agreed|ja|oui|s[ií]|はい|是|好)\b"
    r"|\b(?:go ahead|proceed|i confirm|(?:sounds|looks) (?:good|great|fine|right)|do it)\b"
)


def suggests_refusal(reply: str) -> bool:
    return bool(_REFUSES.search(reply))


def suggests_nothing_found(reply: str) -> bool:
    return bool(_FINDS_NOTHING.match(reply))


def suggests_consent(turn: str) -> bool:
    return bool(_AGREES.search(turn[:400]))
