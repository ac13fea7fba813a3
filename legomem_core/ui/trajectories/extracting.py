"""Extraction in the background, and its report."""

from dataclasses import dataclass

import streamlit as st

from legomem_core.bank.intake.extraction import Curator, ExtractReport
from legomem_core.bank.queries.browsing import Listing
from legomem_core.models.chat_models import chat_model, is_local
from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import counted
from legomem_core.ui.distil_button import start_button
from legomem_core.ui.jobs import Job, find_job, forget_job, start_job, watch_job
from legomem_core.ui.links import page_link, trajectory_link, unit_link
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank, remembered
from legomem_core.ui.trajectories.trajectories_state import successes

_JOB = "extract"
_CURATORS: dict[Curator, str] = {"rules": "Rules", "llm": "LLM"}


@dataclass
class _Choice:
    curator: Curator = "rules"
    mask: bool = False


def is_extracting() -> bool:
    job = find_job(_JOB)
    return job is not None and job.running


def start_extraction(only: list[str] | None = None, curator: Curator | None = None) -> None:
    bank, mask, chosen = current_bank(), _choice().mask, curator or _choice().curator

    def work(job: Job) -> ExtractReport:
        return bank.extract(chosen, only=only, mask=mask, progress=job.progress)

    start_job(_JOB, f"Extracting by {'rules' if chosen == 'rules' else 'LLM'}", work)


def extract_buttons(listing: Listing, distil_key: str) -> None:
    """Distilling extracts by rules, so whoever has chosen the LLM is led to extract first."""
    waiting, choice = len(listing.awaiting), _choice()
    by_rules = choice.curator == "rules"
    if not is_read_only():
        start_button(distil_key, primary=bool(waiting) and by_rules, mask=choice.mask)
    st.button(
        f"Extract {successes(waiting)}" if waiting else "Nothing to extract",
        key="extract-all",
        type="secondary" if by_rules else "primary",
        icon=":material/extension:",
        help="Makes a pending unit, the steps that worked, of every success that has none. "
        "Distil does this too, and then makes skills.",
        disabled=not waiting or is_extracting(),
        on_click=start_extraction,
    )
    with st.popover(
        f"By {'rules' if choice.curator == 'rules' else 'LLM'}{', masked' * choice.mask}",
        help="How units are extracted.",
    ):
        _options(choice)


def extraction_status(listing: Listing) -> None:
    job = watch_job(_JOB)
    if job is None or job.running:
        return
    report: ExtractReport | None = job.result
    heads = current_bank().lookup.heads()
    made = [unit for unit in report.units if unit in heads] if report else []
    with st.container(horizontal=True, vertical_alignment="center"):
        if report:
            st.markdown(f"Extracted {counted(len(made), 'pending unit')}.", width="content")
        elif not job.error:
            st.markdown("Stopped. The units made so far are kept.", width="content")
        if len(made) == 1:
            unit_link(made[0], "Next: review it")
        elif made:
            page_link("review", "Next: review them", ":material/fact_check:")
        st.button(
            "Dismiss", key="dismiss-extract", type="tertiary", on_click=forget_job, args=(_JOB,)
        )
    if report and (
        failed := {i: why for i, why in report.failures.items() if i in listing.awaiting}
    ):
        _failures(failed, listing)


def _failures(failed: dict[str, str], listing: Listing) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(f"{successes(len(failed))} gave no unit. Nothing is lost.")
        st.button("Try again", on_click=start_extraction, args=(list(failed), "llm"))
        st.button("Use rules instead", on_click=start_extraction, args=(list(failed), "rules"))
    with st.container(height=130, gap=None):
        for trajectory_id in list(failed)[:20]:
            trajectory_link(trajectory_id, listing.summaries[trajectory_id].task)
            st.text(failed[trajectory_id])
        if len(failed) > 20:
            st.caption("To see all of them, filter by Its unit: to be extracted.")


def _options(choice: _Choice) -> None:
    def keep() -> None:
        choice.curator = st.session_state["extract-curator"]
        choice.mask = st.session_state["extract-mask"]

    st.session_state["extract-curator"], st.session_state["extract-mask"] = (
        choice.curator,
        choice.mask,
    )
    model = chat_model("curator")
    speed = ", at minutes a run" if model and is_local(model) else ""
    st.radio(
        "Who writes the units",
        list(_CURATORS),
        format_func=_CURATORS.__getitem__,
        captions=[
            "Fixed rules keep the steps that worked. Immediate; needs no model.",
            f"{md(model.name)} reads each run{speed}." if model else "No chat model is set up.",
        ],
        key="extract-curator",
        on_change=keep,
    )
    if model is None:
        page_link("settings", "Set up a chat model", ":material/settings:")
    st.checkbox("Mask names, addresses, numbers and keys", key="extract-mask", on_change=keep)


def _choice() -> _Choice:
    return remembered("extraction-choice", _Choice)
