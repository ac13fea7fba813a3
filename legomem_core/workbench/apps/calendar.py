"""Meetings."""

from typing import Annotated

from legomem_core.workbench.filters import MOST_RESULTS, between_times, containing
from legomem_core.workbench.tables import EVENTS, Row, State, require
from legomem_core.workbench.tools import App, Minutes, Time, Value, one_of

APP = App("calendar", "Finds, creates, changes and deletes meetings")
Field = Annotated[str, one_of(EVENTS.columns[1:])]


@APP.reads
def search_events(
    state: State, query: str = "", time_min: Time = "", time_max: Time = ""
) -> list[Row] | str:
    """The first 5 events that start in the range, with the query in name or participant."""
    events = containing(state[EVENTS.name], query, "event_name", "participant_email")
    events = between_times(events, "event_start", time_min, time_max)
    return events[:MOST_RESULTS] or "No events found."


@APP.reads
def get_event_information_by_id(state: State, event_id: str, field: Field) -> Row:
    """One field of an event."""
    return EVENTS.cell(state, event_id, field)


@APP.writes
def create_event(
    state: State, event_name: str, participant_email: str, event_start: Time, duration: Minutes
) -> str:
    """Book an event."""
    require("Event name not provided.", event_name)
    require("Participant email not provided.", participant_email)
    require("Event start not provided.", event_start)
    require("Event duration not provided.", duration)
    return EVENTS.add(
        state,
        event_name=event_name,
        participant_email=participant_email,
        event_start=event_start,
        duration=duration,
    )


@APP.writes
def update_event(state: State, event_id: str, field: Field, new_value: Value) -> str:
    """Change one field of an event."""
    require("Event ID, field, or new value not provided.", event_id, field, new_value)
    return EVENTS.update(state, event_id, field, new_value)


@APP.writes
def delete_event(state: State, event_id: str) -> str:
    """Cancel an event."""
    return EVENTS.delete(state, event_id)
