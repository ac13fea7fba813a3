"""Actions that an agent without function calling writes out as text.

The notations are `<function=...>`, one shell block, ReAct's `Action:`, Terminus's `commands`,
SWE-agent's `action`, smolagents' code, and the sentences of Magentic-One's WebSurfer. Such actions
become steps of a unit, and are not counted as tool calls. In a plain log they count only once a
harness has answered one. Where the log names no tool the name is ours, such as `bash` or `click`.
"""

import re

from legomem_core.ingest.accounting.ledger import NotUnderstoodError
from legomem_core.ingest.messages.content_parts import call_of, result_text
from legomem_core.ingest.messages.loose_values import label, mapping, objects, parsed
from legomem_core.ingest.messages.message import Call, Message, Result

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
_REACT = re.compile(r"^Action: *([\w.-]{1,100})\s*^Action Input: *(.*)", re.DOTALL | re.MULTILINE)
_TAGGED_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_TAGGED_RESULT = re.compile(r"<tool_response>(.*?)(?:</tool_response>|\Z)", re.DOTALL)
_OTHER_CALL = re.compile(
    r"^[ \t]*(?:<(?:function_?calls?|tool_use|invoke name=|\|python_tag\|)|\[TOOL_CALLS\])", re.M
)
OBSERVATIONS = (
    "<returncode>",
    "<exception>",
    "<output>",
    "Observation:",
    "OBSERVATION:",
    "EXECUTION RESULT of",
    "exitcode: ",
)
"""How a harness begins the turn in which it tells what an action did."""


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


def written_actions(text: str) -> tuple[str, list[Call]]:
    """What was said beside the actions, and the actions."""
    if found := list(_FUNCTION.finditer(text)):
        calls = [Call("", f[1], dict(_PARAMETER.findall(f[2])), written=f[0]) for f in found]
        return _FUNCTION.sub("", text).strip(), calls
    reply = mapping(parsed(text.strip().removeprefix("```json").removesuffix("```")))
    if "commands" in reply:
        said = " ".join(label(reply.get(name)) for name in ("analysis", "plan")).strip()
        typed = [(made, label(made.get("keystrokes"))) for made in objects(reply["commands"])]
        return said, [Call("", "bash_command", made, written=keys) for made, keys in typed if keys]
    if "Action Input:" in text and (step := _REACT.search(text)):
        arguments = mapping(parsed(step[2])) or {"input": step[2].strip()}
        return text[: step.start()].strip(), [Call("", step[1], arguments, written=step[0])]
    blocks = [block for block in _FENCE.finditer(text) if block[1] in _SHELLS]
    if len(blocks) == 1:
        return text.replace(blocks[0][0], "").strip(), [shell_action(blocks[0][2], blocks[0][0])]
    return text, []


def shell_action(command: str, written: str = "") -> Call:
    return Call("", "bash", {"command": command.strip()}, written=written or command)


def read_tags(message: Message) -> None:
    """Open models write calls and results between tags, which a server would have parsed."""
    text = message.text
    if message.role == "assistant" and text and not message.calls:
        if "<tool_call>" in text:
            _read_calls(message)
        elif _OTHER_CALL.search(text):
            message.lost = "a call written as text"
    elif message.role == "user" and text.startswith("<tool_response>"):
        message.results, message.text = _results_in(text, Result("", "", "")), ""
    elif len(message.results) == 1 and message.results[0].text.startswith("<tool_response>"):
        message.results = _results_in(message.results[0].text, message.results[0])


def _read_calls(message: Message) -> None:
    for body in _TAGGED_CALL.findall(message.text):
        try:
            made = [call._replace(written="") for call in written_actions(body)[1][:1]]
            message.calls += made if "<function=" in body else [call_of(parsed(body))]
        except NotUnderstoodError:
            message.lost = "a call written as text"
    if not message.lost:
        message.text = _TAGGED_CALL.sub("", message.text).strip()


def _results_in(text: str, whole: Result) -> list[Result]:
    results = []
    for body in _TAGGED_RESULT.findall(text):
        told, result = mapping(parsed(body)), whole._replace(text=body.strip())
        if "name" in told and "content" in told:
            result = result._replace(tool=label(told["name"]), text=result_text(told["content"]))
        results.append(result)
    return results
