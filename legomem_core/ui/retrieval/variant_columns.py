"""The three variants side by side, a band for each role."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import ANY_ROLE, Advice, Hit, Recall, Variant
from legomem_core.records.strings import counted, digest, one_line
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.ui.colours import GOOD, WARNING, chip, role_chip
from legomem_core.ui.links import page_link
from legomem_core.ui.retrieval.hits import advice_html, hit_html
from legomem_core.ui.retrieval.rank_changes import Moves
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.row_actions import row_actions
from legomem_core.ui.retrieval.search_steps import (
    rewrite_steps,
    step_box,
    step_buttons,
    watch_drafting,
)
from legomem_core.ui.safe import esc
from legomem_core.ui.widgets import VARIANT_NAMES

_HOW: dict[Variant, str] = {
    "vanilla": "Agents inherit the subtasks of the orchestrator's units.",
    "dynamic": "Each delegation searches its agent's subtask units.",
    "query-rewrite": "A plan is drafted first; each step searches for its agent.",
}
_MOVED = "#3b82f6"


@dataclass(frozen=True)
class Results:
    bank: Bank
    lens: Lens
    recalls: Mapping[Variant, Recall]
    moves: Moves
    expected: Collection[str]
    """What the saved query with this task should find."""

    @property
    def agents(self) -> list[str]:
        """Those that any variant gives a unit or a step."""
        recalls = self.recalls.values()
        stepped = [step.agent for recall in recalls for step in recall.steps]
        return sorted({*stepped, *(role for r in recalls for role in r.agents)} - {ORCHESTRATOR})

    def hits(self, variant: Variant, role: str) -> Sequence[Hit]:
        recall = self.recalls[variant]
        return recall.orchestrator if role == ORCHESTRATOR else recall.agents.get(role, [])

    def givers(self, role: str, unit_id: str) -> list[Variant]:
        return [v for v in self.recalls if any(hit.id == unit_id for hit in self.hits(v, role))]

    def difference(self, role: str) -> str:
        """Empty when all variants give the role the same units in the same order."""
        lists = [tuple(hit.id for hit in self.hits(variant, role)) for variant in self.recalls]
        if len(set(lists)) == 1:
            return ""
        return "order differs" if len(set(map(frozenset, lists))) == 1 else "variants differ"


def show_results(results: Results) -> None:
    with st.container(key="lens-variants"):
        for column, recall in zip(st.columns(3), results.recalls.values(), strict=True):
            with column, st.container(gap=None):
                _variant_heading(results, recall)
    agents = results.agents
    for role in [ORCHESTRATOR, *agents]:
        _band(results, role)
    known = {
        r for h in results.bank.lookup.heads().values() if h.status == "approved" for r in h.roles
    }
    vanilla = results.recalls["vanilla"]
    if idle := sorted((known | vanilla.advice.keys()) - {ORCHESTRATOR, ANY_ROLE, *agents}):
        _without_units(vanilla, idle)
        if results.recalls["dynamic"].steps_by:
            st.selectbox(
                "Delegate to one of them",
                idle,
                index=None,
                key="lens-idle",
                width=260,
                on_change=_delegate,
                args=(results,),
            )


def _without_units(recall: Recall, roles: list[str]) -> None:
    """Rules and pitfalls reach these alike under every variant."""
    alike: dict[tuple[Advice, ...], list[str]] = {}
    for role in roles:
        alike.setdefault(tuple(recall.advice.get(role, [])), []).append(role)
    for advice, own in sorted(alike.items(), key=lambda pair: not pair[0]):
        given = "only rules and pitfalls" if advice else "nothing"
        with st.container(gap="xxsmall", key=f"lens-band-{digest(own[0])}"):
            st.html(f'<div class="lens-band">Given {given}: {" ".join(map(role_chip, own))}</div>')
            _advice_and_prompt(recall, own[0], f"lens-advice-{digest(own[0])}")


def difference_summary(results: Results) -> str:
    """HTML, with a link to the band of each role for which the variants differ."""
    differing = [role for role in results.agents if results.difference(role)]
    links = " ".join(f'<a href="#{_anchor(role)}">{role_chip(role)}</a>' for role in differing)
    return f"The variants differ for {links}" if links else "The variants agree on this task."


def _anchor(role: str) -> str:
    return f"role-{digest(role)}"


def _delegate(results: Results) -> None:
    role, st.session_state["lens-idle"] = st.session_state["lens-idle"], None
    if role:
        rewrite_steps(results.lens, results.recalls["dynamic"], role, results.lens.query.task)


def _variant_heading(results: Results, recall: Recall) -> None:
    tokens = sum(
        map(estimate_tokens, (text for role, text in recall.prompts.items() if role != ANY_ROLE))
    )
    st.html(
        f'<span class="lens-variant">{VARIANT_NAMES[recall.variant]}</span> '
        f'<span class="lm-quiet">about {tokens:,} tokens in all<br>{_HOW[recall.variant]}</span>'
    )
    with st.container(horizontal=True, vertical_alignment="center", height=38, border=False):
        _compare_link(recall)
        if recall.steps_by:
            step_buttons(results.bank, results.lens, recall)
    watch_drafting(results.lens, recall.variant)


def _compare_link(recall: Recall) -> None:
    """A run is never given pending units, and writes its own delegations."""
    dropped = {"include_pending", "delegations"}
    dropped |= set() if recall.variant == "query-rewrite" else {"draft"}
    options = recall.options.model_dump_json(exclude_defaults=True, exclude=dropped)
    params = {"task": recall.task, "variant": recall.variant, "options": options}
    page_link("compare", "Send to Compare", ":material/compare:", **params)


def _band(results: Results, role: str) -> None:
    difference = results.difference(role)
    verdict = chip(difference, WARNING) if difference else "the same under every variant"
    if role == ORCHESTRATOR:
        verdict += f" · {esc(_task_as_searched(results.recalls['vanilla']))}"
    with st.container(key=f"lens-band-{digest(role)}", gap="xsmall"):
        st.html(f'<div class="lens-band" id="{_anchor(role)}">{role_chip(role)} {verdict}</div>')
        if role != ORCHESTRATOR and results.recalls["dynamic"].steps_by:
            _queries(results, role)
        for column, variant in zip(st.columns(3), results.recalls, strict=True):
            with column, st.container(gap="xxsmall", key=f"lens-cell-{variant}-{digest(role)}"):
                _cell(results, variant, role)


def _task_as_searched(recall: Recall) -> str:
    if recall.searched_as == recall.task:
        return "searched with the task as typed"
    searched = one_line(recall.searched_as, 300)
    return f"searched with neutral names, dates and numbers in place of yours: {searched}"


def _queries(results: Results, role: str) -> None:
    inherited, *searched = st.columns(3)
    inherited.caption("Vanilla has no query for an agent: its units come with their parents.")
    for column, recall in zip(searched, list(results.recalls.values())[1:], strict=True):
        with column:
            step_box(results.lens, recall, role)


def _cell(results: Results, variant: Variant, role: str) -> None:
    recall, hits = results.recalls[variant], results.hits(variant, role)
    if not recall.prompt(role):
        st.caption("Is given nothing.")
        return
    several = sum(step.agent == role for step in recall.steps) > 1
    for hit in hits:
        givers = results.givers(role, hit.id)
        marks = _marks(results, variant, role, hit, givers)
        with st.container(horizontal=True, wrap=False, gap="xxsmall"):
            st.html(hit_html(hit, marks, differs=len(givers) < 3, several_queries=several))
            row_actions(results.lens, f"{variant}-{digest(role)}-{hit.id}", hit)
    _advice_and_prompt(recall, role, f"lens-prompt-{variant}-{digest(role)}")


def _advice_and_prompt(recall: Recall, role: str, key: str) -> None:
    if not (prompt := recall.prompt(role)):
        return
    hits = recall.orchestrator if role == ORCHESTRATOR else recall.agents.get(role, [])
    for advice in recall.advice.get(role, recall.advice.get(ANY_ROLE, [])):
        st.html(advice_html(advice, hits))
    label = f"Exact prompt text, about {counted(estimate_tokens(prompt), 'token')}"
    with st.expander(label, type="compact", key=key):
        st.code(prompt, language=None, wrap_lines=True)


def _marks(
    results: Results, variant: Variant, role: str, hit: Hit, givers: list[Variant]
) -> list[str]:
    marks = []
    if len(givers) == 1:
        marks.append(chip("only here", WARNING))
    elif missing := [name for v, name in VARIANT_NAMES.items() if v not in givers]:
        marks.append(chip(f"not in {missing[0]}", WARNING))
    if move := results.moves.of(variant, role, hit.id):
        marks.append(chip(move, _MOVED))
    if hit.id in results.expected:
        marks.append(chip("expected", GOOD))
    return marks
