"""Units as the LEGOMem paper describes them: a task, a plan, subtasks, an answer, reflections.

Its authors published no files to test against. An export adds a step's `observation`, and a unit's
`resolution`, `scope` and `type` where they are not the usual ones. Something said to the user is an
action such as `{"ask": "Which day?"}`.

An import takes an array or JSON Lines, and also these spellings:

- `task_description`, `high_level_plan` and `answer`. A plan may be one numbered text.
- Steps as pairs of thought and action, or as a text of `<think>` and `<action>` tags.
- An action as `{"action": "book_room", "room": "Oak"}` or `book_room({"room": "Oak"})`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from legomem_core.bank.curation.decisions import require_complete
from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.call_pairing import arguments_of
from legomem_core.records.errors import LegomemError
from legomem_core.records.nesting import TOO_DEEP, is_too_deep
from legomem_core.records.strings import compact_json, digest, one_line
from legomem_core.records.unit import Step, StepKind, Subtask, Unit
from legomem_core.text.plan_lines import plan_lines

_OURS = ("resolution", "scope", "type")
"""Not the paper's. Without them a refusal would come back as done, and a private unit as all's."""
_SPEECH = [kind for kind in get_args(StepKind) if kind != "call"]
_TAGGED = re.compile(r"<(think|action)>(.*?)(</\1>|\Z)", re.DOTALL)
_CALL = re.compile(r"([\w.-]+)\((\{.*\}|)\)", re.DOTALL)
_NUMBER = re.compile(r"^\s*(?:\d+[.)]|[-*])\s+")


def to_paper(unit: Unit) -> dict[str, Any]:
    subtasks = [
        {
            "agent": subtask.agent,
            "description": subtask.description,
            "steps": list(map(_pair, subtask.steps)),
            "observations": subtask.observations,
        }
        for subtask in unit.kept_subtasks
    ]
    return {
        "task": unit.task,
        "plan": kept_plan(unit),
        "subtasks": subtasks,
        "final_answer": unit.answer,
        "reflections": unit.reflections,
        **unit.model_dump(include=set(_OURS), exclude_defaults=True),
    }


def kept_plan(unit: Unit) -> list[str]:
    lines = plan_lines(unit)
    gone = {lines.get(subtask.id) for subtask in unit.subtasks if subtask.rejected}
    return [line for place, line in enumerate(unit.plan) if place not in gone]


def paper_id(unit: Unit) -> str:
    """Equal for units that read the same in this shape."""
    return f"u-{digest(clean(json.dumps(to_paper(unit), ensure_ascii=False, sort_keys=True)))[:12]}"


def from_paper(value: Any) -> Unit:
    """A pending unit, whose id follows from what it says."""
    fields = _fields(value, "It")
    if not isinstance(fields.get("subtasks"), list):
        raise LegomemError('It is no unit: it has no list of "subtasks".')
    unit = Unit(
        id="",
        task=_text(_first(fields, "task", "task_description")),
        plan=_plan(_first(fields, "plan", "high_level_plan")),
        subtasks=[_subtask(s, number) for number, s in enumerate(fields["subtasks"], 1)],
        answer=_text(_first(fields, "final_answer", "answer")),
        reflections=_text(_first(fields, "reflections", "reflection")),
        made_by="import",
        **{name: fields[name] for name in _OURS if fields.get(name)},
    )
    require_complete(unit)
    unit_id = paper_id(unit)
    subtasks = [s.model_copy(update={"id": f"{unit_id}.{s.id}"}) for s in unit.subtasks]
    return unit.model_copy(update={"id": unit_id, "subtasks": subtasks})


def _pair(step: Step) -> dict[str, Any]:
    call = {"tool": step.tool, "arguments": step.arguments}
    pair = {
        "thought": step.thought,
        "action": call if step.kind == "call" else {step.kind: step.text},
    }
    return pair | ({"observation": step.observation} if step.observation else {})


def _fields(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LegomemError(f"{what} is not a JSON object.")
    return {re.sub(r"[ -]", "_", key.strip().lower()): item for key, item in value.items()}


def _first(fields: Mapping[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    return "" if value is None else clean(value if isinstance(value, str) else compact_json(value))


def _plan(value: Any) -> list[str]:
    """A list, or one text with a line or a number for each step."""
    if isinstance(value, list):
        return list(map(_text, value))
    text = _text(value).strip()
    if len(text.splitlines()) == 1 and text.startswith("1. "):
        text = "\n".join(_numbered_parts(text))
    return [_NUMBER.sub("", line).strip() for line in text.splitlines() if line.strip()]


def _numbered_parts(line: str) -> Iterator[str]:
    start, number = 0, 2
    while (end := line.find(f" {number}. ", start)) >= 0:
        yield line[start:end]
        start, number = end + 1, number + 1
    yield line[start:]


def _subtask(value: Any, number: int) -> Subtask:
    fields = _fields(value, f"Subtask {number}")
    written = fields.get("steps") or []
    try:
        items = written if isinstance(written, list) else [written]
        steps = [step for item in items for step in _steps(item)]
    except LegomemError as error:
        raise LegomemError(f"Subtask {number}: {error}") from None
    return Subtask(
        id=str(number),
        agent=_text(fields.get("agent")).strip(),
        description=_text(fields.get("description")),
        steps=steps,
        observations=_text(_first(fields, "observations", "observation")),
        rejected=fields.get("rejected") is True,
    )


def _steps(item: Any) -> list[Step]:
    if isinstance(item, list) and len(item) == 2:
        return [_step(item[1], _text(item[0]))]
    if isinstance(item, str):
        return _tagged_steps(item)
    fields = _fields(item, "A step")
    thought = _text(_first(fields, "thought", "think"))
    if fields.get("kind") in _SPEECH:  # as `units --json` prints it
        action: Any = {fields["kind"]: fields.get("text")}
    else:
        action = fields if "tool" in fields else fields.get("action")
    return [_step(action, thought, _text(fields.get("observation")))]


def _tagged_steps(text: str) -> list[Step]:
    tagged = [(tag, inner) for tag, inner, closed in _TAGGED.findall(text) if closed]
    if not tagged:
        return [_step(text, "")]
    if outside := _TAGGED.sub(lambda found: "" if found[3] else found[0], text).strip():
        raise LegomemError(f"{one_line(outside, 60)!r} stands outside <think> and <action>.")
    steps, thought = [], ""
    for tag, inner in tagged:
        if tag == "think":
            thought = f"{thought} {inner}".strip()
        else:
            steps.append(_step(inner, _text(thought)))
            thought = ""
    return steps


def _step(written: Any, thought: str, observation: str = "") -> Step:
    action = _parsed(_text(written).strip()) if isinstance(written, str | dict) else None
    if isinstance(action, dict):
        if len(action) == 1 and (kind := next(iter(action))) in _SPEECH:
            text = _text(action[kind])
            return Step(kind=kind, thought=thought, text=text, observation=observation)
        name = next((key for key in ("tool", "action", "name") if key in action), "")
        rest = {key: item for key, item in action.items() if key != name}
        arguments = _first(rest, "arguments", "args") if name != "action" else None
        arguments = _parsed(arguments) if isinstance(arguments, str) else arguments
        arguments = (
            rest if arguments is None and not {"arguments", "args"} & rest.keys() else arguments
        )
        if is_too_deep(arguments):
            raise LegomemError(f"A call has {TOO_DEEP}.")
        if isinstance(tool := action.get(name), str) and isinstance(arguments, dict):
            arguments, _ = arguments_of(arguments)
            return Step(thought=thought, tool=tool, arguments=arguments, observation=observation)
    raise LegomemError(
        f"The action {one_line(_text(written), 60)!r} is no call. Write it as "
        '{"tool": NAME, "arguments": {...}}, {"action": NAME, ...} or NAME({...}).'
    )


def _parsed(text: str) -> Any:
    try:
        if call := _CALL.fullmatch(text):
            return {"tool": call[1], "arguments": json.loads(call[2] or "{}", strict=False)}
        return json.loads(text, strict=False)
    except ValueError:
        return None
