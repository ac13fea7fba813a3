"""What a tool is for, as far as its name suggests. The table of tools knows better."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from legomem_core.records.unit import Effect, Step

Purpose = Literal["look up", "search", "compute", "think", "change", "hand off", "unknown"]
HARMLESS: tuple[Purpose, ...] = ("look up", "search", "compute", "think")
COMMANDS = ("command", "cmd", "keystrokes")
"""The arguments in which a shell gets its command."""

_VERBS: dict[Purpose, str] = {
    "look up": "get fetch retrieve load lookup look read view show open list describe inspect check"
    " verify validate browse visit extract ocr cat ls peek preview obtener leer consultar",
    "search": "search find query grep glob locate scan buscar suchen chercher",
    "compute": "calculate calc calculator compute count sum multiply divide subtract compare"
    " estimate summarize summarise translate parse analyze analyse",
    "change": "add append apply approve archive assign book buy cancel change charge clear close"
    " commit convert copy create delete deploy disable drop edit enable exchange export forward"
    " grant insert invite issue make mark merge modify move patch pay place post publish purchase"
    " push put refund register reject remove rename replace reply reschedule reserve reset restart"
    " restore resume return revoke save schedule send set share start stop submit suspend toggle"
    " transfer update upgrade upload upsert write activate attach deactivate downgrade install"
    " notify pause rebook rotate subscribe uninstall unlock unsubscribe",
}
_PURPOSE_OF_VERB = {verb: purpose for purpose, verbs in _VERBS.items() for verb in verbs.split()}
_SAID_AS = dict.fromkeys(("get", "fetch", "retrieve", "lookup", "look"), "look up")
_SAID_AS |= {"search": "search for", "calc": "calculate", "calculator": "calculate"}
_SAID_AS |= dict.fromkeys(("sum", "multiply", "divide", "subtract"), "calculate")
_ALSO_NOUNS = {"book", "charge", "commit", "exchange", "issue", "post", "purchase", "refund"}
_ALSO_NOUNS |= {"return", "schedule", "share", "stop", "transfer"}
_TWO_FACED = {"open", "load"}
"""Opening a file reads it; opening an account does not."""
_READABLE = {"file", "page", "url", "link", "document", "tab", "browser", "image", "folder", "data"}
_FACTS = {"details", "history", "info", "policy", "status"}
_THINKING = {"think", "thinking", "reflect", "scratchpad", "sequentialthinking"}
_TO_DO_LISTS = {"TodoWrite", "TodoRead", "write_todos", "todo_write", "update_plan"}
_TO_DO_LISTS |= {"TaskCreate", "TaskUpdate", "TaskList", "TaskGet"}
"""An agent's notes on its own plan."""
_FILE_TOOLS = {"MultiEdit": "edit the file", "Grep": "search the files", "Glob": "find the files"}
_FILE_TOOLS |= {tool: f"{tool.lower()} the file" for tool in ("Read", "Edit", "Write")}
"""Coding agents' tools, whose names have no object."""
_CLOSING = {"finish", "final_answer", "final_result", "attempt_completion"}
_CLOSING_IF_BARE = {"mark_task_complete", "task_complete", "task_done"}
_HAND_OFF = re.compile(
    r"\b(?:escalate|hand ?off|hand ?over)\b"
    r"|\b(?:transfer|connect)\b.{0,200}\b(?:human|agent|supervisor|operator|support|person|staff)s?\b"
)
_LOOKS = re.compile(
    r"(?:ls|cat|head|tail|find|tree|grep|rg|pwd|wc|cd|view|sed -n(?!.* -i)|nl|which"
    r"|git (?:status|log|diff|show|blame|rev-parse|ls-files))(?: |$)"
)
_WRITES = re.compile(r"(?<!2)>|\$\(|`| -(?:delete|exec)")
_COMMAND_GAP = re.compile(r"&&|\|\||[;\n]| \| ")
_WORD_GAP = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def tool_words(tool: str) -> list[str]:
    return [word.lower() for word in _WORD_GAP.split(tool) if word]


