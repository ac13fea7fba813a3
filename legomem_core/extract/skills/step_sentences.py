"""The steps of a procedure as sentences, the same in a prompt, in Review and in a SKILL.md.

A value is this request's own, a constant of the procedure, or the words that say where to get it.
Nothing stands in angle brackets or braces, which a model would copy into a call.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from legomem_core.extract.skills.support import Support
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.extract.values.slot_filling import Told
from legomem_core.extract.values.value_kinds import GAP
from legomem_core.records.strings import as_reply, one_line
from legomem_core.records.unit import Step, ValueSource

USUAL = 0.7
"""The share of runs from which a step, or an argument, is given without "if needed"."""
_LIKE_OUR_OWN_WORDS = {"to", "from", "in", "at", "on", "by", "for", "with", "or", "as"}
AGREED = "agreed to"
"""Stands among the actions taken when the user's last turn is a yes."""
_DAYS = {
    "request": "on the day that the request names",
    "today": "on today's date",
    "days ago": "counted back from today, by the request's number of days",
    "days ahead": "counted on from today, by the request's number of days",
    "far ahead": "on a day at least a month after today",
    "result": "worked out from the date in an earlier result",
}
_SPEECH = {
    "ask": "Ask the user: “{}”",
    "decline": "Decline where the like of this holds: “{}”",
    "tell": "{}",
    "confirm": "{}",
}


@dataclass
class StepWriter:
    steps: Sequence[Step]
    """All that the reader sees, for one step to refer to another by its number."""
    told: Told | None = None
    called: Collection[str] = ()
    """The actions that the conversation has taken already."""
    limit: int = 400
    """Characters of any one text or value."""
    unseen: Sequence[Step] = ()
    """The procedure's other steps, whose slots may want the same words of the request."""
    narrowed: bool = False
    """The steps are as the runs of requests like this one took them."""

    def line(self, index: int, support: Support | None = None) -> str:
        """As in `Step 2: Call …`, or `Exception: …` for a branch."""
        step = self.steps[index]
        if step.branch:
            return f"Exception: {self.sentence(index)}"
        label, action = f"Step {self._numbers[index]}", action_of_step(step)
        if step.kind == "confirm" and AGREED in self.called:
            label += " (done, if the user has just agreed to this)"
        elif step.kind != "call" or action not in self.called:
            label += " (if needed)" * bool(support and support.share < USUAL)
        elif step.effect == "reads":
            return f"{label} (called already): {one_line(action, 200)}"
        else:
            label += " (called already; again only if more is due)"
        return f"{label}: {self.sentence(index)}"

    def labelled(self, index: int, label: str) -> str:
        return f"Step {self._numbers[index]} ({label}): {self.sentence(index)}"

    def sentence(self, index: int) -> str:
        step = self.steps[index]
        if step.kind != "call":
            return _SPEECH[step.kind].format(one_line(step.text, self.limit))
        verb = "For each item concerned, be it one or several, call" if step.each else "Call"
        verb = "If nothing else will do, call" if step.branch else verb
        command = (
            f" to run {step.command}" if step.command and not self._spells_command(step) else ""
        )
        passed = "; ".join(self._arguments(index))
        return " ".join(
            f"{verb} {step.tool}{command}{' with ' * bool(passed)}{passed}.".splitlines()
        )

    @cached_property
    def _numbers(self) -> dict[int, int]:
        main = (index for index, step in enumerate(self.steps) if not step.branch)
        return {index: number for number, index in enumerate(main, 1)}

    @cached_property
    def _slots(self) -> list[ValueSource]:
        return [source for step in (*self.steps, *self.unseen) for source in step.sources]

    @staticmethod
    def _spells_command(step: Step) -> bool:
        return any(
            s.holds == "command" and (s.form or s.argument in step.arguments) for s in step.sources
        )

    def _arguments(self, index: int) -> list[str]:
        """Arguments that come from the same place are named together."""
        step = self.steps[index]
        slots: dict[str, list[ValueSource]] = defaultdict(list)
        for source in step.sources:
            slots[source.argument].append(source)
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in dict.fromkeys([*slots, *step.arguments]):
            runs = sum(source.runs for source in slots[name])
            seldom = ", if needed" * (0 < runs < USUAL * len(step.origins))
            value = self._value(step, name, slots[name])
            how = f"= {value}" if value else self._where(index, slots[name])
            names[name if value else "", how + seldom].append(_said(name))
        return [f"{', '.join(named)} {how}" for (_, how), named in names.items()]

    def _value(self, step: Step, name: str, slots: Sequence[ValueSource]) -> str:
        if name in step.arguments:
            value = step.arguments[name]
            return as_reply(
                value[: self.limit] + GAP
                if isinstance(value, str) and len(value) > self.limit
                else value
            )
        if self.told is None or (step.each and not slots[0].day) or "[]" in name or slots[0].note:
            return ""
        filled = self.told.value_for(slots[0], self._slots)
        return as_reply(filled) if filled else ""

    def _where(self, index: int, slots: Sequence[ValueSource]) -> str:
        if slots[0].note:
            return one_line(slots[0].note, self.limit)
        if slots[0].choices and slots[0].kind == "constant":
            return f"as the case requires, such as {' or '.join(map(as_reply, slots[0].choices))}"
        return " or ".join(dict.fromkeys(self._source(index, slot) for slot in slots))

    def _source(self, index: int, slot: ValueSource) -> str:
        written = f" in the format {slot.form}" if slot.holds == "date" and slot.form else ""
        if written and slot.day and slot.kind != "result":
            day = self.told and self.told.day_for(slot)
            return f"{f'on {day}' if day else _DAYS[slot.day]},{written}"
        if slot.kind == "nowhere" or (slot.kind == "result" and self._is_circular(index, slot)):
            return "looked up first, never made up"
        if slot.kind == "result":
            named = slot.field not in ("", slot.argument.removesuffix("[]").rpartition(".")[2])
            field, result = f"the {slot.field} in " * named, self._result(index, slot.action)
            if slot.item and self.narrowed:
                return f"from {field}{'the ' * (slot.item != 'every')}{slot.item} item of {result}"
            usual = f" (where one was meant, it was the {slot.item} listed)" * bool(slot.item)
            return f"from {field}{result}{usual}"
        if slot.kind in ("request", "user"):
            return f"from the {slot.kind}{written}"
        if slot.kind == "system":
            return f"from your instructions{written}"
        if slot.form and slot.holds in ("text", "path", "command"):
            gaps = " with the gaps filled" * (GAP in slot.form)
            return f"written like “{one_line(slot.form, self.limit)}”{gaps}"
        return f"worked out{written}" if slot.holds != "text" else "in your own words"

    def _is_circular(self, index: int, slot: ValueSource) -> bool:
        """The run had the value from the error of its first try at this very step."""
        actions = [action_of_step(step) for step in self.steps[: index + 1]]
        return slot.action == actions[-1] and slot.action not in actions[:-1]

    def _result(self, index: int, action: str) -> str:
        earlier = (i for i in reversed(self._numbers) if i < index and self.steps[i].kind == "call")
        giver = next((i for i in earlier if action_of_step(self.steps[i]) == action), None)
        return (
            f"the result of {action}" if giver is None else f"step {self._numbers[giver]}'s result"
        )


def _said(argument: str) -> str:
    if argument in _LIKE_OUR_OWN_WORDS:
        return f"“{argument}”"
    return re.sub(r"\[(\d+)\]", r" item \1", argument).replace("[]", "")
