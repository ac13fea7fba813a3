"""Which chat model does which job, with a connection test."""

import streamlit as st

from legomem_core.models.chat_models import require_local_model
from legomem_core.models.endpoint import OPENAI_URL, Endpoint
from legomem_core.models.local.model_file import model_file
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.models.probe import seconds_to_answer
from legomem_core.models.settings import (
    JOBS,
    Job,
    Settings,
    environment_endpoint,
    load_settings,
    save_settings,
)
from legomem_core.records.errors import LegomemError
from legomem_core.ui.jobs import forget_job, start_job, watch_job
from legomem_core.ui.safe import esc, md

_LOCAL, _OPENAI, _OTHER = "Local model", "OpenAI", "Another server"
_ALL = "all four jobs"
_TEST = "connection-test"
_TEST_TIMEOUT = 60
_DUTIES: dict[Job, str] = {
    "orchestrator": "leads a team: plans, and hands out subtasks",
    "agents": "call the tools, in a team or alone",
    "curator": "writes units, if you extract by LLM",
    "rewriter": "drafts a plan to search with, for QueryRewrite",
}


def chat_models() -> None:
    st.subheader("Chat models", anchor=False)
    st.caption(
        "Live comparisons and studies need one. Making skills, reviewing, the map, retrieval and "
        "the backtest do not."
    )
    try:
        settings = load_settings()
    except LegomemError as error:
        st.error(md(error))
        settings = Settings()
    try:
        forced = environment_endpoint()
    except LegomemError as error:
        st.error(md(error))
        forced = None
    st.html("".join(_in_use(job, forced or settings.endpoint(job)) for job in JOBS))
    if forced:
        st.info("`LEGOMEM_CHAT_MODEL` is set, so it overrides what you save here.")
    with st.container(border=True):
        try:
            _editor(settings, forced)
        except LegomemError as error:
            st.error(md(error))


def _in_use(job: Job, endpoint: Endpoint | None) -> str:
    if endpoint:
        model = f"{esc(endpoint.model)} at {esc(endpoint.host)}"
    else:
        model = "SmolLM3-3B, local" if model_file() else "none yet"
    return (
        f'<div class="lm-text"><b>{job.title()}</b> <span class="lm-quiet">({_DUTIES[job]})</span>:'
        f" {model}</div>"
    )


def _editor(settings: Settings, forced: Endpoint | None) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    whom = row.selectbox("For", (_ALL, *JOBS), width=150, on_change=_forget_test)
    jobs = tuple(job for job in JOBS if whom in (_ALL, job))
    now = forced or settings.endpoint(jobs[0])
    kind = row.segmented_control(
        "Use",
        (_LOCAL, _OPENAI, _OTHER),
        default=_LOCAL if now is None else _OPENAI if now.url == OPENAI_URL else _OTHER,
        required=True,
        key=f"settings-kind-{whom}",
        on_change=_forget_test,
    )
    typed = None if kind == _LOCAL else _server_fields(f"{whom}-{kind}", kind, now, settings)
    with st.container(horizontal=True):
        test, save = st.button("Test connection"), st.button("Save", type="primary")
    if test or save:
        endpoint = settings.entered(*typed) if typed else None
        if save:
            save_settings(settings.choosing(jobs, endpoint))
            st.toast("Saved.")
            st.rerun()
        _start_test(forced if forced and _same_server(endpoint, forced) else endpoint)
    job = watch_job(_TEST)
    if job and job.result:
        st.success(md(job.result))


def _server_fields(
    name: str, kind: str, now: Endpoint | None, settings: Settings
) -> tuple[str, str, str]:
    """A saved key is never sent to the browser."""
    if now and (now.url == OPENAI_URL) != (kind == _OPENAI):
        now = None
    url = OPENAI_URL
    if kind == _OTHER:
        url = st.text_input(
            "URL",
            now.url if now else "",
            placeholder="http://localhost:11434/v1 for Ollama; also vLLM or llama.cpp",
            key=f"settings-url-{name}",
            on_change=_forget_test,
        )
    left, right = st.columns(2)
    model = left.text_input(
        "Model",
        now.model if now else "",
        placeholder="such as gpt-4o-mini" if kind == _OPENAI else "as the server calls it",
        key=f"settings-model-{name}",
        on_change=_forget_test,
    )
    without = "empty: use OPENAI_API_KEY" if kind == _OPENAI else "if the server needs one"
    key = right.text_input(
        "API key",
        type="password",
        autocomplete="off",
        placeholder="empty: keep the saved key" if url in settings.keys else without,
        help="Kept in a file that only you can read, and sent to this URL alone.",
        key=f"settings-key-{name}-{url}",  # a key typed for one URL is not carried to the next
    )
    return url, model, key


def _same_server(endpoint: Endpoint | None, forced: Endpoint) -> bool:
    return endpoint == Endpoint(forced.url, forced.model)


def _start_test(endpoint: Endpoint | None) -> None:
    model = (
        OpenAIChat(endpoint, timeout=_TEST_TIMEOUT, retries=0)
        if endpoint
        else require_local_model()
    )
    start_job(
        _TEST,
        f"Asking {model.name}",
        lambda _: f"{model.name} answered with valid JSON in {seconds_to_answer(model):.1f} s.",
    )


def _forget_test() -> None:
    forget_job(_TEST)
