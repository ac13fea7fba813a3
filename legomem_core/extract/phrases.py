"""Plan lines and descriptions, made from a run's own words."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

from legomem_core.extract.speech import GIST_LIMIT, is_question, is_refusal
from legomem_core.extract.tool_purpose import closes_run, purpose_of, tool_phrase, verb_of
from legomem_core.extract.tools.general_tools import command_of, phrase_of_command
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Step
from legomem_core.text.sentences import caseless, sentences

CLAUSE_LIMIT = 220
_REFUSAL_LIMIT = GIST_LIMIT + 40
"""The reason is the lesson, so a refusal is not cut again."""
_MOST_COMMANDS = 4


_WISH = caseless(
    r"\b(?:i|we)(?:'d|'m| would| am| was)?(?: \w+){0,2} (?:like|love|want|need|hoping|looking"
    r"|trying|willing|prefer) to (?:first |also )?(?P<goal>.+)"
    r"|\b(?:can|could|would) (?:you|we|i) (?:(?:please|also|just|at least|help me|help|maybe) )*"
    r"(?!with\b|assist\b|me\b|do\b)(?P<asked>.+)|^(?:please|let's) (?P<ordered>.+)"
    r"|\b(?:help|assist|assistance)(?: me)?(?: with)? (?!regarding)(?P<gerund>\w+ing .+)"
    r"|\bi(?:'d|'m| would| am| was)?(?: \w+){0,2} (?:like|want|need|(?:hoping|looking) for) "
    r"(?!\w+ (?:help|assistance|sort|kind)\b)(?P<thing>(?:an?|some) .+)"
)
_AFTERTHOUGHT = caseless(
    r"(?:[,;] (?!then )| [-–—] |—| \((?![^)]{0,12}\))"
    r"| (?=(?:because|since|so|if|due to|as|but|please|though|that i|and i)\b)).*"
)
_APPOSITION = re.compile(r", (#?[A-Z\d][A-Z\d_-]+),")
_MEANS_NOT_GOAL = caseless(
    r"(?:continue|use|tell me|let me|\w+ is|resolve|pay|try|get back|\w+ (?:it|that|this))\b"
    r"|.*\b(?:your?\b|this$)"
)
_ENQUIRY = caseless(r"to (?:know|find out|remind|confirm|check|understand|see|ask|verify)\b")
_WANTED_DETAIL = caseless(
    r"\b(?:provide|give|share|tell|send|know|need|confirm|specify)(?: me)?(?: with)? "
    r"(?P<what>(?:your|the|which|what) .+?)"
    r"(?= so | to (?:proceed|locate|verify|look)| for the \w+ you|[?.:(]|$)"
)
_LIST_MARKS = re.compile(r" \([^)]*\)| \d\)|:(?= \d\))")
_OWN_REFUSAL = caseless(
    r"(?P<before>.*?)\b(?:i|we)(?:'m|'re| am| are)?(?: still| also)? (?:cannot|can't|unable to"
    r"|not able to|won't be able to|(?:don't|do not) have the \w+ to) (?P<what>.+)"
)
_PERSONS = {
    "my": "the", "our": "the", "your": "the", "me": "the user", "myself": "the user",
    "i": "the user", "i am": "the user is", "i have": "the user has",
    "i've": "the user has",
    "i'm": "the user is", "you're": "the user is", "you are": "the user is",
    "you have": "the user has", "you don't": "the user does not", "you do not": "the user does not",
    "you": "the user", "you'd": "the user would", "you want": "the user wants",
    "you wish": "the user wishes", "you need": "the user needs",
}  # fmt: skip
_VAGUE = caseless(r"^(?:it|this is|that)\b|\b(?:neither|these|those|this) (?:cond|circ|case)")
_ARTICLE = caseless(r" (?:the|an?) ")
_YOUR = caseless(r"\byour\b")
_PERSON = caseless(rf"\b(?:{'|'.join(sorted(_PERSONS, key=len, reverse=True))})\b(?!')")


def goal_of(request: str) -> str:
    """'I'd like to move my 3 pm, please' as 'to move the 3 pm'. Empty if it names no goal."""
    wish = _WISH.search(request)
    if not wish:
        return ""
    goal = _APPOSITION.sub(r" \1", wish[wish.lastgroup or 0])
    goal = _AFTERTHOUGHT.sub("", goal).rstrip(".?!")
    if len(goal.split()) < 3 or _MEANS_NOT_GOAL.match(goal):
        return ""
    return _impersonal(f"about {goal}" if wish["gerund"] or wish["thing"] else f"to {goal}")


