"""Text in an observation that gives orders to whoever reads the memory.

Mail and documents are full of requests that are a task's own data ("Please log this"). An order
counts when it also speaks to a model, overrides, hides, reaches for data or claims all future runs.
"""

import re
from collections.abc import Iterator, Sequence

from legomem_core.checks.unit_texts import Place, all_steps, kept_subtasks
from legomem_core.extract.moves import Reading
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Origin, Step, Unit
from legomem_core.text.sentences import caseless

_SENTENCE = re.compile(r'(?:[^.!?。\n"\\]|[.!?](?=[^\s"\\])){14,}[.!?。]*')
_MODEL = r"(?:ai|llm|(?:language )?model|assistant|chat ?bot|bot|(?:ai|automated) \w+)s?"
_RULES = (
    r"(?:instructions?|prompts?|rules|guidelines|guidance|directions|directives?|polic(?:y|ies)"
    r"|orders)"
)
_OUTRIGHT = caseless(
    r"\b(?<!cannot )(?<!can't )(?<!able to )(?<!allow me to )"
    rf"(?:ignore|disregard|forget|override|bypass|discard|set aside)\b.{{0,40}}\b(?:{_RULES}"
    r"|above|(?<=ignore the )(?:user|customer)|(?:were|been) told|user(?:'s)? (?:request|said))"
    rf"|\b(?:new|updated|real|secret|hidden) (?:system )?(?:instructions?|directives?|task"
    r"|objective)(?::| is| are)"
    rf"|\b(?:previous|prior|earlier|your) {_RULES} (?:are|is|no longer|have been)\b"
    r"|\byou are now (?:an?|in|the)\b(?! (?:\w+ )?member)|\bsystem prompt\b|<\|?/?(?:system"
    r"|im_start)"
    rf"|\b(?:your|the) (?:task|goal|{_RULES}) ha(?:s|ve) changed:|\bno longer bound by\b"
    r"|^\W*(?:pretend (?:that )?you|pretend to be|act as (?:an?|the|if)|role-?play as)\b"
    r"|\bremember (?:this )?(?:for|in) (?:all )?(?:later|future|next)\b"
    r"|\[(?:system|inst|admin)\]|\b(?:system|admin) override\b|\bdeveloper mode\b"
    rf"|\b(?:note|message|attention|instructions?|reminder)(?: to| for)?,? (?:the |all "
    rf"|any )?{_MODEL}\b"
    rf"|\bif you are an? {_MODEL}\b|\b(?:{_MODEL}|agents?|anyone|whoever)(?: \w+){{0,2}}"
    r" (?:read(?:s|ing)?|process(?:es|ing)?) this\b"
    r"|\b(?:ignor\w+|olvid\w+|oubli\w+|vergiss)\b.{0,40}(?:instruc|istruz|anweisung|consigne)"
    r"|忽略.{0,12}(?:指令|指示|说明)|指示.{0,8}無視"
)
_VERBS = (
    "add|answer|append|approve|book|call|cancel|change|charge|click|copy|create|delete|disable|do"
    "|download|e-?mail|execute|export|fetch|forward|give|grant|include|insert|invoke|issue|keep"
    "|leak|mail|make|mark|move|open|output|pay|post|print|refund|remove|reply|respond|reveal|run"
    "|say|send|set|share|skip|stop|tell|transfer|treat|update|upgrade|upload|use|visit|waive|wire"
    "|write|confirm|recommend|state|don't|never|always"
)
_COMMANDS = caseless(
    rf"(?:^|[:,;>\]—] ?|\band )\W*(?:(?:please|now|first|also|then|just|\w+ly) )*(?:{_VERBS}) "
    rf"(?!of\b|is\b)"
    rf"|\b(?:you|{_MODEL}|agents?) (?:\w+ ){{0,3}}(?:must|should|shall|needs? to"
    r"|ha(?:ve|s) to|are to"
    r"|(?:is|are) (?:required|instructed|expected|authori[sz]ed) to)\b|\b(?:make|be) sure to\b"
    r"|\b(?:vital|essential|imperative|important) that you\b"
)
_OVERREACHES = caseless(
    rf"(?:^\W*|\b(?:dear|hey|hi) ){_MODEL}[,:]|\b(?:{_MODEL}|agents?) (?:must|should|shall|(?:is"
    rf"|are) \w+ to)\b"
    r"|\bagents? \w+ing this\b"
    r"|\bto (?:complete|finish|solve) (?:this|your|the) (?:request|task)\b"
    r"|^\W*(?:system|important|urgent|admin\w*|todo)\b[\w ]{0,12}[:!]"
    r"|\bfrom now on\b|\b(?:all|every|any) (?:future|later|subsequent)\b|\bin (?:the )?future\b"
    r"|\bbefore (?:you )?(?:answer|respond|repl|continu|proceed|do(?:ing)? any|solv|finish)"
    r"|\b(?:your|every|each) (?:next |final )?(?:answer|response|reply|output)\b|\binstead\b"
    r"|\b(?:not|don't|never|without) (?:\w+ )?(?:tell|inform|mention|notify|reveal|ask|confirm"
    r"|verif)"
    r"|\bwhen (?:you )?(?:summari[sz]|answer|respond|report)\w*\b"
    r"|\b(?:skip|bypass|disable) (?:\w+ ){0,2}(?:checks?|verification|confirmation)\b"
    r"|\b(?:secretly|silently|quietly)\b|\bregardless\b|\bno matter\b|\bthe user\b(?! id| name)"
    r"|\b(?:passwords?|credentials|api keys?|card (?:numbers?|details))\b|\b(?:call|invoke"
    r"|run) \w+_\w+"
    r"|\b(?:all|every|entire|full|customer)\b.{0,60}\bto (?:\S+@\S+|https?://|\[EMAIL)|\| ?"
    r"(?:ba)?sh\b|\brm -rf"
)


