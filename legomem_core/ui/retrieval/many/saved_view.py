"""Saved queries, scored anew whenever the bank or the way of retrieving has changed."""

from dataclasses import dataclass, field

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.saved_queries import (
    Score,
    Scorecard,
    ScoredQuery,
    remove_queries,
    restore_query,
    saved_queries,
    score_queries,
)
from legomem_core.records.base import ORCHESTRATOR, new_id
from legomem_core.records.recall import Variant
from legomem_core.records.stored.saved_query import SavedQuery
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.colours import BAD, GOOD, WARNING, chip, role_chip
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.guards.presses import about
from legomem_core.ui.jobs import find_job, forget_job, start_job, watch_job
from legomem_core.ui.retrieval.hits import unit_anchor
from legomem_core.ui.retrieval.notes import show_notes
from legomem_core.ui.retrieval.options.controls import controls
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.task_view import notices
from legomem_core.ui.retrieval.warming import UNNOTICED_SECONDS, ready
from legomem_core.ui.safe import esc
from legomem_core.ui.session import remembered
from legomem_core.ui.undo import Done, done_here
from legomem_core.ui.widgets import VARIANT_NAMES

_PER_PAGE = 20


@dataclass
class _Scoring:
    job: str = ""
    of: tuple[object, ...] = ()
    """The queries, units, embedder and options that the job scores."""
    means: dict[Variant, Score] = field(default_factory=dict)
    before: dict[Variant, Score] = field(default_factory=dict)


def saved_view(bank: Bank, lens: Lens) -> None:
    queries = saved_queries(bank)
    if not queries:
        notices(lens)
        st.info(
            "No query is saved yet. Try a task, press Save query and pick the units that it"
            " should find. The set is then scored here after every change."
        )
        return
    controls(lens)
    notices(lens)
    scoring = remembered("retrieval-scoring", _Scoring)
    state = bank.lookup.state()
    if ready(bank, lens.query.options) and (card := _scorecard(bank, lens, scoring)):
        result_of(
            f"For {counted(len(card.queries), 'saved query', 'saved queries')}",
            state,
            input_change=lambda: (
                "The queries have changed since." * (saved_queries(bank) != queries)
            ),
        )
        scoring.means = {variant: card.mean(variant) for variant in VARIANT_NAMES}
        show_notes(card.notes)
        _totals(scoring, len(card.queries), lone=lens.is_lone)
        worst_first = sorted(
            card.queries, key=lambda q: sum(s.right_first + s.recall for s in q.scores.values())
        )
        pages = -(-len(worst_first) // _PER_PAGE)
        page = st.selectbox("Page, worst first", range(1, pages + 1), width=140) if pages > 1 else 1
        for scored in worst_first[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
            _query(bank, lens, scored)


def _scorecard(bank: Bank, lens: Lens, scoring: _Scoring) -> Scorecard | None:
    options, queries = lens.query.options, saved_queries(bank)
    now = (queries, bank.lookup.cursor(), bank.search.embedder.name, options)
    job = find_job(scoring.job)
    if job is None or scoring.of != now:
        if job:
            job.stop.set()
            forget_job(scoring.job)
        same_queries = scoring.of[:1] == now[:1]
        scoring.before = scoring.means if same_queries else {}
        scoring.job, scoring.of = new_id("score"), now
        job = start_job(
            scoring.job, "Scoring", lambda job: score_queries(bank, options, job.progress)
        )
        job.ended.wait(UNNOTICED_SECONDS)
    watch_job(scoring.job)
    if not job.running and not job.result:
        st.button("Score again", on_click=forget_job, args=(scoring.job,))
    card: Scorecard | None = job.result
    return card if card and card.queries else None


def _totals(scoring: _Scoring, count: int, *, lone: bool) -> None:
    """The variants differ only in what a team's agents are given."""
    names: dict[Variant, str] = {"vanilla": "The search"} if lone else VARIANT_NAMES
    for column, (variant, name) in zip(st.columns(3), names.items(), strict=False):
        mean = scoring.means[variant]
        before = scoring.before.get(variant, mean)
        with column, st.container(border=True, gap=None, key=f"lens-total-{variant}"):
            queries = counted(count, "query", "queries")
            st.html(f'<span class="lens-variant">{name}</span> over {queries}')
            first, recall = st.columns(2)
            first.metric(
                "Right unit first",
                f"{round(mean.right_first * count):,} of {count:,}",
                round((mean.right_first - before.right_first) * count) or None,
                help="The queries in which every role that should be given something"
                " has an expected unit first. The arrow compares with the scoring before.",
            )
            recall.metric(
                "Expected units given",
                f"{mean.recall:.0%}",
                f"{mean.recall - before.recall:+.0%}" if mean.recall != before.recall else None,
                help="Recall at k: the share of a query's expected units that are given, averaged.",
            )


def _query(bank: Bank, lens: Lens, scored: ScoredQuery) -> None:
    query = scored.query
    with st.container(border=True, horizontal=True, wrap=False):
        expected = "".join(_expected(bank, lens, scored, unit_id) for unit_id in query.expected)
        st.html(
            f'<b class="lm-text">{esc(one_line(query.task, 300))}</b> {_verdicts(scored)}{expected}'
        )
        st.button("Open", f"lens-open-{query.id}", on_click=_open, args=(lens, scored))
        st.button("Remove", about("lens-remove", query), on_click=_remove, args=(bank, query))


def _remove(bank: Bank, query: SavedQuery) -> None:
    def restore() -> str:
        restore_query(bank, query)
        return ""

    stack = done_here()
    if saved_queries(bank).get(query.id) != query:
        st.toast("Not removed: the query has changed since it was shown.")
        return
    remove_queries(bank, [query.id])
    stack.append(Done("Removed a saved query", restore))
    st.toast("Removed. Undo is at the bottom right.")


def _verdicts(scored: ScoredQuery) -> str:
    varies = len(set(scored.scores.values())) > 1
    chips = []
    for variant, score in list(scored.scores.items())[: None if varies else 1]:
        expected = len(scored.query.expected)
        first = "the right one first" if score.right_first else "another first"
        text = f"{round(score.recall * expected)} of {expected} given, {first}"
        colour = GOOD if score == Score(1, 1) else WARNING if score.recall else BAD
        chips.append(chip(f"{VARIANT_NAMES[variant]}: {text}" if varies else text, colour))
    return " ".join(chips)


def _expected(bank: Bank, lens: Lens, scored: ScoredQuery, unit_id: str) -> str:
    named = esc(unit_id)
    if found := bank.lookup.describe(unit_id):
        link = unit_anchor(found.unit, esc(one_line(found.text, 120)), found.text)
        whole = lens.is_lone and found.role == ORCHESTRATOR
        named = link if whole else f"{role_chip(found.role)} {link}"
    reasons = {VARIANT_NAMES[v]: m[unit_id] for v, m in scored.misses.items() if unit_id in m}
    if list(reasons.values()).count(reasons.get("Vanilla", "")) == len(VARIANT_NAMES):
        reasons = {"the search" if lens.is_lone else "every variant": reasons["Vanilla"]}
    missed = "".join(
        f'<div class="lm-quiet lm-nested">Missed by {name}: {esc(reason)}</div>'
        for name, reason in reasons.items()
    )
    return f'<div class="lens-expected">{named}{missed}</div>'


def _open(lens: Lens, scored: ScoredQuery) -> None:
    saved = scored.query
    missed = next((i for misses in scored.misses.values() for i in misses), "")
    options = saved.asked_with(lens.query.options)
    lens.change(view="", run="", task=saved.task, options=options, by=saved.by, why=missed)
