import streamlit as st

from legomem_core.ui.checked import checked_entries
from legomem_core.ui.frame import header
from legomem_core.ui.review.activity_view import activity_view
from legomem_core.ui.review.proposals_view import proposals_view
from legomem_core.ui.review.queue_view import queue_view
from legomem_core.ui.review.review_state import desk, follow_address, put_in_address, view_switch
from legomem_core.ui.review.snapshots_view import snapshots_view
from legomem_core.ui.review.table_view import bin_view, table_view
from legomem_core.ui.review.whole_bank.tools_view import tools_view
from legomem_core.ui.undo import show_refusal

follow_address()
header("Review", "Is this unit of memory right?", view_switch)
with st.container():
    show_refusal()
view = desk().view
put_in_address()

if view == "Activity":
    activity_view()
elif view == "Proposals":
    proposals_view()
elif view == "Snapshots":
    snapshots_view()
elif (entries := checked_entries()) is not None:
    if view == "Tools":  # after the checks, which read the tools of a large bank in the background
        tools_view()
    else:
        {"Queue": queue_view, "Table": table_view, "Bin": bin_view}[view](entries)
