"""What a user's words suggest of the work that an agent has just shown."""

from legomem_core.text.sentences import caseless

_READ_LIMIT = 300
_PRAISE = (
    r"(?:thanks?(?: you)?(?: a lot| so much)?|perfect|great|nice|awesome|excellent|brilliant|lgtm"
    r"|(?:looks|very) good|(?:good|nice|great) (?:job|work)|well done"
    r"|(?:that|it|this) (?:works|worked|fixed it|did it)(?: now)?|works(?: now)?"
    r"|danke|merci|gracias|ありがとう(?:ございます)?|谢谢)"
)
_PRAISES = caseless(rf"(?:(?:ok(?:ay)?|yes)\W+)?(?:{_PRAISE}(?:\s*[,.!;:—–。、，！-]+\s*|\s*$))+")
_URGES_ON = caseless(
    r"(?:(?:yes|yeah|yep|y|sure|ok(?:ay)?|please|go (?:ahead|on)|continue|proceed|carry on|resume"
    r"|keep going|do (?:it|that|so)|try again|retry|sounds good|ja|oui|s[ií]|はい|続けて|好|继续"
    r"|(?:option )?\d)\b\W*)+"
)
_SAYS_NO = caseless(
    r"\W*(?:no|nope|nein|non|wrong|stop)\s*(?:[,.!—–-]|$)(?! *(?:thank|that's (?:all|fine|ok)))"
)
_CORRECTS = caseless(
    r"^\W*(?:please )?(?:undo|revert|roll back) (?:that|this|it|your)\b"
    r"|\b(?:that|this|it)(?:'s| is| was)(?: still)? (?:wrong|incorrect|broken"
    r"|not (?:right|correct))"
    r"|\bnot what i (?:asked|meant|wanted|said)\b|\byou (?:broke|forgot|missed|misunderstood)\b"
    r"|^\W*(?:that|this|it) (?:did ?n[o']t|does ?n[o']t) (?:work|fix|help)|違います|不对"
    r"|^(?:\S+ ){0,4}still (?:fail|broken|wrong|crash|not work|does ?n[o']t|get(?:ting)? the same)"
)


def suggests_correction(turn: str, *, was_asked: bool) -> bool:
    """After a question, a "no" only answers it."""
    text = turn[:_READ_LIMIT].replace("’", "'")
    return bool(_CORRECTS.search(text) or (not was_asked and _SAYS_NO.match(text)))


def suggests_praise(turn: str) -> bool:
    """Not "thanks, but…"."""
    rest = without_praise(turn[:_READ_LIMIT])
    return rest != turn[:_READ_LIMIT] and not rest.lower().startswith(("but ", "however"))


def without_praise(turn: str) -> str:
    found = _PRAISES.match(turn, 0, _READ_LIMIT)
    return turn[found.end() :] if found else turn


def only_urges_on(turn: str) -> bool:
    """As "yes, go ahead" or "continue" do: it asks for nothing new."""
    return len(turn) < _READ_LIMIT and bool(_URGES_ON.fullmatch(without_praise(turn) or "ok"))
