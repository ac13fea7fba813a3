"""Finding people's names, and titles, in a text.

A name is certain when it starts with a listed given name, or when words such as 'my name is'
introduce it. In English it is also guessed: a word that the dictionary lacks, written with a
capital or standing where a person would. A title is a run of capitalised words.
"""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import takewhile

from legomem_core.text.dates import CALENDAR_WORDS, WEEKDAYS
from legomem_core.text.dictionary import is_english, is_word

PERSON, TITLE = "someone", "something"
GIVEN_NAMES = frozenset((files(__package__) / "english/given_names.txt").read_text("utf-8").split())

_CAPITALISED = r"[A-ZÀ-ÞŁŠŽА-Я](?:'[A-Z])?[a-zß-ÿā-žа-я]+(?:-?[A-Z][a-z]+)?"
_RUN = re.compile(rf"{_CAPITALISED}(?: {_CAPITALISED})*(?![^\W_])")
_INTRODUCES = re.compile(
    r"(?:\bname(?: is|'s)|\b(?:mr|mrs|ms|dr|prof)\.?|\bme llamo|\bm'appelle|\bhei(?:ß|ss)e"
    r"|\b(?:thanks|thank you),|\"(?:assignee|owner|author|requester|attendee|organi[sz]er)\":"
    r"|\b(?:sur)?name is spel\w+|\bsurname(?: is|:)"
    r"|\b(?:first|last|full|passenger|customer|patient) name:|\b(?:someone|passenger|person) named"
    r"|\b(?:my|her|his|their) (?:friend|wife|husband|partner|son|daughter|mother|father|brother"
    r"|sister|colleague|boss),?) \"?$",
    re.IGNORECASE,
)
_MAY_INTRODUCE = re.compile(
    r"\b(?:i'm|i’m|i am|this is|dear|user|customer|passenger|patient|contact|signed"
    r"|(?:booked|placed|ordered|signed|requested|submitted|reported|approved|opened) by|caller"
    r"|on behalf of|assigned to|belongs to|registered to|sincerely|hello|hi|attn|employee|guest"
    r"|(?:passenger|customer|owner|manager|travell?er)(?: \w+){0,3} is|(?:review|meeting|call) with"
    r"|holder is|regards|(?:spoke|speak|talked|met) (?:with|to))[,:]? $",
    re.IGNORECASE,
)
_PLACE_BEFORE = ("San ", "Santa ", "St. ", "Saint ", "São ", "Port ", "Fort ", "Lake ")
_NO_SURNAME = CALENDAR_WORDS | frozenset(
    """street avenue road airport international hotel team support service details information
    member name date number the please id tools status address email phone account profile type
    mr mrs ms dr prof""".split()  # noqa: SIM905
)
_SURNAME_FIRST = re.compile(
    rf"(?:\bunder|[Nn]ame:?|[Pp]assenger:?|[Cc]ustomer:?) ({_CAPITALISED}), ({_CAPITALISED})\b"
)

_HYPHENATED = rf"{_CAPITALISED}(?:-[a-zß-ž]{{2,}})?"
_CANDIDATE = re.compile(
    rf"(?<![\w/.'’-])(?:(?P<capitals>{_HYPHENATED}(?: (?:(?:&|of) )?{_HYPHENATED})*)"
    r"|[a-zß-ž]{3,})(?![\w/]|\.\w|['’]t\b)"
)
_LEADS_TO_PERSON = re.compile(
    r"\b(?:with|from|to|for|by|and|if|unless|whether|all|tell|ask|give|send|email|message|invite"
    r"|remind|assign|reassign|cc) $",
    re.IGNORECASE,
)
_FOLLOWS_PERSON = re.compile(
    r"['’]s\b| (?:hasn|isn|didn|and|is|was|has|had|can|may|might|will|should|needs?|wants?|just"
    r"|sent|wrote|said)\b"
)
_NAMED = re.compile(
    r"\b(called|named|titled|entitled) (?!(?:the|a|an|me|him|her|us|them|you|back)\b)"
    r"(?:[\w&-]+ ){0,5}?[\w&-]+"
    r"(?=$|[.,;?!]| (?:on|in|at|to|for|from|by|with|and|or|if|that|saying|due)\b)"
)
_OBJECT = re.compile(r" (?:the|an?|my|our|all|every|this|these|me|it|them|to|from|1)\b")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:] )$")


def names_in(text: str, *, guess: bool = True) -> list[tuple[int, int]]:
    """The spans of people's names, in order. A guess may also be a place or a product."""
    spans = list(_certain(text))
    if guess and is_english(text):
        spans += [(start, end) for start, end, kind in _guessed(text) if kind == PERSON]
    found: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if found and start < found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def mask_names(text: str) -> str:
    """Text in another language than English keeps all its words."""
    if not is_english(text):
        return text
    text = _NAMED.sub(rf"\1 {TITLE}", text)
    for start, end, kind in reversed(list(_guessed(text))):
        text = text[:start] + kind + text[end:]
    return text


def _certain(text: str) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text):
        words = run[0].split(" ")
        if len(words) == 1 and words[0] not in GIVEN_NAMES and text[run.start() - 1] != " ":
            continue
        start = run.start()
        for index, word in enumerate(words):
            name = list(takewhile(_may_be_name, words[index : index + 3]))
            if name and _is_person(name, text[max(0, start - 40) : start]):
                yield start, start + len(" ".join(name))
                break
            start += len(word) + 1
    for listed in _SURNAME_FIRST.finditer(text):
        if all(map(_may_be_name, listed.groups())) and (
            listed[2] in GIVEN_NAMES or "under" in listed[0]
        ):
            yield listed.start(1), listed.end(2)


def _may_be_name(word: str) -> bool:
    return word.lower() not in _NO_SURNAME


def _is_person(name: list[str], before: str) -> bool:
    if before[-1:].isalnum() or before.endswith(_PLACE_BEFORE):
        return False
    return bool(
        name[0] in GIVEN_NAMES
        or _INTRODUCES.search(before)
        or (len(name) > 1 and _MAY_INTRODUCE.search(before))
    )


def _guessed(text: str) -> Iterator[tuple[int, int, str]]:
    """Each span with what it is taken for, `PERSON` or `TITLE`."""
    for found in _CANDIDATE.finditer(text):
        if not found["capitals"] and is_word(found[0]):
            continue
        start, end = found.span()
        before = text[max(0, start - 12) : start]
        if found["capitals"]:
            yield from _among_capitals(found, opens_sentence=bool(_OPENS_SENTENCE.search(before)))
        elif re.search("[aeiouy]", found[0]) and (
            _LEADS_TO_PERSON.search(before) or _FOLLOWS_PERSON.match(text, end)
        ):
            yield start, end, PERSON


def _among_capitals(run: re.Match[str], *, opens_sentence: bool) -> Iterator[tuple[int, int, str]]:
    words, (start, end) = run[0].split(), run.span()
    # An unknown word that opens a sentence and has an object is a verb.
    if opens_sentence and (is_word(words[0]) or (not words[1:] and _OBJECT.match(run.string, end))):
        start += len(words.pop(0)) + 1
    if words and words[0] in ("of", "&"):
        start += len(words.pop(0)) + 1
    if words and words[-1].lower() in WEEKDAYS:
        end -= len(words.pop()) + 1
    if 0 < len(words) <= 2 and (words[0] in GIVEN_NAMES or not all(map(is_word, words))):
        yield start, end, PERSON
    elif len(words) > 1:
        yield start, end, TITLE
