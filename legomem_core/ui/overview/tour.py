"""The tour's start on Overview, and its bar at the foot of every page."""

import streamlit as st

from legomem_core.ui.address import go_to
from legomem_core.ui.overview.tour_stops import Stop, tour_stops
from legomem_core.ui.session import carried, carry, current_bank


def offer_tour(stops: list[Stop]) -> None:
    if st.button("Take the three-minute tour", type="primary", icon=":material/tour:"):
        _go(stops, 1)


def tour_bar(page: str) -> None:
    """Whoever wanders off keeps the bar, which then leads back to the stop."""
    asked = carried().get("tour")
    stops = tour_stops(current_bank()) if asked else []
    numbers = {str(number): number for number in range(1, len(stops) + 1)}
    if asked not in numbers:
        return
    number = numbers[asked]
    stop = stops[number - 1]
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key="tour"):
        said = stop.look_at if page == stop.page else f"It is on the page {stop.page.title()}."
        st.markdown(f"**Tour, {number} of {len(stops)}: {stop.title}.** {said}", width="stretch")
        if number > 1 and st.button("Previous", "tour-previous"):
            _go(stops, number - 1)
        if page != stop.page:
            if st.button("Go there", "tour-return", type="primary"):
                _go(stops, number)
        elif number < len(stops):
            if st.button(f"Next: {stops[number].title}", "tour-next", type="primary"):
                _go(stops, number + 1)
        elif st.button("Finish", "tour-finish", type="primary"):
            carry("tour", "")
            go_to("overview")
        st.button(
            "Leave the tour", "tour-leave", type="tertiary", on_click=carry, args=("tour", "")
        )


def _go(stops: list[Stop], number: int) -> None:
    carry("tour", str(number))
    go_to(stops[number - 1].page, **stops[number - 1].params)
