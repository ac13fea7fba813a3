"""What Overview leads with: the skills, the runs that they cover, and what waits."""

import streamlit as st

from legomem_core.bank.queries.coverage import waiting
from legomem_core.bank.queries.lookup import SkillCover
from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import counted
from legomem_core.records.unit import UnitKind
from legomem_core.ui.distil_button import distil_status, start_button
from legomem_core.ui.links import page_link
from legomem_core.ui.map.map_state import BY_ACTION
from legomem_core.ui.session import current_bank

_KEY = "overview-distil"
NOUNS: dict[UnitKind, str] = {"skill": "skill", "pitfall": "pitfall", "rule": "rule", "run": "unit"}


def skills_summary(*, buttons: bool) -> None:
    """Without `buttons`, the first steps have them."""
    bank = current_bank()
    cover, waits = bank.lookup.skill_cover(), waiting(bank)
    census = bank.lookup.census()
    beside = " and ".join(counted(census.count([k], ["approved"]), k) for k in ("pitfall", "rule"))
    kinds = ", ".join(counted(waits[kind], noun) for kind, noun in NOUNS.items() if waits[kind])
    with st.container(border=True, key="overview-skills"):
        skills, share, waits_for_you, actions = st.columns([3, 3, 3, 2])
        skills.metric(
            "Approved skills",
            f"{cover.approved:,}",
            delta_description=f"with {beside}",
            help="A pitfall warns of a call that went wrong. A rule is one that you wrote.",
        )
        share.metric("Passed runs behind them", _share(cover), delta_description=_runs(cover))
        waits_for_you.metric(
            "Waiting for you",
            f"{waits.total():,}",
            delta_description=kinds or "nothing is pending",
            help="All that is pending, but the units whose place an approved skill has taken.",
        )
        with actions, st.container(gap="xsmall"):
            if buttons and not is_read_only():
                start_button(_KEY)
                page_link("connect", "Connect your agent", ":material/cable:")
            if cover.approved or cover.pending:
                page_link("map", "Skills on the map", ":material/scatter_plot:", group=BY_ACTION)
        if buttons:
            distil_status(_KEY, onward=True)


def _share(cover: SkillCover) -> str:
    """Rounded down, so that 100% is all."""
    return f"{100 * cover.covered // cover.runs}%" if cover.runs else "–"


def _runs(cover: SkillCover) -> str:
    more = f"; {cover.coverable:,} with the pending skills" * (cover.coverable > cover.covered)
    return f"{cover.covered:,} of {cover.runs:,}{more}" if cover.runs else "no run has passed"
