"""People's names in prose: by a list of given names, and by the words that introduce a person."""

import re
from collections.abc import Iterator
from importlib.resources import files

from legomem_core.checks.privacy.detail import Detail

GIVEN_NAMES = frozenset(files(__package__).joinpath("given_names.txt").read_text("utf-8").split())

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
_NO_SURNAME = frozenset(
    """Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April May
    June July August September October November December Street Avenue Road Airport International
    Hotel Team Support Service Details Information Member Name Date Number The Please Id Tools
    Status Address Email Phone Account Profile Type""".split()  # noqa: SIM905
)
_SURNAME_FIRST = re.compile(
    rf"(?:\bunder|[Nn]ame:?|[Pp]assenger:?|[Cc]ustomer:?) ({_CAPITALISED}), ({_CAPITALISED})\b"
)
_TITLES = {"Mr", "Mrs", "Ms", "Dr", "Prof"}
_HANDLE = re.compile(r"(?<![\w.])([a-z]{2,20})[_.]([a-z]{2,20})(?:[_.]?\d{2,8})?(?![\w@])")
_FILE_ENDINGS = {"txt", "pdf", "doc", "docx", "xlsx", "csv", "ics", "eml", "json", "md", "png"}


def names_in(text: str) -> Iterator[Detail]:
    """Each word of a name by itself, so that 'Ana' and 'Ana Ruiz' share a placeholder."""
    for run in _RUN.finditer(text):
        words = run[0].split(" ")
        if len(words) == 1 and words[0] not in GIVEN_NAMES and text[run.start() - 1] != " ":
            continue
        start = run.start()
        for index, word in enumerate(words):
            name = _name_from(words[index : index + 3], text[max(0, start - 40) : start])
            if name and not text[start - 1 : start].isalnum():
                yield from _each_word(name, start)
                break
            start += len(word) + 1
    for listed in _SURNAME_FIRST.finditer(text):
        if _NO_SURNAME.isdisjoint(listed.groups()) and (
            listed[2] in GIVEN_NAMES or "under" in listed[0]
        ):
            yield from (Detail(*listed.span(group), "NAME") for group in (1, 2))
    for handle in _HANDLE.finditer(text):
        if handle[1].title() in GIVEN_NAMES and handle[2] not in _FILE_ENDINGS:
            yield Detail(*handle.span(), "USER_ID")


def _name_from(words: list[str], before: str) -> list[str]:
    name: list[str] = []
    for word in words:
        if word in _NO_SURNAME or word in _TITLES:
            break
        name.append(word)
    if not name or before.endswith(_PLACE_BEFORE):
        return []
    introduced = _INTRODUCES.search(before) or (len(name) > 1 and _MAY_INTRODUCE.search(before))
    return name if name[0] in GIVEN_NAMES or introduced else []


def _each_word(name: list[str], start: int) -> Iterator[Detail]:
    for word in name:
        yield Detail(start, start + len(word), "NAME", len(name) > 1 or word not in GIVEN_NAMES)
        start += len(word) + 1
