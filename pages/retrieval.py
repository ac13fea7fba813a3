"""What would each role be given for this task, under each variant, and why?"""

import streamlit as st

from legomem_core.ui.frame import header
from legomem_core.ui.retrieval.many.batch_view import batch_view
from legomem_core.ui.retrieval.many.saved_view import saved_view
from legomem_core.ui.retrieval.retrieval_state import (
    STYLES,
    bound,
    current_lens,
    show_in_address,
    show_link_problems,
)
from legomem_core.ui.retrieval.search_steps import take_drafts
from legomem_core.ui.retrieval.task_view import task_view
from legomem_core.ui.session import current_bank

VIEWS = {
    "task": ("Try a task", task_view),
    "saved": ("Saved queries", saved_view),
    "batch": ("Many tasks", batch_view),
}


def view_switch() -> None:
    st.segmented_control(
        "View",
        list(VIEWS),
        format_func=lambda view: VIEWS[view][0],
        required=True,
        label_visibility="collapsed",
        **bound("view", lens.query.view, lambda view: lens.change(view=view)),
    )


lens = current_lens()
st.html(STYLES)
header("Retrieval", "What would each role be given, and why?", views=view_switch)
with st.container():
    show_link_problems(lens)
take_drafts(lens)
show_in_address(lens)
VIEWS[lens.query.view][1](current_bank(), lens)
