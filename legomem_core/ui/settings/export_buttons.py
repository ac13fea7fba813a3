"""This tab's bank as files to take away."""

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.exchange.exporting import FORMS, SKILLS, WHOLE
from legomem_core.ui.session import current_bank

_BUTTONS = {
    WHOLE: ("Whole bank", "Trajectories, units and history. Importing it restores or merges it."),
    SKILLS: ("Skills", "The approved skills, each a folder with a SKILL.md for coding agents."),
    "csv": ("CSV", "All units, for a spreadsheet."),
    "parquet": ("Parquet", "All units with vectors. The first time, it has to embed them."),
    "markdown": ("Playbooks", "The approved units, as Markdown."),
    "paper": ("Paper's JSON", "The approved units, in the shape of the LEGOMem paper."),
}


def export_buttons() -> None:
    st.subheader("Export", anchor="export")
    bank = current_bank()
    with st.container(horizontal=True):
        for form, (label, meaning) in _BUTTONS.items():
            export_button(bank, form, label, meaning)
    st.caption(
        "Import the whole bank on the Trajectories page, to restore it or to merge it into "
        "another. Studies are folders of their own, and are no part of an export."
    )


def export_button(bank: Bank, form: str, label: str, meaning: str | None = None) -> None:
    """The file is made at the click, not at each drawing of the page."""
    st.download_button(
        label,
        lambda: b"".join(bank.exports.pieces(form)),
        f"{bank.folder.name}{'-skills' * (form == SKILLS)}{FORMS[form].suffix}",
        help=meaning,
        on_click="ignore",
        icon=":material/download:",
        disabled=form != WHOLE and not bank.exports.unit_ids(form),
    )
