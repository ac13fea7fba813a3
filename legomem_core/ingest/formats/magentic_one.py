"""Magentic-One's logs as Who&When has them. The ground truth and the blame are never read."""

import re

from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.loose_values import Json, first, label, objects
from legomem_core.ingest.messages.message import Call, Result, result_text
from legomem_core.ingest.messages.text_actions import browser_action, code_blocks
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError

_SPEAKER = re.compile(r"(?P<role>[^(]*?) ?\((?:-> ?(?P<to>.+)|(?P<aside>.+))\)")
_PLAN = "Here is the plan to follow"
_FINAL = re.compile(r"^FINAL ANSWER: *(.+)", re.MULTILINE)
_HARNESS = re.compile(r"^(?:\S+\.py:\d+: \w*Warning: .*\n?(?:  .*)?|.* !#!#)$", re.MULTILINE)
_RAN = re.compile(r"The script ran[^\n]*?exit code: (\d+)|exitcode: (\d+)")


def matches(run: Json) -> bool:
    history = objects(run.get("history"))
    return bool(history) and (
        "question" in run or any(_SPEAKER.fullmatch(label(turn.get("role"))) for turn in history)
    )


def read(run: Json) -> Run:
    timeline, history = Timeline(), objects(run["history"])
    answer = lead = code = ""
    for number, turn in enumerate(history, 1):
        speaker, text = label(first(turn, "name", "role")), result_text(turn.get("content"))
        if not speaker:
            raise LegomemError(f"Message {number} has no role.")
        if "FINAL ANSWER:" in text and (final := _FINAL.search(text)):
            answer, text = final[1].strip(), text[: final.start()]
        if "Warning: " in text or "!#!#" in text:
            text = _HARNESS.sub("", text)
        if speaker.lower() in ("human", "user", "system"):
            timeline.prompt("system" if speaker.lower() == "system" else "user", text)
        elif marked := _SPEAKER.fullmatch(speaker):
            lead = marked["role"]
            _add_lead(timeline, lead, marked["to"], text.strip())
        else:
            _add_agent(timeline, speaker, text.strip(), code, led=bool(lead))
        code = text if "```" in text else code
    timeline.say("answer", lead or timeline.role, answer)
    fields = {
        "success": first(run, "is_corrected", "is_correct"),
        "task_id": run.get("question_id"),
        **run,
    }
    return Run("magentic-one", content_id(history), timeline, fields, label(run.get("question")))


def _add_lead(timeline: Timeline, role: str, to: str | None, text: str) -> None:
    briefing, _, rest = text.partition(_PLAN)
    if to:
        timeline.delegate(None, to.strip(), text, by=role)
    elif plan := rest.partition("\n")[2]:
        timeline.prompt("system", briefing)  # the task, the team and the fact sheet
        timeline.say("plan", role, plan.strip())
    else:
        timeline.say("stall" if text.startswith("Stalled") else "thought", role, text)


def _add_agent(timeline: Timeline, role: str, text: str, code: str, *, led: bool) -> None:
    """The agents make no structured calls, but the browser and the terminal say what they did."""
    if action := browser_action(text):
        call, said = action
        timeline.call(role, call, written=said)
        timeline.result(Result("", call.tool, text[len(said) :].strip()))
    elif (ran := _RAN.match(text)) and (script := code_blocks(code)):
        timeline.call(role, Call("", "run_code", {"code": script}), written=script)
        timeline.result(Result("", "run_code", text, (ran[1] or ran[2]) != "0"))
    else:
        timeline.say("report" if led else "message", role, text)
