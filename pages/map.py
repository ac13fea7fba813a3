import streamlit as st

from legomem_core.ui.frame import header
from legomem_core.ui.links import page_link
from legomem_core.ui.map.loading import current_atlas, keeper
from legomem_core.ui.map.map_controls import controls
from legomem_core.ui.map.map_state import BY_ACTION, current_view
from legomem_core.ui.map.view import map_view
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import show_refusal

view = current_view()
header("Map", "What does the bank cover? Each point is a unit of memory.")
show_refusal()
if current_bank().lookup.heads():
    level = controls(view)
    if atlas := current_atlas(level):
        by_skill = level == "task" and view.group == BY_ACTION
        map_view(keeper(level).by_skill(atlas) if by_skill else atlas, view)
else:
    st.info("This bank has no units yet. Each unit will be a point here, beside those like it.")
    page_link("trajectories", "Import a log and extract units", ":material/timeline:", upload="1")
