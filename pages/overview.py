import streamlit as st

from legomem_core.ui.checked import checked_entries
from legomem_core.ui.frame import header
from legomem_core.ui.overview import overview_page
from legomem_core.ui.overview.skills_summary import skills_summary

header("Overview", "What is in this bank, what needs you, and does it help?")
overview_page.introduction()
skills_summary()
overview_page.counts()
chores, evidence = st.columns([2, 3], gap="large")
with evidence:
    overview_page.evidence()
with chores:
    if (entries := checked_entries()) is not None:
        overview_page.attention(entries)
        overview_page.roles()
