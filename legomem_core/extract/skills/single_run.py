"""A unit of one run, read as a skill is: with slots where the run had values."""

import re

from legomem_core.extract.skills.alignment import CONFIRM
from legomem_core.extract.skills.run_paths import RunPath, visits_of
from legomem_core.extract.skills.slots import general_step
from legomem_core.extract.tool_purpose import closes_run
from legomem_core.extract.values.general_wording import Generaliser
from legomem_core.extract.values.unit_sources import with_current_sources
from legomem_core.records.unit import Step, Subtask, Unit

_SAID_ELSEWHERE = re.compile(
    r"(?:The refusal was repeated|Left out as repetitive: \d+ more of \S+)\."
)
_MOST_OF_A_KIND = 2


def as_procedure(unit: Unit) -> Unit:
    """It holds none of the run's particulars."""
    if unit.kind != "run":
        return unit
    unit = with_current_sources(unit)
    words = Generaliser(unit)
    return unit.model_copy(
        update={
            "task": words.prose(unit.task),
            "plan": [_plan_line(line, unit, words) for line in unit.plan],
            "subtasks": [_general_subtask(subtask, unit, words) for subtask in unit.subtasks],
            "answer": words.prose(unit.answer),
            "reflections": words.editable(_SAID_ELSEWHERE.sub("", unit.reflections).strip()),
        }
    )


def _plan_line(line: str, unit: Unit, words: Generaliser) -> str:
    """The role that opens a line is no particular, whatever it is called."""
    role, colon, rest = line.partition(": ")
    opens = colon and any(subtask.agent == role for subtask in unit.subtasks)
    return f"{role}: {words.editable(rest)}" if opens else words.editable(line)


def _general_subtask(subtask: Subtask, unit: Unit, words: Generaliser) -> Subtask:
    visits = visits_of([subtask])
    path, first_calls = RunPath(unit, unit.task, visits, words), {id(v.calls[0]): v for v in visits}
    steps: list[Step] = []
    for step in subtask.steps:
        thought = words.prose(step.thought) if step.thought else ""
        if step.kind != "call":
            said = _general_speech(step, unit, words)
            alike = [earlier.text for earlier in steps if earlier.kind == step.kind]
            if (
                said
                and said.text not in alike
                and (len(alike) < _MOST_OF_A_KIND or not step.origins)
            ):
                steps.append(said.model_copy(update={"thought": thought}))
        elif id(step) in first_calls and not closes_run(step.tool, step.arguments):
            general = general_step([(path, first_calls[id(step)])])
            steps.append(general.model_copy(update={"thought": thought, "origins": []}))
    description = words.editable(subtask.description)
    return subtask.model_copy(
        update={"description": description, "steps": steps, "observations": ""}
    )


def _general_speech(step: Step, unit: Unit, words: Generaliser) -> Step | None:
    """What a run told its user is that user's news. What a curator added stays as it is."""
    if not step.origins:
        return Step(kind=step.kind, text=step.text)
    done = unit.resolution == "done"
    if step.kind == "tell" or (step.kind == "confirm" and not done):
        return None
    text = CONFIRM if step.kind == "confirm" else words.prose(step.text)
    return Step(kind=step.kind, text=text, branch=done and step.kind == "decline")
