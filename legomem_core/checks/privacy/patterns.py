"""Details that their own form, or the words before them, give away."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from legomem_core.checks.privacy.detail import Detail, Kind
from legomem_core.text.dates import DATE_WITH_YEAR

_STREET = (
    "Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd|Way|Court|Ct|Place|Terrace|Square"
    "|Circle|Parkway|Highway|Close|Crescent|Gardens|Row|Trail|Plaza"
)
_IS = (
    r"(?: (?:for|of|to) [\w ]{1,24}?(?= is| was|:))?"
    r"""\\?["']?(?: (?:is|was|to):? | ?[:=] ?| )\\?["'`]?"""
)


def _passes_luhn(value: str) -> bool:
    digits = [int(character) for character in reversed(value) if character.isdigit()]
    return sum(digits[::2] + [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]) % 10 == 0


def _is_no_word(value: str) -> bool:
    plain = re.fullmatch(r"[A-Z]?[a-z]+(?:[-_'/][a-z]+)*|[A-Z_]+|[*.x]+|[$<{].*|.*\(.*", value)
    return not plain


def _has_digits(least: int) -> Callable[[str], bool]:
    return lambda value: least <= sum(map(str.isdigit, value)) <= 15


class _Form(NamedTuple):
    kind: Kind
    cues: tuple[str, ...]
    """One of these is in the lower-cased text, or the pattern is not tried. It saves most time."""
    pattern: re.Pattern[str]
    holds: Callable[[str], bool] = bool


def _form(kind: Kind, cues: str, pattern: str, holds: Callable[[str], bool] = bool) -> _Form:
    return _Form(kind, tuple(cues.split("|")), re.compile(pattern), holds)


