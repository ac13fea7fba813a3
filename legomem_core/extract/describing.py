"""What a stretch of a run does, for the plan, and what it is for, for its subtask."""

from bisect import bisect_left

from legomem_core.extract.cutting import Stretch
from legomem_core.extract.moves import Reading
from legomem_core.extract.phrases import calls_phrase, goal_of, is_enquiry, speech_phrase
from legomem_core.extract.speech import gist
from legomem_core.extract.tool_purpose import purpose_of_step, tool_words
from legomem_core.records.strings import one_line
from legomem_core.text.sentences import capitalised, sentences, topics
from legomem_core.text.user_requests import requests_in

_REQUEST_LIMIT = 160


def plan_line(stretch: Stretch) -> str:
    steps = stretch.steps
    first = next((i for i, step in enumerate(steps) if step.kind in ("call", "decline")), None)
    if first is None:
        return capitalised(_action(stretch))
    asks = [step for step in steps[:first] if step.kind == "ask"]
    lead = [speech_phrase(asks[0])] if asks else []
    if any(step.kind == "confirm" for step in steps[:first]):
        lead = ["get the user's confirmation"]
    tells = [step for step in steps[first:] if step.kind == "tell"]
    answers = tells and stretch.purpose in ("look up", "search", "compute")
    ending = ", and answer from the result" if answers else ""
    return capitalised(", then ".join([*lead, _action(stretch)]) + ending)


def _action(stretch: Stretch) -> str:
    if stretch.of_kind("call"):
        return calls_phrase(stretch.steps)
    main = stretch.of_kind("decline") or stretch.of_kind("tell") or stretch.steps
    return speech_phrase(main[0])


class Describer:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        turns = [(i, event.text) for i, event in enumerate(reading.events) if event.kind == "user"]
        asked = [(turns[n][0], text) for n, text in requests_in([text for _, text in turns])]
        task = reading.trajectory.task
        stated = [(-1, sentence) for sentence in sentences(task[:1000]) or [task]]
        self._requests = asked if len(turns) > 1 and asked else stated
        self._refused: set[str] = set()
        self._said = [i for i, e in enumerate(reading.events) if e.kind not in ("call", "result")]
        self._workers = {call.role for i, call in reading.calls.items() if reading.is_work(i)}
        self._readings = {
            text: (topics(text), bool(goal_of(text)), is_enquiry(text))
            for _, text in self._requests
        }
        """Of each request: its topics, whether it names a goal, and whether it only asks."""

    def description(self, stretch: Stretch) -> str:
        """Stretches are described in order, since a refusal bears on those after it."""
        if instruction := self._instruction(stretch):
            return instruction
        action = _action(stretch)
        request = self._request_behind(stretch)
        if stretch.of_kind("decline") and not stretch.of_kind("call"):
            goal = goal_of(request)
            if not action.startswith("decline to "):
                return f"For a request {goal}, {action}" if goal else capitalised(action)
            if len(topics(goal) & topics(action)) >= 3:
                self._refused.add(request)
            return capitalised(action)
        if stretch.of_kind("confirm") and stretch.of_kind("call"):
            action += " once the user has confirmed"
        if goal := goal_of(request):
            return f"{capitalised(action)}, for a request {goal}"
        return f"{capitalised(action)}, for the request “{one_line(request, _REQUEST_LIMIT)}”"

    def _instruction(self, stretch: Stretch) -> str:
        """What a role that only leads said just before this one took over."""
        role, position = stretch.moves[0].role, stretch.moves[0].position
        events, said = self._reading.events, self._said
        for index in reversed(range(bisect_left(said, position))):
            if (event := events[said[index]]).role != role:
                leads = event.kind in ("message", "thought") and event.role not in self._workers
                return gist(event.text, 200) if leads else ""
        return ""

    def _request_behind(self, stretch: Stretch) -> str:
        """Of what had been asked by then, what is nearest in words; failing that, the latest.
        The first look-up of a run serves the opening request."""
        calls = [move for move in stretch.moves if move.step.kind == "call"] or stretch.moves
        asked = [r for r in self._requests if r[0] < calls[0].position] or self._requests[:1]
        purpose = purpose_of_step(calls[0].step)
        acts = purpose in ("change", "hand off") or calls[0].step.kind != "call"
        opens = not acts and calls[0].position == next(iter(self._reading.calls), -1)
        tools = topics(" ".join(word for move in calls for word in tool_words(move.step.tool)))
        said = topics(" ".join(_words_of(move.step.arguments) for move in calls))
        if acts:
            said |= topics(" ".join(step.text for step in stretch.steps))

        def fit(request: tuple[int, str]) -> tuple[bool, bool, bool, int, int]:
            position, text = request
            about, has_goal, enquires = self._readings[text]
            shared = 2 * len(about & tools) + len(about & said) if acts or position < 0 else 0
            refused = text in self._refused and purpose != "hand off"
            apt = not refused and not (purpose in ("change", "search") and enquires)
            return apt, bool(shared), has_goal, shared, -position if opens else position

        position, best = max(asked, key=fit)
        # Without a plain wish, one sentence says too little; the whole turn says more.
        return best if goal_of(best) else " ".join(text for at, text in asked if at == position)


def _words_of(arguments: dict[str, object]) -> str:
    return " ".join(value[:300] for value in arguments.values() if isinstance(value, str))
