"""Three ways for an agent to use this bank, and whether one has."""

import sys
from datetime import datetime

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.exchange.exporting import SKILLS
from legomem_core.records.base import now
from legomem_core.records.strings import counted
from legomem_core.ui.connect.snippets import mcp_configuration, python_lines
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.settings.export_buttons import export_button
from legomem_core.ui.widgets import hides_orchestrator

_SPANS = {"day": 86_400, "hour": 3_600, "minute": 60}


def connect_page() -> None:
    bank = current_bank()
    _last_asked(bank)
    if not bank.lookup.census().count(statuses=["approved"]):
        label = "Nothing is approved yet, so an agent is given nothing. See what to do next"
        page_link("overview", label, ":material/arrow_forward:")
    python, others = st.columns(2, gap="large")
    with python:
        st.subheader("From Python", anchor=False)
        team = bool(bank.trajectories.summaries()) and not hides_orchestrator()
        st.code(python_lines(bank, team=team), "python", wrap_lines=True)
        st.caption(f"These lines run as they are with this app's Python, {md(sys.executable)}")
    with others:
        st.subheader("Over MCP", anchor=False)
        st.code(mcp_configuration(bank), "json", wrap_lines=True)
        st.caption(
            "Add this to the MCP settings of a coding agent or a chat app. It can then ask for "
            "memory and hand back its runs, but cannot approve anything."
        )
        _skills(bank)
    if "://" in bank.upkeep.address or bank.upkeep.embedder.startswith("openai:"):
        st.caption("Keys are left out. Give the agent those of this bank's storage or embedder.")


def asked_in_words(when: datetime | None) -> str:
    if when is None:
        return "No agent has asked this bank for memory yet."
    seconds = (now() - when).total_seconds()
    spans = (counted(int(seconds // n), span) for span, n in _SPANS.items() if seconds >= n)
    return f"An agent last asked {next(spans, 'less than a minute')} ago."


@st.fragment(run_every=3)
def _last_asked(bank: Bank) -> None:
    when = bank.last_asked.when()
    counts = "Calls from Python and over MCP count, and this app's own searches do not."
    if "://" in bank.upkeep.address:
        counts += " Nor do agents on other machines."
    show, icon = (st.success, "check_circle") if when else (st.info, "hourglass_empty")
    show(f"**{asked_in_words(when)}** {counts}", icon=f":material/{icon}:")


def _skills(bank: Bank) -> None:
    st.subheader("As files", anchor=False)
    skills = len(bank.exports.unit_ids(SKILLS))
    export_button(bank, SKILLS, f"Download {counted(skills, 'approved skill')}")
    st.caption(
        "Each is a folder with a SKILL.md. Unzip them where your agent looks for Agent Skills. "
        "They are a copy, and do not follow later edits."
    )
