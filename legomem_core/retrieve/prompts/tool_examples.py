"""Examples of one tool's use, with the error that each had to get past.

Every word shown is the unit's own, so a curator's edits and masking hold here too. The source run
only tells which of the unit's calls it was that mended the error.
"""

from collections.abc import Iterable
from functools import partial
from itertools import islice

from legomem_core.records.recall import Ask, DraftStep
from legomem_core.records.strings import compact_json, one_line
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Origin, Step
from legomem_core.retrieve.baselines.synapse import Trajectories
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.offers import Offer
from legomem_core.retrieve.prompts.render import DETAILS, SUBTASKS_HEADER, render_step
from legomem_core.retrieve.ranking.diversity import CANDIDATES, Candidate
from legomem_core.retrieve.ranking.finder import Finder
from legomem_core.text.sentences import topics


def tool_examples(finder: Finder, load: Trajectories, ask: Ask) -> Offer:
    """First those that met an error most like this one, then the nearest to the subtask."""
    if not (finder.options.tool_k and ask.tool):
        return Offer(SUBTASKS_HEADER, [], [])
    complaint = topics(ask.error[:1000])

    def likeness(found: Candidate) -> float:
        lesson = _lesson(found.entry, ask.tool)
        return len(topics(lesson) & complaint) + 0.5 if lesson else 0

    chosen = sorted(_callers(finder, ask), key=likeness, reverse=True)[: finder.options.tool_k]
    mended = [found.entry for found in chosen if likeness(found)]
    runs = load(source for entry in mended for source in entry.revision.sources) if mended else []
    mends = {origin for run in runs for origin in _mends(run, ask.tool)}
    renderings = [
        partial(_render, c.entry, ask.tool, mends, finder.options.thoughts) for c in chosen
    ]
    return Offer(SUBTASKS_HEADER, chosen, renderings)


def _callers(finder: Finder, ask: Ask) -> list[Candidate]:
    """The role's nearest subtasks that call the tool, and the nearest in whose run it failed."""
    ranking = finder.subtask_ranking(DraftStep(agent=ask.role, subtask=ask.subtask or ask.task))
    eligible, entries = finder.single_run_subtasks(ranking.shelf, ask.role), ranking.shelf.entries
    nearest = ranking.best(eligible, len(eligible))
    rows: dict[int, None] = {}
    for sign in (ask.tool, f"{ask.tool} failed"):
        stored = compact_json(sign)[1:-1]  # looked for first, so that few units are parsed
        likely = (row for row in nearest if stored in entries[row].revision.body)
        calling = (row for row in likely if _calls(entries[row], ask.tool))
        rows |= dict.fromkeys(islice(calling, CANDIDATES))
    return [Candidate(entries[row], ranking, row) for row in rows]


def _calls(entry: Entry, tool: str) -> list[Step]:
    return [step for step in entry.steps if step.kind == "call" and step.tool == tool]


def _lesson(entry: Entry, tool: str) -> str:
    """From where the reflections say that the tool failed, to the end of that sentence."""
    text = " " + " ".join(entry.unit.reflections.split())
    start, quoting = text.find(f" {tool} failed"), False
    if start < 0:
        return ""
    for end in range(start, len(text)):
        quoting = text[end] == "“" or (quoting and text[end] != "”")
        if not quoting and text[end : end + 2] == ". ":
            break
    return text[start + 1 : end + 1]


def _mends(run: Trajectory, tool: str) -> Iterable[Origin]:
    """Each call of the tool that worked where the one before it had failed."""
    results, failing = run.results(), False
    for position, event in enumerate(run.events):
        if event.kind == "call" and event.tool == tool:
            failed = bool(event.text) or (position in results and results[position].error)
            if failing and not failed:
                yield Origin(trajectory=run.id, event=position)
            failing = failed


def _render(entry: Entry, tool: str, mends: set[Origin], thoughts: bool, level: int) -> str:
    detail, calls, lesson = DETAILS[level], _calls(entry, tool), _lesson(entry, tool)
    call = next((step for step in calls if not mends.isdisjoint(step.origins)), calls[-1])
    lines = [f"Past subtask: {one_line(entry.text, detail.task)}"]
    lines += [f"Lesson: {one_line(lesson, detail.line)}"] if lesson else []
    return "\n".join([*lines, render_step(call, detail, thoughts)])
