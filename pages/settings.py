import streamlit as st

from legomem_core.ui.frame import header
from legomem_core.ui.settings.bank_settings import bank_settings
from legomem_core.ui.settings.downloads import downloads
from legomem_core.ui.settings.export_buttons import export_buttons
from legomem_core.ui.settings.model_settings import chat_models

header("Settings", "Which bank, models and keys?")
left, right = st.columns(2, gap="large")
with left:
    chat_models()
with right:
    above = st.container()
    downloads()
with above:
    bank_settings()
with left:  # last, as it needs a bank that opens
    export_buttons()
