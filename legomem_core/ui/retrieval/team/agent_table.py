"""The agents' subtasks: a row for each, and a column for each variant."""

from collections.abc import Iterable

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import ANY_ROLE, Advice, Hit, SubtaskHit, Variant
from legomem_core.records.strings import digest
from legomem_core.ui.colours import role_chip
from legomem_core.ui.retrieval.hits import hit_chips, hit_link, parts_text, score_text
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.row_actions import row_actions
from legomem_core.ui.retrieval.team.results import Results, Row
from legomem_core.ui.retrieval.team.role_memory import (
    advice_of,
    show_advice,
    show_list,
    show_prompts,
)
from legomem_core.ui.retrieval.team.search_steps import rewrite_steps, searches_html, step_box
from legomem_core.ui.safe import esc
from legomem_core.ui.widgets import VARIANT_NAMES


def show_agents(bank: Bank, lens: Lens, results: Results) -> None:
    agents = results.agents
    for role in agents:
        with st.container(key=f"lens-band-{digest(role)}", gap="xxsmall"):
            (_band if results.varies else _plain_band)(lens, results, role)
    census = bank.lookup.census()
    known = census.by_role(census.having(statuses=["approved"])).keys()
    advised = results.recalls["vanilla"].advice.keys()
    if idle := sorted((known | advised) - {ORCHESTRATOR, ANY_ROLE, *agents}):
        _without_units(results, idle)
        if results.varies:
            st.selectbox(
                "Have Dynamic search for one of them",
                idle,
                index=None,
                key="lens-idle",
                width=280,
                on_change=_delegate,
                args=(lens, results),
            )


def _band(lens: Lens, results: Results, role: str) -> None:
    rows = results.rows(role)
    searching = [recall for recall in results.recalls.values() if recall.steps_by]
    searches = "".join(searches_html(lens.query, recall, role) for recall in searching)
    names = _line("<span></span>", (f"<b>{name}</b>" for name in VARIANT_NAMES.values()))
    st.html(
        f'<div class="lens-band">{role_chip(role)} {results.finding(role)}{searches}</div>'
        + f'<div class="lens-columns">{names}</div>' * bool(rows)
    )
    for row in rows:
        hit = next(iter(row.values()))
        with st.container(horizontal=True, wrap=False, gap="xxsmall"):
            st.html(_row(results, role, row))
            row_actions(lens, f"{digest(role)}-{hit.id}", hit)
    show_advice(results.recalls, role)
    show_prompts(results.recalls, role)
    label = "Change what is searched for"
    with st.expander(label, type="compact", key=f"lens-searches-{digest(role)}"):
        for column, recall in zip(st.columns(2), searching, strict=True):
            with column:
                step_box(lens, recall, role)


def _plain_band(lens: Lens, results: Results, role: str) -> None:
    st.html(f'<div class="lens-band">{role_chip(role)}</div>')
    show_list(lens, results, role)


def _row(results: Results, role: str, row: Row) -> str:
    first = next(iter(row.values()))
    matched = [word for hit in row.values() if not _inherited(hit) for word in hit.matched]
    chips = " ".join(hit_chips(first, results.expectation(first)))
    facts = f'<div class="lens-facts">{chips}</div>'
    cells = (_cell(results, variant, role, row.get(variant)) for variant in results.recalls)
    differs = " lens-differs" * (not results.is_shared(row))
    line = _line(f"<div>{hit_link(first, matched)}{facts}</div>", cells)
    return f'<div class="lens-hit lens-row{differs}" data-id="{esc(first.id)}">{line}</div>'


def _line(subject: str, cells: Iterable[str]) -> str:
    return subject + "".join(f'<div class="lens-cell">{cell}</div>' for cell in cells)


def _cell(results: Results, variant: Variant, role: str, hit: Hit | None) -> str:
    if hit is None:
        return '<span class="lens-absent">not given</span>'
    head, why = f"<b>No. {hit.rank}</b> · score {score_text(hit)}", parts_text(hit.parts)
    if _inherited(hit):
        parents = results.recalls[variant].orchestrator
        rank = next((parent.rank for parent in parents if parent.id == hit.unit), None)
        head = f"<b>No. {hit.rank}</b>"
        why = f"in the orchestrator's no. {rank}" if rank else "from a similar past task"
    marks = " ".join(results.marks(variant, role, hit))
    searched = f"Searched with: {hit.query}"
    return f'<div title="{esc(searched)}">{head} {marks}<small>{esc(why)}</small></div>'


def _inherited(hit: Hit) -> bool:
    return isinstance(hit, SubtaskHit) and hit.via_parent


def _without_units(results: Results, roles: list[str]) -> None:
    """Rules and pitfalls reach these alike under every variant."""
    alike: dict[tuple[Advice, ...], list[str]] = {}
    for role in roles:
        alike.setdefault(tuple(advice_of(results.recalls["vanilla"], role)), []).append(role)
    for advice, own in sorted(alike.items(), key=lambda pair: not pair[0]):
        given = "only rules and pitfalls" if advice else "nothing"
        with st.container(gap="xxsmall", key=f"lens-band-{digest(own[0])}"):
            st.html(f'<div class="lens-band">Given {given}: {" ".join(map(role_chip, own))}</div>')
            show_advice(results.recalls, own[0])
            show_prompts(results.recalls, own[0])


def _delegate(lens: Lens, results: Results) -> None:
    role, st.session_state["lens-idle"] = st.session_state["lens-idle"], None
    if role:
        rewrite_steps(lens, results.recalls["dynamic"], role, lens.query.task)
