"""The first search of a bank embeds and indexes it. That is done in view, and can be stopped."""

from contextlib import suppress
from functools import partial

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.revision import Cursor
from legomem_core.ui.jobs import Job, find_job, forget_job, start_job, watch_job

UNNOTICED_SECONDS = 0.6
_FEW_CHANGES = 100
"""So many units are embedded by the search itself, in about a second."""


def ready(bank: Bank, options: RetrievalOptions) -> bool:
    """False while the bank is being prepared for this retriever; the progress is then shown."""
    name = f"warm {bank.search.embedder.name} {options.retriever} {options.include_pending}"
    job = find_job(name)
    if job is None or (job.result and _outdated(bank, job)):
        job = start_job(name, "Preparing the search", partial(_warm, bank, options))
        job.ended.wait(UNNOTICED_SECONDS)
    if job.result:
        return True
    watch_job(name)
    if job.result:
        st.rerun()
    if not job.running:
        st.info("The bank is not ready to be searched yet. What has been embedded is kept.")
        st.button("Go on preparing", on_click=forget_job, args=(name,))
    return False


def _outdated(bank: Bank, job: Job) -> bool:
    changed = bank.lookup.changed_since(job.result)
    return changed is None or len(changed) > _FEW_CHANGES


def _warm(bank: Bank, options: RetrievalOptions, job: Job) -> Cursor:
    def embedding(done: int, total: int) -> None:
        job.label = "Embedding the bank's texts, which is done once"
        job.progress(done, total)

    cursor = bank.lookup.cursor()
    with suppress(EmbedderUnavailableError):  # the search says so, and falls back where it can
        bank.search.warm(embedding)
    job.label = "Building the index"
    job.progress(0, 0)
    plain = RetrievalOptions(retriever=options.retriever, include_pending=options.include_pending)
    bank.search.retrieve("Build the index", "dynamic", options=plain)
    return cursor
