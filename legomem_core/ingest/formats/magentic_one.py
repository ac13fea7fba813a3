"""Magentic-One's logs as Who&When has them. The ground truth and the blame are never read."""

import re
from typing import Any

from legomem_core.ingest.accounting.ledger import EMPTY, NotUnderstoodError, described
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, objects
from legomem_core.ingest.messages.message import Call, Result
from legomem_core.ingest.messages.text_actions import browser_action, code_blocks
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run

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
    team, history = _Team(), objects(run["history"])
    timeline = team.timeline
    timeline.ledger.take(run["history"] if isinstance(run["history"], list) else history, team.add)
    timeline.say("answer", team.lead or timeline.role, team.answer)
    fields = {
        "success": first(run, "is_corrected", "is_correct"),
        "task_id": run.get("question_id"),
        **run,
    }
    return Run("magentic-one", content_id(history), timeline, fields, label(run.get("question")))


class _Team:
    def __init__(self) -> None:
        self.timeline = Timeline()
        self.answer = self.lead = self._code = ""

    def add(self, turn: Any) -> str:
        speaker = label(first(mapping(turn), "name", "role"))
        if not speaker or "content" not in turn:
            raise NotUnderstoodError(described(turn, "a message"))
        said = chat_message({"role": "user", "content": turn["content"]})
        self.timeline.ledger.miss(said.lost)
        text = said.text
        if final := "FINAL ANSWER:" in text and _FINAL.search(text):
            self.answer, text = final[1].strip(), text[: final.start()]
        if "Warning: " in text or "!#!#" in text:
            text = _HARNESS.sub("", text)
        if speaker.lower() in ("human", "user", "system"):
            self.timeline.prompt("system" if speaker.lower() == "system" else "user", text)
        elif marked := _SPEAKER.fullmatch(speaker):
            self.lead = marked["role"]
            _add_lead(self.timeline, self.lead, marked["to"], text.strip())
        else:
            _add_agent(self.timeline, speaker, text.strip(), self._code, led=bool(self.lead))
        self._code = text if "```" in text else self._code
        return "read as the answer" if final else EMPTY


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
        timeline.call(role, call._replace(written=said))
        timeline.result(Result("", call.tool, text[len(said) :].strip()))
    elif (ran := _RAN.match(text)) and (script := code_blocks(code)):
        timeline.call(role, Call("", "run_code", {"code": script}, written=script))
        timeline.result(Result("", "run_code", text, (ran[1] or ran[2]) != "0"))
    else:
        timeline.say("report" if led else "message", role, text)
