"""The calendar role."""

from legomem_core.office.dates import read_day, read_moment
from legomem_core.office.formats.ics import Meeting, read_meetings, write_meetings
from legomem_core.office.tool_schemas import App, single_line
from legomem_core.office.workspace import ToolError, Workspace

APP = App(
    "calendar",
    "lists, books, moves and cancels meetings",
    further="also in other people's calendars",
    examples={"Is anything on tomorrow?": ["calendar: List tomorrow's events"]},
)


@APP.reads
def list_events(workspace: Workspace, date: str = "", person: str = "") -> str:
    """The user's events. date: as in Friday or 2026-03-05. person: empty for the user."""
    meetings = _on(workspace, _load(workspace, workspace.person(person)), date)
    return "\n".join(map(str, meetings)) or "No events."


@APP.writes
def create_event(workspace: Workspace, title: str, start: str, end: str) -> str:
    """start, end: as in Friday 15:00, or 2026-03-05 15:00."""
    meeting = _meeting(workspace, title, start, end)
    others = _load(workspace, workspace.user)
    if meeting in others:
        raise ToolError(f"That event already exists: {meeting}")
    _save(workspace, [*others, meeting])
    return f"Created {meeting}{_overlaps(meeting, others)}"


@APP.writes
def move_event(workspace: Workspace, title: str, new_start: str, old_date: str = "") -> str:
    """title: from list_events. new_start: as in Friday 15:00. old_date: only if titles repeat."""
    meeting, others = _take(workspace, title, old_date)
    try:
        moved = meeting.moved_to(read_moment(new_start, workspace.now.date(), meeting.start.date()))
    except OverflowError:
        raise ToolError("That event lasts too long to be moved.") from None
    _save(workspace, [*others, moved])
    return f"Moved to {moved}{_overlaps(moved, others)}"


@APP.writes
def delete_event(workspace: Workspace, title: str, date: str = "") -> str:
    """title: from list_events. date: its day, if titles repeat."""
    meeting, others = _take(workspace, title, date)
    _save(workspace, others)
    return f"Deleted {meeting}"


@APP.extended
@APP.writes
def create_event_for(workspace: Workspace, people: str, title: str, start: str, end: str) -> str:
    """In the calendars of these people. people: first names."""
    meeting = _meeting(workspace, title, start, end)
    calendars = {person: _load(workspace, person) for person in workspace.persons(people)}
    for person, others in calendars.items():
        _save(workspace, [*(other for other in others if other != meeting), meeting], person)
    names = (f"{person}{_overlaps(meeting, others)}" for person, others in calendars.items())
    return f"Created {meeting} for {', '.join(names)}"


def calendar_path(person: str) -> str:
    return f"calendar/{person}.ics"


def _load(workspace: Workspace, person: str) -> list[Meeting]:
    path = calendar_path(person)
    return read_meetings(workspace.read(path)) if path in workspace.paths("calendar") else []


def _save(workspace: Workspace, meetings: list[Meeting], person: str = "") -> None:
    workspace.write(calendar_path(person or workspace.user), write_meetings(meetings))


def _meeting(workspace: Workspace, title: str, start: str, end: str) -> Meeting:
    begins = read_moment(start, workspace.now.date())
    ends = read_moment(end, workspace.now.date(), begins.date())
    if ends <= begins:
        raise ToolError("end must be after start.")
    return Meeting(begins, ends, single_line("title", title))


def _on(workspace: Workspace, meetings: list[Meeting], date: str) -> list[Meeting]:
    if date.lower() in ("", "all"):
        return meetings
    day = read_day(date, workspace.now.date())
    return [meeting for meeting in meetings if meeting.start.date() == day]


def _take(workspace: Workspace, title: str, date: str) -> tuple[Meeting, list[Meeting]]:
    """The one event that is meant, and the rest of the calendar."""
    wanted = single_line("title", title).casefold().removesuffix(" meeting")
    meetings = _load(workspace, workspace.user)
    near = [m for m in meetings if wanted in m.title.casefold()]
    near = [m for m in near if m.title.casefold() == wanted] or near
    if not near:
        listed = _on(workspace, meetings, date) or meetings
        raise ToolError(f"No event has that title. There are: {'; '.join(map(str, listed))}")
    found = _on(workspace, near, date)
    if len(found) > 1 and ":" in date:
        found = [m for m in found if m.start == read_moment(date, workspace.now.date())]
    if len(found) != 1:
        raise ToolError(
            f"Give the day and time at which it is now, out of: {'; '.join(map(str, near))}"
        )
    meetings.remove(found[0])
    return found[0], meetings


def _overlaps(meeting: Meeting, others: list[Meeting]) -> str:
    titles = [o.title for o in others if o.start < meeting.end and meeting.start < o.end]
    return f" (overlaps {', '.join(titles)})" if titles else ""
