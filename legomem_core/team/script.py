"""Replies for a scripted model that plays the team, so that no script knows their shapes."""

from collections.abc import Sequence
from typing import Any

from legomem_core.team.reply_schemas import Action, Answer, Call, Decision, Delegation, Plan, Report


def plan(steps: Sequence[str]) -> str:
    return Plan(plan=list(steps)).model_dump_json()


def delegate(agent: str, subtask: str) -> str:
    return Decision(next=Delegation(agent=agent, subtask=subtask)).model_dump_json()


def call(tool: str, arguments: dict[str, Any], thought: str = "") -> str:
    return Action(next=Call(thought=thought, tool=tool, arguments=arguments)).model_dump_json()


def report(text: str) -> str:
    return Action(next=Report(report=text)).model_dump_json()


def answer(text: str) -> str:
    return Decision(next=Answer(answer=text)).model_dump_json()
