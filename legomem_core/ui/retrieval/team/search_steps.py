"""What Dynamic and QueryRewrite search with: stand-ins, the user's words, or a chat model's."""

from functools import partial

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.models.chat_models import chat_model, is_local
from legomem_core.records.errors import ModelError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.recall import DraftStep, Recall, StepsBy, Variant
from legomem_core.records.strings import digest, one_line
from legomem_core.ui.compare.missing_model import needs_model
from legomem_core.ui.jobs import Job, find_job, forget_job, start_job, watch_job
from legomem_core.ui.retrieval.link import Authors, Query
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.safe import esc
from legomem_core.ui.widgets import VARIANT_NAMES

_AUTHORS: dict[StepsBy, str] = {
    "user": "your words",
    "model": "written by the chat model",
    "scripted": "scripted: no model wrote it",
}
_STAND_INS = {
    "dynamic": "cut from your task; in a run, a model writes it",
    "query-rewrite": "from the nearest unit; in a run, a model writes it",
}


def searches_html(query: Query, recall: Recall, role: str) -> str:
    """What a variant searched one role's subtasks with, and who wrote that."""
    name = VARIANT_NAMES[recall.variant]
    own = [f"“{esc(one_line(step.subtask, 90))}”" for step in recall.steps if step.agent == role]
    if not own:
        return f'<div class="lens-search">{name} had nothing to search with for this agent.</div>'
    author = _AUTHORS.get(_authors(query, recall)[role]) or _STAND_INS[recall.variant]
    searched = " and ".join(own)
    return f'<div class="lens-search">{name} searched for {searched} <i>({author})</i></div>'


def step_box(lens: Lens, recall: Recall, role: str) -> None:
    """The steps with which one role's bank is searched."""
    variant = recall.variant
    own = "\n".join(step.subtask for step in recall.steps if step.agent == role)
    st.text_area(
        f"{VARIANT_NAMES[variant]} searches for",
        height="content",
        placeholder="None for this role. Type "
        + ("one." if variant == "dynamic" else "a step a line."),
        **bound(f"steps-{variant}-{digest(role)}", own, partial(rewrite_steps, lens, recall, role)),
    )


def step_buttons(bank: Bank, lens: Lens, recall: Recall) -> None:
    variant, query = recall.variant, lens.query
    chat = chat_model("orchestrator" if variant == "dynamic" else "rewriter")
    job = find_job(_job_name(query, variant))
    if chat is None:
        about = needs_model("Writing these steps")
    else:
        about = "The local model takes a minute or two." if is_local(chat) else "One request."
        about = f"Have a chat model write what is searched for, as it would in a run. {about}"
    st.button(
        "Ask the model",
        f"lens-ask-{variant}",
        help=about,
        type="tertiary",
        disabled=chat is None or bool(job and job.running),
        on_click=_start_drafting,
        args=(bank, query, variant, chat),
    )
    if recall.steps_by != "stand-in":
        st.button(
            "Reset",
            f"lens-reset-{variant}",
            help="Search again with what was here at first",
            type="tertiary",
            on_click=lambda: lens.ask(lens.query.with_steps(variant, [], {})),
        )


def watch_drafting(lens: Lens, variant: Variant) -> None:
    watch_job(_job_name(lens.query, variant))


def take_drafts(lens: Lens) -> None:
    """Put into the query whatever a model has finished writing for its task."""
    for variant in ("dynamic", "query-rewrite"):
        name = _job_name(lens.query, variant)
        if (job := find_job(name)) and job.result:
            steps, author = job.result
            lens.ask(lens.query.with_steps(variant, steps, {s.agent: author for s in steps}))
            forget_job(name)


def _authors(query: Query, recall: Recall) -> Authors:
    known = {} if recall.steps_by == "stand-in" else query.by.get(recall.variant, {})
    return {s.agent: known.get(s.agent, recall.steps_by or "user") for s in recall.steps}


def rewrite_steps(lens: Lens, recall: Recall, role: str, text: str) -> None:
    """The other roles keep their steps, and the label that says who wrote them."""
    lines = [text] if recall.variant == "dynamic" else text.splitlines()
    own = [DraftStep(agent=role, subtask=line.strip()) for line in lines if line.strip()]
    steps = [step for step in recall.steps if step.agent != role] + own
    authors: Authors = {**_authors(lens.query, recall), role: "user"}
    lens.ask(lens.query.with_steps(recall.variant, steps, authors))


def _job_name(query: Query, variant: Variant) -> str:
    return f"draft-{variant}-{digest(query.task)}"


def _start_drafting(bank: Bank, query: Query, variant: Variant, chat: ChatModel) -> None:
    def draft(job: Job) -> tuple[list[DraftStep], StepsBy]:
        options = query.with_steps(variant, [], {}).options
        recall = bank.search.retrieve(query.task, variant, options=options, chat=chat)
        job.progress(0, 0)
        if recall.steps_by not in ("model", "scripted") or not recall.steps:
            failure = (note for note in recall.notes if note.startswith("No draft"))
            raise ModelError(next(failure, "The model wrote no step."))
        return recall.steps, recall.steps_by

    start_job(_job_name(query, variant), "The model is writing", draft)
