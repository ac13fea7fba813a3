"""What approving does for a skill, a pitfall or a rule, and which skill stands for a unit."""

from collections.abc import Collection

from legomem_core.records.strings import counted
from legomem_core.records.unit import Pin, Unit
from legomem_core.ui.review.edit.related import unit_anchor
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank

_WHAT_IT_IS = {
    "skill": "A skill is the steps that several runs have in common.",
    "pitfall": "A pitfall warns of what went wrong in earlier runs.",
    "rule": "A rule is an instruction that a curator wrote.",
}


def consequence_html(unit: Unit, stands_for: Collection[str]) -> str:
    """`stands_for` are the units whose place a skill takes, or would take."""
    if unit.kind == "skill":
        said = f"{_WHAT_IT_IS[unit.kind]} {_of_skill(unit, stands_for)}"
    elif unit.kind != "run":
        said = f"{_WHAT_IT_IS[unit.kind]} {_of_advice(unit)}"
    elif skill := current_bank().lookup.covered([unit.id]).get(unit.id):
        said = (
            f"The skill {unit_anchor(skill)} stands for this unit, in the queue and in prompts, "
            "for as long as it is approved."
        )
    else:
        return ""
    return f'<div class="lm-note">{said}</div>'


def _of_skill(skill: Unit, stands_for: Collection[str]) -> str:
    given = "Agents are given" if skill.status == "approved" else "Approving gives agents"
    if not stands_for:
        return f"{given} this skill. It takes the place of no unit."
    leave = "are out of" if skill.status == "approved" else "leave"
    return (
        f"{given} this skill in place of <b>{counted(len(stands_for), 'unit')}</b>. Its units "
        f"{leave} the queue, keep their status, and return if the skill is withdrawn."
    )


def _of_advice(unit: Unit) -> str:
    pin = unit.pin or Pin()
    whom = f"to the role {esc(pin.role)}" if pin.role else "to every role"
    when = f"whenever {esc(pin.tool)} may be called" if pin.tool else "whatever the task"
    given = "It is given" if unit.status == "approved" else "Approving gives it"
    return f"{given} {whom}, {when}{', if the prompt has room' * (unit.kind == 'pitfall')}."
