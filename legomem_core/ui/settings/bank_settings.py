"""The bank of this tab: which one, under whose name, with which embedder."""

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.models.embedding.choose import DEFAULT_EMBEDDER, canonical_name
from legomem_core.records.errors import LegomemError
from legomem_core.text.shell_commands import install_command
from legomem_core.ui.address import go_to
from legomem_core.ui.connect.connect_page import asked_in_words
from legomem_core.ui.frame import bank_and_curator
from legomem_core.ui.jobs import Job, start_job, watch_job
from legomem_core.ui.safe import md
from legomem_core.ui.session import bank_name, banks, current_bank, switch_bank

_REEMBED = "reembed"
_EMBEDDERS = (
    DEFAULT_EMBEDDER,
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "openai:text-embedding-3-large",
)


def bank_settings() -> None:
    """The choice of bank comes first, so that one that cannot be opened can be left."""
    st.subheader("Bank", anchor=False)
    try:
        with st.container(horizontal=True):
            bank_and_curator("settings")
        _new_bank()
    except LegomemError as error:
        st.error(md(error))
    bank = current_bank()
    where = md(bank.upkeep.address)
    st.caption(f"A bank holds trajectories and the memory made from them. This one is in {where}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Connect your agent", icon=":material/cable:"):
            go_to("connect")
        st.caption(asked_in_words(bank.last_asked.when()))
    _embedder(bank)
    if bank.is_demo and st.button("Reset demo", icon=":material/restart_alt:"):
        _confirm_reset(bank)


def _new_bank() -> None:
    form = st.form("new-bank", border=False, clear_on_submit=True)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("New bank", placeholder="Its name").strip()
        wanted = st.form_submit_button("Create")
    if wanted:
        if name.casefold() in map(str.casefold, banks()):
            raise LegomemError(f"There is a bank named {name} already. Choose it above.")
        switch_bank(name)
        st.rerun()


def _embedder(bank: Bank) -> None:
    now = bank.upkeep.embedder or bank.search.embedder.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "This bank's embedder: the model that tells which tasks are alike",
            list(dict.fromkeys([now, *_EMBEDDERS])),
            accept_new_options=True,
            key=f"settings-embedder-{bank_name()}-{now}",
            help="Or type any sentence-transformers name or folder, or `openai:MODEL@URL`. "
            f"Local ones other than the default need `{install_command('embedders')}`. "
            "A server is sent every task and subtask.",
        )
        name = canonical_name(chosen or now)
        if st.button("Re-embed", disabled=name == now):
            start_job(_REEMBED, "Embedding", lambda job: _reembed(bank, name, job))
    job = watch_job(_REEMBED)
    if job and job.result == now:
        st.success(f"The bank is now searched with {md(now)}.")


def _reembed(bank: Bank, name: str, job: Job) -> str:
    bank.search.reembed(name, job.progress)
    return name


@st.dialog("Reset the demo?")
def _confirm_reset(bank: Bank) -> None:
    st.write(
        "The demo's units and outcomes go back to how they were shipped. Units that you extracted "
        "from the demo's trajectories are removed. Your imports, written units and runs stay."
    )
    if st.button("Reset", type="primary"):
        try:
            with st.spinner("Resetting…"):
                bank.upkeep.reset_demo()
        except LegomemError as error:
            st.error(md(error))
        else:
            st.toast("The demo is as it was shipped.")
            st.rerun()
