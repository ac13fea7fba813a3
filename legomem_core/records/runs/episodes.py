"""An episode of a long session as a run of its own. It is a view: the session is stored whole."""

from legomem_core.records.trajectory import Episode, Event, Trajectory

EARLIER = "Known from earlier in the session:"


def episode_id(trajectory_id: str, number: int) -> str:
    return f"{trajectory_id}.{number}"


def whole_id(run_id: str) -> str:
    """Of the trajectory that an episode is part of. Any other id stays as it is."""
    whole, _, number = run_id.rpartition(".")
    return whole if whole and number.isdecimal() else run_id


def runs_in(trajectory: Trajectory) -> list[Trajectory]:
    """Its episodes, or itself if it has none."""
    episodes = [episode for episode in trajectory.episodes if episode.start < episode.end]
    return [as_run(trajectory, episode) for episode in episodes] or [trajectory]


def as_run(trajectory: Trajectory, episode: Episode) -> Trajectory:
    """Opened by the session's system prompt, and by what the episode knew from before it."""
    events = trajectory.events
    asked = next((i for i, event in enumerate(events) if event.kind == "user"), 0)
    opening = [e for e in events[: min(asked, episode.start)] if e.kind == "system" and not e.mark]
    if episode.known:
        text = "\n".join([EARLIER, *episode.known])
        opening.append(Event(kind="system", role="system", text=text))
    shift = len(opening) - episode.start

    def moved(event: Event) -> Event:
        if event.call is None:
            return event
        call = event.call + shift if event.call >= episode.start else None
        return event.model_copy(update={"call": call})

    own = list(map(moved, events[episode.start : episode.end]))
    if own and own[-1].kind == "message" and not own[-1].tool:
        own[-1] = own[-1].model_copy(update={"kind": "answer"})
    account = trajectory.account and trajectory.account.model_copy(update={"undone_calls": 0})
    return trajectory.model_copy(
        update={
            "id": episode_id(trajectory.id, episode.number),
            "task": episode.task,
            "events": opening + own,
            "episodes": [],
            "account": account,
        }
    )
