"""The calls of a smolagents agent to its model. Its harness writes tasks, plans and observations
as turns of the conversation, and a managed agent may show in nothing but those."""

import re

from legomem_core.ingest.messages.harness_text import task_within
from legomem_core.ingest.messages.message import Call, Message, Result
from legomem_core.ingest.messages.timeline import Timeline

_TASK = "New task:\n"
_PLANNING = ("You are a world expert at analyzing a", "Below I will present you a task")
_OBSERVED = re.compile(r"(?:Call id: \S+\n)?(?:Observation:\n?|(?=Error:))")
_MANAGED = re.compile(r"You're a helpful agent named '([^'\n]{1,100})'")
_CODE = re.compile(r"(?:<code>|```(?:py|python)[ \t]*\n)(.*?)(?:</code>|\n```|\Z)", re.DOTALL)


def asks(given: list[Message]) -> bool:
    """Whether these are the messages that smolagents gives a model."""
    return any(m.role != "assistant" and m.text.startswith((_TASK, *_PLANNING)) for m in given)


class Steps:
    def __init__(self, timeline: Timeline) -> None:
        self._agents = [("", timeline)]
        """Each with its task. The last is at work, and the others wait for it."""
        self._plan = ""

    @property
    def timeline(self) -> Timeline:
        return self._agents[-1][1]

    def actor(self, role: str) -> str:
        """`role` is what the spans call the agent, which may be nothing or its manager."""
        return role if role and len(self._agents) == 1 else self.timeline.role

    def plans(self, given: list[Message], replies: list[Message]) -> bool:
        """A plan comes before its agent's task is seen, so it waits for the next step."""
        if not given[0].text.startswith(_PLANNING):
            return False
        self._plan = "\n".join(reply.text for reply in replies)
        return True

    def hear(self, given: list[Message], role: str) -> None:
        tasks = [m.text for m in given if m.role == "user" and m.text.startswith(_TASK)]
        if tasks and tasks[-1] != self._agents[-1][0]:
            self._turn_to(tasks[-1], given[0])
        timeline = self.timeline
        timeline.say("thought", self.actor(role), self._plan)
        self._plan = ""
        for message in reversed(given):
            if message.role == "assistant":
                break
            observed = _OBSERVED.match(message.text)
            if observed and timeline.awaits_results:
                text = message.text[observed.end() :].partition(_TASK)[0]
                timeline.result(Result("", "", text))

    def act(self, reply: Message) -> None:
        """An agent that acts by code has it in its reply."""
        if not reply.calls and (code := _CODE.search(reply.text)):
            reply.calls = [
                Call("", "python_interpreter", {"code": code[1].strip()}, written=code[0])
            ]
            reply.text = reply.text[: code.start()].removesuffix("Code:\n").strip()

    def _turn_to(self, task: str, opening: Message) -> None:
        if task in dict(self._agents):
            while self._agents[-1][0] != task:
                self._agents.pop()[1].report()
            return
        timeline = self.timeline
        if (managed := _MANAGED.search(task[:200])) and self._agents[-1][0]:
            if len(self._agents) > 1 and not _runs_code(timeline):  # the one before has ended
                self._agents.pop()[1].report()
            timeline = self.timeline.delegate(None, managed[1], task_within(task))
            self._agents.append((task, timeline))
        else:
            del self._agents[1:]
            timeline = self.timeline
            self._agents[0] = task, timeline
        if opening.role == "system":
            timeline.prompt("system", opening.text)
        if len(self._agents) == 1:
            timeline.prompt("user", task, task_within(task))


def _runs_code(timeline: Timeline) -> bool:
    last = timeline.events[-1]
    return last.get("tool") == "python_interpreter" and "final_answer(" not in last["text"]
