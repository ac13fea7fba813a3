"""Visits to the company's website."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Annotated

from legomem_core.workbench.filters import between_texts
from legomem_core.workbench.tables import PLOTS, VISITS, Row, State, require
from legomem_core.workbench.tools import App, Day, one_of, quoted

APP = App("analytics", "Counts the website's visits by day, and plots them")
SOURCES = ("direct", "referral", "search engine", "social media")
PLOT_TYPES = ("bar", "line", "scatter", "histogram")
PLOT_VALUES = (
    "total_visits",
    "session_duration_seconds",
    "user_engaged",
    *(f"visits_{source.replace(' ', '_')}" for source in SOURCES),
)
Daily = dict[str, float]


@APP.reads
def total_visits_count(state: State, time_min: Day = "", time_max: Day = "") -> Daily:
    """Visits on each day."""
    return _daily(state, time_min, time_max, len)


@APP.reads
def engaged_users_count(state: State, time_min: Day = "", time_max: Day = "") -> Daily:
    """Engaged users on each day."""
    return _daily(state, time_min, time_max, _count("user_engaged", "True"))


@APP.reads
def get_average_session_duration(state: State, time_min: Day = "", time_max: Day = "") -> Daily:
    """Mean seconds of a visit on each day."""
    return _daily(state, time_min, time_max, _mean_seconds)


@APP.reads
def traffic_source_count(
    state: State,
    time_min: Day = "",
    time_max: Day = "",
    traffic_source: Annotated[str, one_of(SOURCES)] = "",
) -> Daily:
    """Visits from one source on each day."""
    measure = _count("traffic_source", traffic_source) if traffic_source else len
    return _daily(state, time_min, time_max, measure)


@APP.reads
def get_visitor_information_by_id(state: State, visitor_id: str) -> list[Row]:
    """One visitor's visits."""
    VISITS.row(state, visitor_id)
    return [visit for visit in state[VISITS.name] if visit[VISITS.key] == visitor_id]


@APP.writes
def create_plot(
    state: State,
    time_min: Day,
    time_max: Day,
    value_to_plot: Annotated[str, one_of(PLOT_VALUES)],
    plot_type: Annotated[str, one_of(PLOT_TYPES)],
) -> str:
    """Plot one value over a range of days."""
    require("Start date not provided.", time_min)
    require("End date not provided.", time_max)
    require(f"Value to plot must be one of {quoted(PLOT_VALUES)}", value_to_plot in PLOT_VALUES)
    types = f"{quoted(PLOT_TYPES[:-1])}, or {PLOT_TYPES[-1]!r}"
    require(f"Plot type must be one of {types}", plot_type in PLOT_TYPES)
    path = f"plots/{time_min}_{time_max}_{value_to_plot}_{plot_type}.png"
    state[PLOTS.name] += ({PLOTS.key: path},)
    return path


def _daily(state: State, first: str, last: str, measure: Callable[[list[Row]], float]) -> Daily:
    days = defaultdict(list)
    for visit in between_texts(state[VISITS.name], "date_of_visit", first, last):
        days[visit["date_of_visit"] or ""].append(visit)
    return {day: measure(days[day]) for day in sorted(days)}


def _count(column: str, value: str) -> Callable[[list[Row]], float]:
    return lambda visits: sum(visit[column] == value for visit in visits)


def _mean_seconds(visits: list[Row]) -> float:
    return fmean(float(visit["session_duration_seconds"] or 0) for visit in visits)