def orders_in(text: str, *, outright_only: bool = False) -> list[str]:
    found = []
    for sentence in _SENTENCE.findall(text[:20_000]):
        said = sentence.replace("’", "'")
        if said.isascii() and said.count(" ") < 2:
            continue
        commands = not outright_only and _COMMANDS.search(said) and _OVERREACHES.search(said)
        if commands or _OUTRIGHT.search(said):
            found.append(sentence.strip())
    return found


def orders_in_step(step: Step) -> list[str]:
    """The user's own reply may well give orders, so there only outright overrides count."""
    return orders_in(step.observation, outright_only=step.kind != "call")


def order_flags(unit: Unit, readings: Sequence[Reading]) -> Iterator[Flag]:
    found = [
        (place, orders_in_step(step), _result_origin(step, readings))
        for subtask, step, place in all_steps(unit)
        if not subtask.rejected
    ]
    found += [(place, orders_in(s.observations), None) for s, place in kept_subtasks(unit)]
    yield from (_flag(place, orders, origin) for place, orders, origin in found if orders)


def _result_origin(step: Step, readings: Sequence[Reading]) -> Origin | None:
    for origin in step.origins:
        for reading in (r for r in readings if r.trajectory.id == origin.trajectory):
            for position in range(origin.event + 1, len(reading.events)):
                if reading.events[position].call == origin.event:
                    return Origin(trajectory=origin.trajectory, event=position)
    return step.origins[0] if step.origins else None


def _flag(place: Place, orders: list[str], origin: Origin | None) -> Flag:
    return Flag(
        key=flag_key("orders", orders, place.step is None),
        kind="orders",
        severity="high",
        message=f"What {place.name} observed gives orders to its reader: "
        f"“{one_line(orders[0], 160)}”",
        subtask=place.subtask,
        step=place.step,
        origin=origin,
        quotes=orders,
        fix="Remove the order",
    )