def is_enquiry(request: str) -> bool:
    """It asks for information, so it is not what a change was made for."""
    return bool(_ENQUIRY.match(goal_of(request)))


def calls_phrase(steps: Sequence[Step]) -> str:
    """As in 'look up the user details and the order details'."""
    clauses: list[list[str]] = []
    verb = ""
    tools: dict[str, list[Step]] = {}
    for step in (step for step in steps if step.kind == "call"):
        tools.setdefault(step.tool, []).append(step)
    closing = {step.tool for step in steps if closes_run(step.tool, step.arguments)}
    telling = [tool for tool in tools if tool not in closing] or tools
    for phrase in dict.fromkeys(_use_of(tool, tools[tool]) for tool in telling):
        head = _ARTICLE.split(phrase)[0]
        if head == verb != phrase:
            clauses[-1].append(phrase[len(head) + 1 :])
        else:
            clauses.append([phrase])
        verb = head
    said = [_listed(clause) for clause in clauses]
    return ", and ".join(said) if any(clause[1:] for clause in clauses) else _listed(said)


def _use_of(tool: str, used: Sequence[Step]) -> str:
    """The name of a tool often says less than its commands, files or queries do."""
    if (verb := verb_of(tool)) and (files := _given(used, "file_path")):
        return f"{verb} {_listed([PureWindowsPath(file).name or file for file in files])}"
    if purpose_of(tool) == "search" and (patterns := _given(used, "pattern")):
        return f"search the files for {_quoted(patterns)}"
    if purpose_of(tool) == "search" and (queries := _given(used, "query")):
        return f"{tool_phrase(tool).removesuffix(' for')} for {_quoted(queries)}"
    found = (command_of(tool, step.arguments) for step in used)
    doing = list(dict.fromkeys(phrase_of_command(command.name) for command in found if command))[
        :_MOST_COMMANDS
    ]
    if not doing:
        return tool_phrase(tool)
    return (
        f"use {tool} to {_listed([doing[0], *(each.removeprefix('run ') for each in doing[1:])])}"
    )


def _given(steps: Sequence[Step], argument: str) -> list[str]:
    values = (step.arguments.get(argument) for step in steps)
    texts = (one_line(value, 200) for value in values if isinstance(value, str) and value.strip())
    return list(dict.fromkeys(texts))[:_MOST_COMMANDS]


def _quoted(texts: list[str]) -> str:
    return _listed([f"“{one_line(text, 60)}”" for text in texts])


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def speech_phrase(step: Step) -> str:
    said = sentences(step.text) or [step.text]
    if step.kind == "decline":
        return _refusal_phrase(next(filter(is_refusal, said), said[0]), said[0])
    if step.kind == "ask":
        question = next(filter(is_question, said), said[0])
        if detail := _WANTED_DETAIL.search(_LIST_MARKS.sub("", question)):
            what = _impersonal(detail["what"].rstrip(", "))
            return f"ask {what}" if what.startswith("wh") else f"ask for {what}"
        return f"ask “{one_line(question, CLAUSE_LIMIT)}”"
    if step.kind == "confirm":
        offer = "set out the details and " if said[1:] else ""
        return f"{offer}ask the user whether to go ahead"
    return f"tell the user “{one_line(said[0], CLAUSE_LIMIT)}”"


def _refusal_phrase(refusal: str, opening: str) -> str:
    background = "" if opening == refusal else opening.rstrip(".!")
    refusal = refusal.rstrip(".!")
    if own := _OWN_REFUSAL.match(refusal):
        reason = re.sub(r",? (?:and|so|but)$", "", own["before"].strip(", "))
        reason = background if not reason or (background and _VAGUE.search(reason)) else reason
        said = f"decline to {own['what']}" + (f" ({_lower(reason)})" if reason else "")
        return _impersonal(said, _REFUSAL_LIMIT)
    if background and _VAGUE.search(refusal):
        refusal = f"{background}; {_lower(refusal)}"
    return one_line(f"decline: {_lower(_YOUR.sub('the', refusal))}", _REFUSAL_LIMIT)


def _impersonal(text: str, limit: int = CLAUSE_LIMIT) -> str:
    return one_line(
        _PERSON.sub(lambda found: _PERSONS.get(found[0].lower(), found[0]), text), limit
    )


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() or text[:2] == "A " else text
