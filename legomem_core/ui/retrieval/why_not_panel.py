"""Why not this one? Any unit and its subtasks, under each variant."""

from collections.abc import Iterable, Mapping

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.turns import why_not_alone
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Recall, Variant, WhyNot
from legomem_core.records.revision import Revision
from legomem_core.records.strings import one_line
from legomem_core.records.unit import ADVICE, Unit
from legomem_core.ui.colours import GOOD, WARNING, chip, role_chip, state_chip
from legomem_core.ui.retrieval.hits import parts_text, unit_anchor
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.safe import esc, md
from legomem_core.ui.widgets import VARIANT_NAMES

OFFERED = 100


def why_not_toggle(lens: Lens) -> bool:
    def keep(asking: bool) -> None:
        lens.change(asks_why=asking, why="")

    asking = lens.query.asks_why or bool(lens.query.why)
    about = "Pick any unit of the bank, and see why it is given or not."
    return st.toggle("Why not this one?", help=about, **bound("asking", asking, keep))


def why_not_panel(
    bank: Bank, lens: Lens, recalls: Mapping[Variant, Recall], agents: list[str]
) -> None:
    with st.container(border=True, key="lens-why-panel", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            asked = _choose(bank, lens)
            role = st.selectbox("For", agents, index=None, placeholder="Its own role", width=160)
        if asked and asked.kind in ADVICE:
            st.html(_advice_answer(asked.unit, recalls.values(), role))
        elif asked:
            st.html(_answers(asked.unit, recalls, role))
        else:
            _unknown(lens)


def why_not_alone_panel(bank: Bank, lens: Lens, recall: Recall) -> None:
    with st.container(border=True, key="lens-why-panel", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            asked = _choose(bank, lens)
        if asked:
            st.html(_one_answer(asked.unit, _answer(why_not_alone(recall, asked.unit_id))))
        else:
            _unknown(lens)


def _choose(bank: Bank, lens: Lens) -> Revision | None:
    why = lens.query.why
    asked = bank.lookup.heads().get(why) or bank.lookup.heads().get(why.rpartition(".")[0])
    text = st.text_input("Find a unit", placeholder="Words or an id", width=240)
    found = bank.lookup.find(text, OFFERED)
    if asked is None and text and len(found) == 1:
        asked = found[0]
    offered = {head.unit_id: head for head in [*found, *filter(None, [asked])]}
    st.selectbox(
        f"Unit (the first {OFFERED}; narrow them with words)" if len(found) == OFFERED else "Unit",
        list(offered),
        format_func=lambda unit_id: unit_label(offered[unit_id]),
        placeholder="Choose a unit" if found else "No unit holds all these words",
        **bound("why", asked and asked.unit_id, lambda i: lens.change(why=i or "", asks_why=True)),
    )
    return asked


def _unknown(lens: Lens) -> None:
    if lens.query.why:
        st.warning(md(f"This bank has no unit {one_line(lens.query.why)}."))


def _advice_answer(unit: Unit, recalls: Iterable[Recall], role: str | None) -> str:
    recalls = list(recalls)
    reached = {
        name
        for recall in recalls
        for name, given in recall.advice.items()
        if name and role in (None, name) and any(advice.id == unit.id for advice in given)
    }
    if not reached:
        return _one_answer(unit, _answer(recalls[0].why_not(unit.id, role)))
    return _one_answer(
        unit, f"{chip('given', GOOD)} to {' '.join(map(role_chip, sorted(reached)))}"
    )


def _one_answer(unit: Unit, answer: str) -> str:
    link = unit_anchor(unit.id, esc(one_line(unit.task, 160)), unit.task)
    row = _row("td", [f"{link} {state_chip(unit.status)}", answer])
    return f'<table class="lens-table">{row}</table>'


def unit_label(head: Revision) -> str:
    status = "" if head.status == "approved" else f"({head.status}) "
    return f"{status}{one_line(head.task, 90)} · {head.unit_id}"


def _answers(unit: Unit, recalls: Mapping[Variant, Recall], role: str | None) -> str:
    link = unit_anchor(unit.id, esc(one_line(unit.task, 160)), unit.task)
    whole = _answer(recalls["vanilla"].why_not(unit.id, role))
    rows = [
        f"<tr><td>{role_chip(ORCHESTRATOR)} {link} {state_chip(unit.status)}</td>"
        f'<td colspan="3">{whole}</td></tr>',
        _row("th", ["Its subtasks", *VARIANT_NAMES.values()]) if unit.subtasks else "",
    ]
    for subtask in unit.subtasks:
        named = f"{role_chip(subtask.agent)} {esc(one_line(subtask.description, 160))}"
        answers = [_answer(recall.why_not(subtask.id, role)) for recall in recalls.values()]
        rows.append(_row("td", [named, *answers]))
    return f'<table class="lens-table">{"".join(rows)}</table>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"


def _answer(answer: WhyNot) -> str:
    refusal = f"{chip('not given', WARNING)} {esc(answer.message)}"
    verdict = chip("given", GOOD) if answer.reason == "given" else refusal
    if answer.parts is None:
        return verdict
    facts = f"No. {answer.rank:,} in the search · score {answer.score:.3f}"
    facts = " · ".join(filter(None, [facts, parts_text(answer.parts)]))
    return f'{verdict}<div class="lm-quiet">{facts}</div>'
