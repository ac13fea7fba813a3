"""Writing a study, seeing what it costs, and starting or resuming it."""

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.study.arms import READY
from legomem_core.study.experiment.catalogue import folder_for, ready_files
from legomem_core.study.experiment.conductor import Conductor, Controls
from legomem_core.study.experiment.cost import cost_of
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.experiment.study_file import Study, parse_study, read_study
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.studies.running import ask_for_clone, is_running, start_study
from legomem_core.ui.widgets import hides_orchestrator

_FIRST = "my-bank"
_FOR_A_TEAM = (
    "vanilla",
    "dynamic",
    "query-rewrite",
    "planning",
    "orchestrator-only",
    "agents-only",
    "per-role",
)


def show_new_study() -> None:
    files = ready_files()
    left, right = st.columns([3, 2])
    with left:
        ready = st.selectbox(
            "Start from",
            sorted(files, key=lambda name: name != _FIRST),
            format_func=lambda name: f"{read_study(files[name]).title} ({name})",
        )
        text = st.text_area(
            "The study file (TOML)",
            files[ready].read_text("utf-8"),
            height=380,
            key=f"study-file-{ready}",
            persist_state="session",
        )
    with right:
        name = st.text_input("Name", ready, key=f"study-name-{ready}", persist_state="session")
        try:
            study = parse_study(text.encode(errors="replace"), "The file")
            _offer(study, folder_for(current_bank(), name.strip()), "Start")
        except LegomemError as error:
            st.warning(md(error))
        with st.expander("Arms that the file can name"):
            _ready_arms()


def _ready_arms() -> None:
    alone = hides_orchestrator()
    for name, arm in READY.items():
        if not (alone and name in _FOR_A_TEAM):
            st.caption(f"`{name}`, **{md(arm.title)}**: {md(arm.meaning)}.")


def resume_button(folder: Folder) -> None:
    if is_running():
        return
    popover = st.popover("Resume", icon=":material/play_arrow:", key="resume", on_change="rerun")
    if popover.open:
        with popover:
            try:
                _offer(folder.manifest().study, folder, "Run the rest")
            except LegomemError as error:
                st.warning(md(error))


def offer_start(conductor: Conductor, label: str) -> None:
    st.info(md(cost_of(conductor, Controls())))
    if is_running():
        st.caption("Another study is running in this bank.")
    if st.button(label, type="primary", disabled=is_running()):
        start_study(conductor)


def _offer(study: Study, folder: Folder, label: str) -> None:
    clone = ask_for_clone(study.tasks.suite)
    offer_start(Conductor(current_bank(), study, folder, clone), label)
