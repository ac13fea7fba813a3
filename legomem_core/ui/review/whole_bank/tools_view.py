"""What the bank knows of its tools, and a curator's correction of it."""

from collections.abc import Mapping, Sequence

import streamlit as st

from legomem_core.bank.review.review_queue import proposed_for_callers
from legomem_core.records.strings import counted, digest
from legomem_core.records.tools import KNOWN_BY, Meaning, Reply, ToolRow
from legomem_core.records.unit import Effect
from legomem_core.ui.colours import GREY, WARNING, chip
from legomem_core.ui.distil_button import distil_status
from legomem_core.ui.jobs import find_job, start_job, watch_job
from legomem_core.ui.links import page_link
from legomem_core.ui.review.review_state import desk, distil_here, put_in_address
from legomem_core.ui.review.unit_history import accept_proposals
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import author, current_bank
from legomem_core.ui.undo import last_report, undo_button

_JOB = "correct-tool"
_EFFECTS: dict[Effect, str] = {
    "reads": "only reads",
    "changes": "changes data",
    "ends": "ends the run",
}
_MEANINGS: dict[Meaning, str] = {"refusal": "a refusal", "nothing": "nothing found", "fine": "fine"}
_REPLIES = 20
_ABOUT = (
    "A skill keeps the calls that change something, and drops those that were refused. Correct "
    "a wrong guess here, and then make the skills again."
)


def tools_view() -> None:
    rows = current_bank().tools.table().rows
    if not rows:
        st.info("No run of this bank calls a tool. Import a log that has tool calls.")
        page_link("trajectories", "Go to Trajectories", ":material/timeline:")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        distil_here("distil-tools")
        undo_button(shortcut="U")
        st.caption(" · ".join(filter(None, [md(last_report()), _ABOUT])))
    with st.container(key="review-notice"):
        distil_status("distil-tools")
    left, right = st.columns([11, 9])
    with left:
        row = _chosen(rows)
    with right.container(key="pane-tool", height=460, gap="xsmall"):
        _about(row)
        _proposals(row)
        _correction(row)


def _chosen(rows: Mapping[str, ToolRow]) -> ToolRow:
    here, listed = desk(), sorted(rows.values(), key=lambda row: (-row.calls, row.action))
    actions = [row.action for row in listed]
    if here.tool not in rows:
        here.tool = actions[0]
    key = f"tools-{digest(repr(actions))}"

    def choose() -> None:
        picked = st.session_state[key]["selection"]["rows"]
        here.tool = actions[picked[0]] if picked else here.tool

    st.dataframe(
        {
            "Tool": actions,
            "Does": [_EFFECTS.get(row.effect, "") for row in listed],
            "How that is known": [KNOWN_BY[row.known_by] for row in listed],
            "Calls": [row.calls for row in listed],
            "Errors": [sum(error.count for error in row.errors) for row in listed],
        },
        column_config={"Tool": st.column_config.TextColumn(width=270)},
        key=key,
        on_select=choose,
        selection_mode="single-row-required",
        selection_default={"selection": {"rows": [actions.index(here.tool)]}},
        height=470,
    )
    put_in_address()
    return rows[here.tool]


def _about(row: ToolRow) -> None:
    unsure = row.known_by in ("guessed", "unknown")
    arguments = ", ".join(
        f'<span class="lm-code">{esc(name)}</span> <span class="lm-quiet">{calls:,}×</span>'
        for name, calls in row.arguments.items()
    )
    st.html(
        f'<div class="lm-task lm-text">{esc(row.action)}</div>'
        f"{chip(_EFFECTS.get(row.effect, 'effect unknown'))} "
        f"{chip(KNOWN_BY[row.known_by], WARNING if unsure else GREY)} "
        f"{chip(counted(row.calls, 'call'))}"
        f'<div class="lm-quiet lm-text">{esc(row.description)}</div>'
        f'<div class="lm-label">Arguments</div><div class="lm-text">{arguments or "None."}</div>'
    )


def _correction(row: ToolRow) -> None:
    bank, name, job = current_bank(), author(), find_job(_JOB)
    key, effects = digest(row.to_json()), list(_EFFECTS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        effect = st.radio(
            "What it does",
            effects,
            effects.index(row.effect) if row.effect in effects else None,
            _EFFECTS.__getitem__,
            key=f"effect-{key}",
            horizontal=True,
        )
        save = st.container(width="content")
    meanings = _meanings(row.replies, key)
    effect = None if effect == row.effect else effect

    def correct() -> None:
        start_job(
            _JOB,
            "Reading its runs again",
            lambda _: (
                row.action,
                bank.proposals.correct_tool(row.action, effect, meanings, author=name),
            ),
        )

    save.button(
        "Save the correction",
        type="primary",
        disabled=not (effect or meanings) or bool(job and job.running),
        on_click=correct,
    )


def _meanings(replies: Sequence[Reply], key: str) -> dict[str, Meaning]:
    """Those that the curator has changed."""
    note = "Like replies count together, with … for a value." if replies else "None."
    st.html(
        f'<div class="lm-label">Errors and other replies</div><div class="lm-quiet">{note}</div>'
    )
    listed = sorted(replies, key=lambda reply: reply.meaning != "refusal")
    if len(listed) > _REPLIES and not st.toggle(f"Show all {len(listed):,}", key=f"all-{key}"):
        listed = listed[:_REPLIES]
    changed, choices = {}, list(_MEANINGS)
    for place, reply in enumerate(listed):
        said, choice = st.columns([2, 1], vertical_alignment="center")
        known = KNOWN_BY[reply.known_by] if reply.known_by != "unknown" else ""
        said.html(
            f'<div class="lm-text"><b>{reply.count:,}×</b> {esc(reply.text)}</div>'
            f'<div class="lm-quiet">{known}</div>'
        )
        meaning = choice.selectbox(
            f"Meaning of reply {place + 1}",
            choices,
            choices.index(reply.meaning),
            _MEANINGS.__getitem__,
            key=f"meaning-{key}-{place}",
            disabled=reply.known_by == "declared",
            label_visibility="collapsed",
        )
        if meaning != reply.meaning:
            changed[reply.text] = meaning
    return changed


def _proposals(row: ToolRow) -> None:
    with st.container():
        job = watch_job(_JOB)
        if job and job.running:
            return
        waiting = proposed_for_callers(current_bank(), row.action)
        if job and job.result == (row.action, []):
            st.success("Corrected. No unit would be extracted otherwise.")
        if not waiting:
            return
        with st.container(border=True, gap="xsmall"):
            st.write(f"**{counted(len(waiting), 'unit')} got a proposal.**")
            st.caption("Each is extracted again, which replaces any edits to it.")
            with st.container(horizontal=True):
                accept_proposals(waiting, f"Accept all {len(waiting):,}", "tool")
                st.button(
                    "Look at them first", on_click=setattr, args=(desk(), "view", "Proposals")
                )
