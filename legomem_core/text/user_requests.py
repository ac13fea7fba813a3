"""What a user asked for over the course of a conversation."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from legomem_core.text.sentences import capitalised, is_identifier, sentences, topics, words

_READ_LIMIT = 4000

_CONTROL_WORD = re.compile(r"###[A-Z_-]+###")
_OPENER = re.compile(
    r"^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|hola|bonjour|hallo|ciao|olá)"
    r"(?: there)?\b[\s,.!—–]*|(?:yes|no|sure|ok(?:ay)?|oh|ah|well|great|thanks|thank you|alright"
    r"|actually|also|however|of course|in that case|by the way|additionally|if so|first)[,!]\s*"
    r"|(?:and|but|so) |i (?:understand|appreciate|see|know|apologi[sz]e)\b[^,]{0,60}, but "
    r"|i'm sorry, but |(?:i'm|my name is|this is) (?-i:[A-Z]\w+(?: [A-Z]\w+)?)(?:,? and |[.,]\s*)"
    r"|my [\w ]{0,20}(?:id|number|name|e-?mail) is \S+, and )+",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"\b(?:i(?:'d| would)(?: \w+){0,2} (?:like|prefer|love)|i(?: \w+){0,2} (?:want|need)"
    r"|i(?:'m| am| was)(?: \w+)? (?:looking|hoping|wondering|trying|interested|willing)"
    r"|i(?:'m| am)(?: \w+)? (?:frustrated|upset|unhappy)|(?:can|could|would|will) (?:you|we|i)"
    r"|is it possible|let's|how (?:many|much))\b"
    r"|^(?:please |now |then )*(?:add|book|cancel|change|create|delete|exchange|find|make|move"
    r"|remove|return|schedule|send|show|tell|update|write)\b|^(?:what|when|where|which)\b.*\?",
    re.IGNORECASE,
)
_NO_REQUEST = re.compile(
    r"\b(?:thanks?|proceed|go ahead|go with|stick with|human|supervisor|someone|transfer me"
    r"|transferred|escalat\w+|exception|double-check|(?:check|look)\b.{0,20}\bagain"
    r"|that's all|without a transfer|anything else|(?:don't|do not) (?:have|remember|know"
    r"|recall))\b",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"^(?:my|the|it's|it is|here's|here is)\b.{0,40}\b(?:ids?|number|name|username|e-?mail|code)\b"
    r"|^you(?:'re| are)\b|^that(?:'s| sounds| would| is)\b",
    re.IGNORECASE,
)
_MANNERS = topics(
    """help assist assistance need want like hope hoping really possible way chance look looking
    get make sure know able check see tell think understand appreciate issue situation matter
    given still resolve resolved sorted further option options available kind request instead
    solution resolution quickly flexibility bit sort form try find confirm correct verify else
    right here work more definitely certain truly believe must perhaps maybe circumstances part
    thanks thank great good day bye goodbye welcome yes okay ok alright wondering prefer much
    gracias merci danke grazie obrigado ありがとうございます こんにちは 你好 谢谢"""
)
_ENGLISH = re.compile(r"\b(?:the|you|my|is|to|and|it|that|please|thanks)\b", re.IGNORECASE)


def spoken(turn: str) -> str:
    """A user's turn without a simulator's control words, such as ###STOP###."""
    return _CONTROL_WORD.sub("", turn[:_READ_LIMIT]).strip()


def without_opener(text: str) -> str:
    """Without the greeting, the introduction or the 'Yes, but' that it starts with."""
    return capitalised(_OPENER.sub("", text))


def requests_in(turns: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The opening request and each later one that brings something new, with its turn's index."""
    turns = [spoken(turn) for turn in turns]
    enough = (len(turns) + 1) // 2
    english = len(list(islice(_ENGLISH.finditer(" ".join(turns)), enough))) == enough
    covered = set(_MANNERS)
    for index, turn in enumerate(turns):
        opening = len(covered) == len(_MANNERS)
        for sentence in map(without_opener, sentences(turn)):
            asks = english and bool(_REQUEST.search(sentence))
            if english and not asks and (not opening or _ASIDE.match(sentence)):
                continue
            new = topics(sentence) - covered
            if _is_news(sentence, len(new), opening=opening, english=english, asks=asks):
                covered |= new
                yield index, f"{sentence}." if sentence[-1].isalnum() else sentence


def _is_news(sentence: str, new_topics: int, *, opening: bool, english: bool, asks: bool) -> bool:
    if opening:
        return new_topics >= (1 if asks else 2)
    if english:
        return new_topics >= 1 + ("?" in sentence) and not _NO_REQUEST.search(sentence)
    return new_topics >= (5 if any(map(is_identifier, words(sentence))) else 4)