_FORMS = (
    _form(
        "SECRET",
        "private key",
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)",
    ),
    _form(
        "SECRET",
        "sk-|k_live|k_test|ghp_|gho_|ghs_|github_pat|glpat|xox|hf_|akia|asia|aiza|eyj|npm_",
        r"\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|(?:gh[pos]|hf|npm|github_pat)_\w{20,}"
        r"|(?:glpat|xox[a-z])-[\w-]{12,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    ),
    _form("SECRET", "bearer|basic ", r"(?:Bearer|: Basic) ([\w.~+/=-]{12,})", _is_no_word),
    _form("SECRET", "://", r"://[^\s/:@]{0,64}:([^\s/@]{3,128})@"),
    _form(
        "SECRET",
        "passw|passphrase|passcode|_pass |_pass=|_pass:|de passe|pwd|secret|key|token|contraseña"
        "|session|pw |pw:|auth ",
        r"(?i)(?:pass(?:word|wort|wd|phrase|code)|_pass|pwd|\bpw|\bauth|secret|session_?id"
        r"|(?:api|access|secret|licen[cs]e|account|signing|private|encryption|master)[ _-]?key"
        rf"|(?<!page.)(?<!next.)token|contraseña|mot de passe){_IS}"
        r"""([^\s"'`\\,;]{5,200}[^\s"'`\\,;.)])""",
        _is_no_word,
    ),
    _form(
        "SECRET", "password|passphrase", r"""(?i)pass(?:word|phrase)(?: is ["'“]|[:=] ?)(\w{6,})"""
    ),
    _form(
        "SECRET",
        "sshpass|mysql|redis-cli|login|curl",
        r"(?:\b(?:sshpass|mysql\w*|docker login)\b.{0,80}? -p ?|redis-cli\b.{0,80}? -a "
        r"|\bcurl\b.{0,200}? (?:-u|--user) ['\"]?[^\s:]{1,64}:)['\"]?([^\s'\"\\]{4,128})",
        _is_no_word,
    ),
    _form(
        "SECRET",
        "login|log in|sign in|credentials",
        r"(?i)\b(?:log ?in|sign in|credentials)\b[\w :]{0,40}? [\w.@-]{2,64} / (\S{4,64}[^\s.,])",
        _is_no_word,
    ),
    _form(
        "SECRET",
        "_key|-key|_secret|_token",
        r"(?i)(?<!page)(?<!next)(?<!cache)(?<!idempotency)[_-](?:key|secret|token)"
        r"""\\?["']? ?[:=] ?\\?["']?((?=[a-z_-]*\d)[\w.+/=-]{20,200})""",
    ),
    _form("SECRET", "login(", r"""login\([^,()]{1,80}, ?\\?["']([^"'\\]{4,128})"""),
    _form("SECRET", "=", r"(?i)[?&](?:app_?id|app_?key|key|sig|signature)=([\w%-]{20,200})"),
    _form("SECRET", "passphrase is", r"passphrase is ((?:[a-z]+ ){3,7}[a-z]+)(?=\.|$)"),
    _form(
        "SECRET",
        "pin|cv|code|otp",
        r"(?i)\b(?:pin(?: code)?|cv[vc]|passcode|otp|(?:security|one-time|verification|2fa) code)"
        rf"{_IS}(\d{{3,8}})\b",
    ),
    _form("EMAIL", "@", r"(?a)(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}"),
    _form("CARD", "", r"[2-6](?<![\w.-].)\d{14,15}(?!\w)", _passes_luhn),
    _form(
        "CARD", "", r"[2-6](?<![\w.-].)\d{3}[ -](?:\d{4}[ -]\d{4}[ -]\d{4}|\d{6}[ -]\d{5})(?![\w-])"
    ),
    _form("CARD", "xxx|***|•••", r"[xX*•]{4}[ -]?(\d{4})\b"),
    _form("CARD", "card_|paypal_", r"(?:card|paypal)_(\d{4,})"),
    _form(
        "CARD",
        "ending|ends |last f|last 4",
        r"(?i)\b(?:end(?:ing|s)(?: in| with)?|last (?:four|4)(?: digits)?(?: are)?):? \**(\d{4})"
        r"\b(?!-)",
    ),
    _form("CARD", " card", r"\b(\d{4}) card\b"),
    _form(
        "CARD",
        "",
        r"[A-Z](?<!\w.)[A-Z]\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b",
        lambda v: sum(map(str.isdigit, v)) > 11,
    ),
    _form("ID", "-", r"\d(?<![\w-].)\d\d-\d\d-\d{4}(?![\w-])"),
    _form(
        "ID",
        "passport|licen|ssn|security n|national i|tax id|traveler n|traveller n",
        r"(?i)\b(?:passport|driv\S+ licen[cs]e|ssn|social security|national (?:id|insurance)"
        rf"|tax id|travell?er(?= number))(?: number| no\.?)?{_IS}([A-Z]{{0,2}}\d{{6,14}}[A-Z]?)\b",
    ),
    _form(
        "CARD",
        "account|routing",
        rf"(?i)(?:(?:bank|checking|savings|\d,) account(?: number)?"
        r"|\b(?:account|routing) (?:number|no\.))"
        rf"{_IS}(\d{{6,17}})\b",
    ),
    _form(
        "PHONE",
        "+",
        r"\+(?<![\w)].)\d{1,3}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){6,11}(?!\d)",
        _has_digits(9),
    ),
    _form("PHONE", "", r"[(\d](?<![\w.+-].)(?:(?<=\()\d{3}\) ?|\d\d[ .-])\d{3}[.-]\d{4}(?![\w-])"),
    _form("PHONE", "", r"[(2-9](?<![\w.+-].)(?<!\d .)(?:(?<=\()\d{3}\)|\d\d) \d{3} \d{4}(?! ?\d)"),
    _form("PHONE", "1-", r"(?<![\w.-])1-\d{3}-\d{3}-\d{4}(?![\w-])"),
    _form("PHONE", "", r"0(?<![\w.:+-].)\d{1,4}(?: \d{2,6}){1,4}(?![\w:-])", _has_digits(10)),
    _form(
        "PHONE",
        "phone|mobile| me |tel |tel.|tel:|cell |cell:",
        rf"(?i)\b(?:phone|mobile|cell|tel\.?|(?:call|text|reach) me)(?: number| on"
        rf"| at)?{_IS}(\(?\d[\d ().-]{{5,16}}\d)",
        _has_digits(7),
    ),
    _form(
        "BIRTH_DATE",
        "birth|born|dob",
        rf"(?i)\b(?:dob|birth(?: ?date|day)?|born)\b[^\d\n.]{{0,24}}?({DATE_WITH_YEAR})",
    ),
    _form(
        "ADDRESS",
        "",
        rf"\d(?<![\w:.-].)\d{{0,4}}[A-Za-z]? (?:(?:[A-Z][\w'.]+|\d+(?:st|nd|rd|th)) ){{1,3}}"
        rf"(?:{_STREET})\b"
        r"(?:\.?,? (?:Suite|Apt\.?|Apartment|Unit|Flat) \w+)?",
    ),
    _form(
        "ADDRESS",
        "straße|strasse|weg |platz |gasse ",
        r"[A-ZÄÖÜ][\w-]+(?:straße|strasse|weg|platz|gasse) \d+[a-z]?\b",
    ),
    _form(
        "ADDRESS",
        " rue | avenue | boulevard ",
        r"\b\d{1,4},? (?:rue|avenue|boulevard) (?:d[eu]s? |la |l')*[A-ZÉ][\w-]+",
    ),
    _form(
        "ADDRESS",
        "zip|postal|postcode",
        rf"(?i)\b(?:zip(?: ?code)?|post(?:al)? ?code){_IS}(\d{{4,6}}(?:-\d{{4}})?)\b",
    ),
    _form(
        "ADDRESS",
        "calle |avenida |via |rua |piazza ",
        r"\b(?:Calle|Avenida|Via|Rua|Piazza) (?:d\w{1,4} )?(?:[A-ZÁÉ]\w+,? ){1,3}\d{1,4}\b",
    ),
    _form("ADDRESS", "box", r"\bP\.? ?O\.? Box \d+"),
    _form(
        "ADDRESS",
        "address|live",
        r"(?:[Aa]ddress(?: is| to|:)|\blives? at) (\d{1,5}(?: [A-Z][\w']+){1,4})",
    ),
    _form("ADDRESS", "", r" ([A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})\b"),
    _form("ADDRESS", ", ", r", [A-Z]{2},? (\d{5}(?:-\d{4})?)\b"),
    _form(
        "USER_ID",
        "user|customer",
        rf"(?i)\b(?:user|customer)[ _]?(?:id|name){_IS}([a-z]{{2,}}[_.][a-z]{{2,}}[\w]*)",
    ),
)


def forms_in(text: str) -> Iterator[Detail]:
    lowered = text.lower()
    for form in _FORMS:
        if any(cue in lowered for cue in form.cues):
            for found in form.pattern.finditer(text):
                group = found.lastindex or 0
                if form.holds(found[group]):
                    yield Detail(*found.span(group), form.kind)
