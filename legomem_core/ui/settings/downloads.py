"""The two downloads after which everything works offline."""

import streamlit as st

from legomem_core.models.embedding.choose import DEFAULT_MEGABYTES, default_embedder
from legomem_core.models.home import model_folder
from legomem_core.models.local.model_file import model_file
from legomem_core.models.local.prepare import gigabytes, plan_preparation, prepare_model
from legomem_core.ui.jobs import Job, find_job, start_job, watch_job
from legomem_core.ui.safe import md

_JOB = "prepare"


def downloads() -> None:
    st.subheader("On this computer", anchor=False)
    job = find_job(_JOB)
    busy = bool(job and job.running)
    file = model_file()
    if file:
        st.markdown(f":green-badge[Ready] SmolLM3-3B, {gigabytes(file.stat().st_size)}.")
    else:
        st.markdown(
            "The local chat model, SmolLM3-3B (Apache-2.0), needs no key, 4 GB of memory and "
            "patience. It is a 1.9 GB download from Hugging Face, or 6.2 GB where it has to be "
            "converted. A stopped download goes on where it was."
        )
    if default_embedder().downloaded:
        st.markdown(":green-badge[Ready] The default embedder, for retrieval and the map.")
    with st.container(horizontal=True):
        if not file and st.button("Download the local model", type="primary", disabled=busy):
            _start(chat=True)
        if not default_embedder().downloaded and st.button(
            f"Download only the embedder ({DEFAULT_MEGABYTES} MB)", disabled=busy
        ):
            _start(chat=False)
    watch_job(_JOB)
    st.caption(f"The chat model is kept in {md(model_folder())}")


def _start(*, chat: bool) -> None:
    def work(job: Job) -> None:
        def report(stage: str, done: int, total: int) -> None:
            job.label = stage
            job.progress(done, total)

        default_embedder().fetch()
        if chat:
            report("Asking Hugging Face for the model", 0, 0)
            prepare_model(plan_preparation(), report)

    start_job(_JOB, "Downloading the embedder", work)
    st.rerun()
