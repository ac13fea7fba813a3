import streamlit as st

from legomem_core.ui.frame import header
from legomem_core.ui.links import page_link
from legomem_core.ui.map.loading import current_atlas, keeper
from legomem_core.ui.map.map_controls import controls
from legomem_core.ui.map.view import map_view
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import show_refusal
from legomem_core.ui.widgets import known_roles

header("Map", "What does the bank cover?")
show_refusal()
if current_bank().lookup.heads():
    choices = controls(known_roles())
    if atlas := current_atlas(choices.level):
        map_view(keeper(choices.level).by_skill(atlas) if choices.by_skill else atlas, choices)
else:
    st.info("This bank has no units yet. Each unit will be a point here, beside those like it.")
    page_link("trajectories", "Import a log and extract units", ":material/timeline:", upload="1")
