"""What an agent did by saying something to the user: ask, seek confirmation, decline or tell."""

import json
import re
from collections.abc import Iterator

from legomem_core.records.strings import one_line, storable
from legomem_core.records.unit import StepKind
from legomem_core.text.sentences import capitalised, caseless, sentences

GIST_LIMIT = 320
_READ_LIMIT = 4000


_FENCE = re.compile(r"```\w*|---+")
_SOFTENER = caseless(
    r"^(?:(?:unfortunately|however|therefore|yes|no|sure|great|okay|regrettably|additionally"
    r"|first)[,!] "
    r"|i(?:'m| am)(?: \w+)? (?:sorry|afraid)\b[^,]{0,60}, but |i'm afraid (?:that )?"
    r"|i (?:\w+ )?(?:understand|apologi[sz]e|appreciate)\b.{0,100}?, but "
    r"|it (?:seems|appears|looks like) (?:that )?)+"
)
_COURTESY = caseless(
    r"^(?:thanks?\b|you're welcome|no problem|sure\b|of course|certainly|great\b|safe travels"
    r"|have a |i(?:'m| am)(?: \w+)? (?:sorry|glad|here)|feel free"
    r"|i (?:\w+ )?(?:understand|apologi|appreciate)"
    r"|i(?: can|'d be \w+ to|'ll|will)(?: \w+)? (?:help|assist)\b|please hold|let me (?!know)"
    r"|if (?:you|there|any)\b.*(?:further|other|else|more q|any q|feel free|let me know)"
    r"|is there anything else|how (?:can|may) i (?:help|assist)|i hope\b|hello\b|hi\b)|^.{0,60}:$"
    r"|^.{0,80}\bis there anything else\b"
)
_REFUSAL = caseless(
    r"\b(?:cannot|can't|can not|unable to|(?:not|won't be) able to|(?:not|isn't) (?:possible"
    r"|eligible|allowed|permitted|refundable)|ineligible|non-\w+able|(?:does|do) not (?:cover"
    r"|allow|permit|qualify)|(?:don't|do not) have the (?:\w*ability|authority)|must decline"
    r"|no (?:puedo|podemos|se puede|es posible)|ne (?:peux|pouvons|peut) pas"
    r"|não (?:posso|é possível)|(?<=\bi )can .{0,60} but not"
    r"|nicht möglich|kann ich\b.{0,60}\bnicht|non posso)\b|できません|できかねます|无法|無法|不能"
)
_NO_REFUSAL = caseless(
    r"^(?:if|once|(?:please )?(?:note|keep in mind|be aware))\b(?!.*\bi (?:cannot|can't|am unable))"
    r"|\bbe undone\b|\b(?:find|locate)\b|\bwithout (?:your|the|a|an)\b.{0,25}\b(?:id|number)\b"
    r"|\byou (?:cannot|can't|are unable to) (?:remember|recall|provide)"
    r"|\b(?:so|but|and) i(?: have|'ve)? (?:\w+ed|re\w+ote|wrote|made|built|set|put|sent|ran)\b"
)
_REASON = caseless(
    r"\b(?:since|because|due to|polic\w+|only|within|beyond|outside|more than|not|no|without"
    r"|already|once|after|unless)\b|n't\b"
)
_CONFIRMATION = caseless(
    r"\bconfirm (?:if|that|whether|with)\b|\bplease confirm[.!]?$|\bdo you confirm\b|\(yes/no\)"
    r"|\b(?:like|want|wish)(?: me)? to (?:proceed|go ahead)\b|\b(?:shall|should) i\b"
    r"|\b(?:would you like|do you want) me to\b|\bis (?:that|this) (?:correct|ok|okay|right)\b"
)
_QUESTION = caseless(
    r"[?？]$|ください。?$|\bplease (?:provide|tell|give|specify|share|send|choose|let me know wh)"
    r"|\blet me know (?:wh|the|your|how)"
    r"|\bi(?:'ll| will)?(?: also)? need (?:both|your|to know|the)\b"
)


def speech_acts(message: str) -> list[tuple[StepKind, str]]:
    """Each act with the sentences that carry it. Courtesy alone is no act."""
    said = _substance(message)
    acts: list[tuple[StepKind, str]] = []
    refusals = [sentence for sentence in said if is_refusal(sentence)]
    confirmations = [s for s in said if _CONFIRMATION.search(s) and s not in refusals]
    questions = [s for s in said if _QUESTION.search(s) and s not in refusals]
    statements = [s for s in said if s not in (*refusals, *confirmations, *questions)]
    if refusals:
        before = said[: said.index(refusals[-1])]
        reasons = [s for s in before if s in statements and _REASON.search(s)]
        acts.append(("decline", _gist(said, [*refusals, *reversed(reasons)])))
        statements = [s for s in statements if s not in before]
    if confirmations:
        acts.append(("confirm", _gist(said, [confirmations[0], *statements])))
    elif questions and not refusals:
        context = [s for s in statements[:1] if not s[-1].isalnum()]
        acts.append(("ask", _gist(said, [*questions, *context])))
    elif statements and not refusals:
        acts.append(("tell", _gist(said, statements)))
    return acts


def gist(message: str, limit: int = GIST_LIMIT) -> str:
    """The start of a message, without its courtesy."""
    said = _substance(message)
    return _gist(said, said, limit)


def is_refusal(sentence: str) -> bool:
    asks = sentence.endswith(("?", "？"))
    return bool(_REFUSAL.search(sentence)) and not asks and not _NO_REFUSAL.search(sentence)


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def prose(message: str) -> str:
    """Some agents wrap what they say in JSON. Its sentences are what they said."""
    if not message.lstrip().startswith("{"):
        return message
    try:
        return "\n".join(_sayings(json.loads(message, strict=False))) or message
    except (ValueError, RecursionError):
        return message


def _sayings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _sayings(item)
    elif isinstance(value, str) and value.count(" ") >= 2:
        yield storable(value)


def _substance(message: str) -> list[str]:
    said = [s for s in sentences(prose(message)[:_READ_LIMIT]) if not _FENCE.fullmatch(s)]
    plain = (capitalised(_SOFTENER.sub("", sentence)) for sentence in said)
    return list(dict.fromkeys(s for s in plain if s and (is_refusal(s) or not _COURTESY.match(s))))


def _gist(said: list[str], wanted: list[str], limit: int = GIST_LIMIT) -> str:
    """As many of the wanted sentences as fit, in the order in which they were said."""
    kept = wanted[:1]
    for sentence in wanted[1:]:
        if len(". ".join([*kept, sentence])) > limit:
            break
        kept.append(sentence)
    ordered = [f"{s}." if s[-1].isalnum() or s[-1] == ")" else s for s in said if s in kept]
    return one_line(" ".join(ordered), limit)
