"""A chat model's title and summary for a skill. Its steps are never the model's."""

from pydantic import BaseModel, Field

from legomem_core.extract.skills.alignment import MADE_BY
from legomem_core.records.protocols import ChatModel
from legomem_core.records.runs.chat import Message
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Unit
from legomem_core.text.actions import deeds_of
from legomem_core.text.model_replies import ask_for
from legomem_core.text.particulars import particulars
from legomem_core.text.sentences import topics, words

_INSTRUCTIONS = (
    "You name a procedure for a colleague. Reply with JSON. title: what it gets done, as an order "
    "of at most ten words. when: one sentence on the requests that it is for. Use the words of the "
    "requests and the steps, and no name, date, number or id."
)
_MOST_REQUESTS = 8
_GROUNDED = 0.7
_FRAMING = topics("use when user customer someone asks wants needs requests specific given certain")


class _Wording(BaseModel):
    title: str = Field(max_length=120)
    when: str = Field(max_length=300)


def reworded(skill: Unit, model: ChatModel) -> Unit:
    """A text that the skill's sources do not bear out is not taken. Raises `ModelError`."""
    usual = sorted(skill.wordings, key=lambda wording: -len(wording.runs))[:_MOST_REQUESTS]
    requests = "\n".join(f"- {one_line(wording.text, 200)}" for wording in usual)
    shown = f"Requests:\n{requests}\nSteps: {'; '.join(skill.plan)}"
    messages = [Message(role="system", content=_INSTRUCTIONS), Message(role="user", content=shown)]
    reply = ask_for(model, messages, _Wording, max_tokens=200)
    known = " ".join([*skill.plan, *(wording.text for wording in skill.wordings)])
    texts = {"task": one_line(reply.title, 120), "when": one_line(reply.when, 300)}
    borne_out = {name: text for name, text in texts.items() if _is_borne_out(text, known)}
    made_by = {"made_by": f"{MADE_BY}+llm:{model.name}"} if borne_out else {}
    return skill.model_copy(update=borne_out | made_by)


def _is_borne_out(text: str, known: str) -> bool:
    about = topics(text) - _FRAMING
    grounded = about and len(about & topics(known)) >= _GROUNDED * len(about)
    return (
        bool(grounded) and not particulars(text) and deeds_of(words(text)) <= deeds_of(words(known))
    )
