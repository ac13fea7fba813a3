"""A unit's links, for reading and for editing."""

from typing import get_args

import streamlit as st

from legomem_core.bank.editing.editing import without
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Link, LinkKind, Unit
from legomem_core.ui.colours import chip, state_chip
from legomem_core.ui.links import url
from legomem_core.ui.review.edit.draft import Draft
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank

_OFFERED = 20


def links_html(unit: Unit) -> str:
    rows = "".join(f"<div>{_link_html(link)}</div>" for link in unit.links)
    return f'<div class="lm-label">Links</div>{rows}' if rows else ""


def unit_anchor(unit_id: str) -> str:
    head = current_bank().lookup.heads().get(unit_id)
    if head is None:
        return '<span class="lm-quiet">a unit that is not in this bank</span>'
    address, label = esc(url("review", unit=unit_id)), esc(one_line(head.task))
    state = "" if head.status == "approved" else f" {state_chip(head.status)}"
    return f'<a href="{address}" target="_blank" style="color:inherit">{label}</a>{state}'


def links_form(draft: Draft) -> None:
    def keep(links: list[Link]) -> None:
        draft.unit = draft.unit.model_copy(update={"links": list(dict.fromkeys(links))})

    links = draft.unit.links
    for place, link in enumerate(links):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(_link_html(link))
            st.button("Unlink", f"unlink-{link}", on_click=keep, args=(without(links, place),))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox("New link", get_args(LinkKind), width=140)
        words = st.text_input("To a unit", placeholder="Words or an id").strip()
    if words:
        found = current_bank().lookup.find(words, _OFFERED)
        tasks = {h.unit_id: one_line(h.task) for h in found if h.unit_id != draft.unit.id}
        with st.container(horizontal=True, vertical_alignment="bottom"):
            other = st.selectbox("Found", list(tasks), format_func=lambda i: f"{tasks[i]} · {i}")
            added = [Link(kind=kind, unit=other)] if other else []
            st.button("Link", disabled=not added, on_click=keep, args=([*links, *added],))


def _link_html(link: Link) -> str:
    return f"{chip(link.kind)} {unit_anchor(link.unit)}"
