import streamlit as st

from legomem_core.ui import overview
from legomem_core.ui.checked import checked_entries
from legomem_core.ui.frame import header

header("Overview", "What is in this bank, what needs you, and does it help?")
overview.introduction()
overview.counts()
chores, roles, evidence = st.columns(3, gap="large")
with evidence:
    overview.evidence()
with chores:
    if (entries := checked_entries()) is not None:
        overview.attention(entries)
        with roles:
            overview.roles()
