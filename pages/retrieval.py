"""What would each role be given for this task, under each variant, and why?"""

import streamlit as st

from legomem_core.ui.address import show_in_address
from legomem_core.ui.frame import header
from legomem_core.ui.retrieval.link import to_params
from legomem_core.ui.retrieval.lone.lone_view import lone_view
from legomem_core.ui.retrieval.many.batch_view import batch_view
from legomem_core.ui.retrieval.many.saved_view import saved_view
from legomem_core.ui.retrieval.retrieval_state import (
    STYLES,
    bound,
    current_lens,
    show_link_problems,
)
from legomem_core.ui.retrieval.task_view import task_view
from legomem_core.ui.retrieval.team.search_steps import take_drafts
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import hides_orchestrator

VIEWS = {
    "task": ("A team", task_view),
    "lone": ("A lone agent", lone_view),
    "saved": ("Saved queries", saved_view),
    "batch": ("Many tasks", batch_view),
}


def view_switch() -> None:
    st.segmented_control(
        "View",
        [view for view in VIEWS if view != "task" or view == lens.view or not hides_orchestrator()],
        format_func=lambda view: VIEWS[view][0],
        required=True,
        label_visibility="collapsed",
        **bound("view", lens.view, lambda view: lens.change(view=view)),
    )


lens = current_lens()
st.html(STYLES)
who = "the agent" if lens.is_lone else "each role"
header("Retrieval", f"What would {who} be given, and why?", views=view_switch)
with st.container():
    show_link_problems(lens)
take_drafts(lens)
show_in_address(to_params(lens.query), steps=("view", "task", "run"))
VIEWS[lens.view][1](current_bank(), lens)
