"""Rates and differences with their intervals, and a stream's learning curve."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from legomem_core.records.runs.statistics import Estimate
from legomem_core.study.report.results import Group
from legomem_core.ui.colours import GREY, PALETTE
from legomem_core.ui.safe import esc

_DASHES = ("solid", "dash", "dot", "dashdot")


def show_charts(group: Group) -> None:
    left, right = st.columns(2)
    baseline = group.manifest.study.baseline
    rates = {group.name(arm): rate for arm in group.arms if (rate := group.rate(arm))}
    if rates:
        with left:
            _draw(_intervals(rates, "Tasks passed, %", [-3, 103]), f"rates {group.label}")
    contrasts = (contrast for contrast in group.contrasts if contrast.against == baseline)
    differences = {group.name(contrast.arm): contrast.difference for contrast in contrasts}
    if differences:
        title = f"Percentage points above “{esc(group.name(baseline))}”"
        figure = _intervals(differences, title, [-103, 103])
        figure.add_vline(0, line_color=GREY, line_dash="dot")
        with right:
            _draw(figure, f"differences {group.label}")
    if group.manifest.study.memory.stream:
        _draw(_curves(group), f"curves {group.label}")


def _intervals(estimates: Mapping[str, Estimate], title: str, span: list[int]) -> Any:
    found = estimates.values()
    points = go.Scatter(
        x=[100 * e.value for e in found],
        y=list(map(esc, estimates)),
        error_x={
            "array": [100 * (e.high - e.value) for e in found],
            "arrayminus": [100 * (e.value - e.low) for e in found],
        },
        customdata=[(100 * e.low, 100 * e.high, e.n) for e in found],
        hovertemplate="%{y}: %{x:.0f} (%{customdata[0]:.0f} to %{customdata[1]:.0f}), "
        "on %{customdata[2]} tasks<extra></extra>",
        mode="markers",
        marker={"size": 11, "color": PALETTE[0]},
    )
    return go.Figure(points).update_layout(
        height=70 + 24 * len(estimates),
        xaxis={"title": f"{title}, with 95% intervals", "range": span, "showgrid": True},
        yaxis={"type": "category", "range": [len(estimates) - 0.5, -0.5]},
    )


def _curves(group: Group) -> Any:
    lines = [
        go.Scatter(
            x0=1,
            y=[100 * rate for rate in group.curve(arm)],
            name=esc(group.name(arm)),
            line={"color": PALETTE[n % len(PALETTE)], "dash": _DASHES[n % len(_DASHES)]},
        )
        for n, arm in enumerate(group.arms)
    ]
    return go.Figure(lines).update_layout(
        height=260,
        xaxis_title="Learning curve: tasks so far",
        yaxis={"title": "Passed so far, %", "range": [-3, 103]},
    )


def _draw(figure: Any, key: str) -> None:
    figure.update_layout(margin={"l": 0, "r": 10, "t": 5, "b": 0}, dragmode=False)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
