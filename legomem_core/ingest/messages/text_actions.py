"""Actions that an agent without function calling writes out as text."""

import re

from legomem_core.ingest.messages.loose_values import label, mapping, objects, parsed
from legomem_core.ingest.messages.message import Call

_BROWSER = {
    tool: re.compile(sentence)
    for tool, sentence in {
        "visit_url": r"I typed '(?P<url>.*)' into the browser address bar\.",
        "web_search": r"I typed '(?P<query>.*)' into the browser search bar\.",
        "input_text": r"I (?:typed|input) '(?P<text>.*?)'(?: into '(?P<field>.*)')?\.",
        "history_back": r"I clicked the browser back button\.",
        "click": r"I clicked (?:'(?P<target>.*)'|the control)\.",
        "hover": r"I hovered over (?:'(?P<target>.*)'|the control)\.",
        "page_up": r"I scrolled up one page in the browser\.",
        "page_down": r"I scrolled down one page in the browser\.",
        "scroll_element": r"I scrolled (?:'(?P<target>.*)'|the control) (?P<direction>up|down)\.",
        "sleep": r"I am waiting a short period of time.*",
    }.items()
}
"""Each tool of Magentic-One's WebSurfer, and the sentence by which it reports its use."""
_FUNCTION = re.compile(r"<function=([\w.-]{1,100})>(.*?)(?:</function>|\Z)", re.DOTALL)
_PARAMETER = re.compile(r"<parameter=([\w.-]{1,100})>(.*?)(?:</parameter>|\Z)", re.DOTALL)
_FENCE = re.compile(r"```(\w*)[ \t]*\r?\n(.*?)(?:```|\Z)", re.DOTALL)
_SHELLS = ("bash", "sh", "shell", "mswea_bash_command")


def browser_action(report: str) -> tuple[Call, str] | None:
    """The action, and the words that tell of it."""
    said = report[:2000].partition("\n\n")[0].strip()
    sentence = " ".join(said.split())
    for tool, pattern in _BROWSER.items():
        if found := pattern.fullmatch(sentence):
            return Call("", tool, {k: v for k, v in found.groupdict().items() if v}), said
    return None


def code_blocks(text: str) -> str:
    return "\n".join(code.strip() for language, code in _FENCE.findall(text) if language)


def written_actions(text: str) -> tuple[str, list[tuple[Call, str]]]:
    """What was said beside the actions, and each action with its own text."""
    if found := list(_FUNCTION.finditer(text)):
        calls = [(Call("", f[1], dict(_PARAMETER.findall(f[2]))), f[0]) for f in found]
        return _FUNCTION.sub("", text).strip(), calls
    reply = mapping(parsed(text.strip().removeprefix("```json").removesuffix("```")))
    if "commands" in reply:
        said = " ".join(label(reply.get(name)) for name in ("analysis", "plan")).strip()
        typed = [
            (command, label(command.get("keystrokes"))) for command in objects(reply["commands"])
        ]
        return said, [(Call("", "bash_command", command), keys) for command, keys in typed if keys]
    blocks = [block for block in _FENCE.finditer(text) if block[1] in _SHELLS]
    if len(blocks) == 1:
        call = Call("", "bash", {"command": blocks[0][2].strip()})
        return text.replace(blocks[0][0], "").strip(), [(call, blocks[0][0])]
    return text, []