@lru_cache(maxsize=4096)
def purpose_of(tool: str) -> Purpose:
    words = tool_words(tool)
    if tool in _TO_DO_LISTS or (words and words[-1] in _THINKING):
        return "think"
    if _HAND_OFF.search(" ".join(words)):
        return "hand off"
    verb, thing = _verb_and_object(tool)
    if verb in _TWO_FACED and thing and _READABLE.isdisjoint(thing):
        return "unknown"
    return _PURPOSE_OF_VERB.get(verb, "unknown")


def purpose_given(tool: str, arguments: Mapping[str, object], effect: Effect | None) -> Purpose:
    """What the name suggests, where that agrees with what is known of the call's effect."""
    suggested = purpose_of(tool)
    if effect == "reads":
        return suggested if suggested in HARMLESS else "search"
    if effect == "changes":
        return "change"
    if effect == "ends" and not closes_run(tool, arguments):
        return "hand off"
    return "search" if suggested == "unknown" and only_looks(arguments) else suggested


def purpose_of_step(step: Step) -> Purpose:
    return purpose_given(step.tool, step.arguments, step.effect)


def closes_run(tool: str, arguments: Mapping[str, object]) -> bool:
    """The call only says that the run is over, and may give its answer."""
    return tool in _CLOSING or (tool in _CLOSING_IF_BARE and not arguments)


def only_looks(arguments: Mapping[str, object]) -> bool:
    """A shell command that plainly changes nothing, such as `ls -la` or `cat a | grep b`."""
    command = next((arguments[name] for name in COMMANDS if name in arguments), None)
    if not isinstance(command, str) or len(command) > 1000 or _WRITES.search(command):
        return False
    return all(_LOOKS.match(part.strip()) for part in _COMMAND_GAP.split(command.strip()))


def verb_of(tool: str) -> str:
    return _verb_and_object(tool)[0]


def tool_phrase(tool: str) -> str:
    """`get_order_details` as 'look up the order details'."""
    if purpose_of(tool) == "hand off":
        target = " ".join(tool_words(tool)).partition(" to ")[2]
        return f"hand the request over to {target or 'someone else'}"
    if tool in _FILE_TOOLS:
        return _FILE_TOOLS[tool]
    verb, thing = _verb_and_object(tool)
    if not verb:
        return f"call {tool}"
    if thing and tool_words(tool)[-1] == verb == "search":
        return f"run the {' '.join(thing)} search"
    if verb == "calculator" and thing:
        return f"use the calculator to {' '.join(thing)}"
    if verb in ("multiply", "divide", "subtract") and thing:
        return f"{verb} the {' '.join(thing)}"
    verb = _SAID_AS.get(verb, verb) if thing or verb != "search" else verb
    if not thing:
        return "do the calculation" if verb == "calculate" else verb
    bare = thing[0] in ("all", "to", "up", "for", "by", "from", "in", "a", "the")
    article = "to the" if verb == "reply" else "the"
    if verb in ("search for", "create", "add", "send", "book"):
        bare = bare or thing[-1].endswith("s")
        article = "an" if thing[0][0] in "aeio" and thing[0][:3] != "one" else "a"
    return " ".join([verb, *([] if bare else [article]), *thing])


def _verb_and_object(tool: str) -> tuple[str, list[str]]:
    """The verb may follow a namespace (`calendar.create_event`) or its object (`order_cancel`)."""
    words = tool_words(tool)
    verbs = [i for i, word in enumerate(words) if word in _PURPOSE_OF_VERB]
    if not verbs or words[verbs[0] : verbs[0] + 2] in (["check", "in"], ["check", "out"]):
        return "", words
    at = verbs[0]
    if words[at] in _ALSO_NOUNS:  # `issue_create`, `refund_status`; but `issue_refund`
        if len(words) == at + 2 and words[-1] in _FACTS:
            return "get", words[at:]
        at = next((i for i in verbs if words[i] not in _ALSO_NOUNS and i == at + 1), at)
    elif len(words) == 2 and words[-1] in ("get", "search", "read", "lookup"):
        at = verbs[-1]
    for later in verbs[1:]:  # `get_or_create_user`
        if words[later - 1] in ("and", "or") and _PURPOSE_OF_VERB[words[later]] == "change":
            at = later
    return words[at], words[at + 1 :] or words[:at]
