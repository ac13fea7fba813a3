"""What in a log suggests how a request ended. It is never an outcome until a curator accepts it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from legomem_core.extract.episodes.session_cutting import ends_asking, works_in_files
from legomem_core.extract.tool_purpose import purpose_of, tool_words
from legomem_core.extract.tools.general_tools import commands_in, runs_tests
from legomem_core.records.runs.episodes import runs_in
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Event, Outcome, Trajectory
from legomem_core.text.reactions import suggests_correction, suggests_praise

_QUOTED = 70
_NO_RUN = re.compile(r"--(?:help|version|collect-only)\b")
_COMMIT = re.compile(r"git(?: -[Cc] \S+)* commit\b(?!.*--dry-run)")
_FAILED = re.compile(r"\b[1-9]\d* (?:failed|failing|errors?|failures?)\b|^(?:--- )?FAIL", re.M)
_PASSED = re.compile(r"\b[1-9]\d* (?:passed|passing)\b|\b0 fail|^(?:ok|OK|PASS)\b", re.M)
_NOTHING_DONE = re.compile(
    r"no tests? (?:ran|found|files)|Ran 0 tests|nothing (?:added )?to commit"
)
_WRITES_FILE = re.compile(r"sed -i|tee |apply_patch|patch |git apply|(?:cat|echo|printf)\b[^|]*>")


class Evidence(NamedTuple):
    outcome: Outcome
    """What it speaks for."""
    text: str
    is_users: bool = False


@dataclass(frozen=True)
class Suggestion:
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    """Against it too."""

    @property
    def reason(self) -> str:
        pro = [found.text for found in self.evidence if found.outcome == self.outcome]
        contra = [found.text for found in self.evidence if found.outcome != self.outcome]
        return "; ".join(pro) + (f"; although {'; '.join(contra)}" if contra else "")


def suggestions_for(trajectory: Trajectory) -> dict[str, Suggestion]:
    """By the id of each episode, or of the trajectory. A user's objection outweighs all else, and
    other evidence that disagrees suggests nothing."""
    runs, found = runs_in(trajectory), {}
    # A customer thanks the agent however it went.
    is_session = len(runs) > 1 or works_in_files(trajectory)
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        evidence = [*_interruption(run.events), *_tests(run), *_commit(run, following)]
        evidence += _reaction(run, following) if is_session else ()
        objected = any(each.is_users and each.outcome == "failure" for each in evidence)
        if objected or len({each.outcome for each in evidence}) == 1:
            outcome = "failure" if objected else evidence[0].outcome
            found[run.id] = Suggestion(outcome, tuple(evidence))
    return found


def _is_a_test(tool: str, command: str) -> bool:
    return (runs_tests(command) and not _NO_RUN.search(command)) or {"run", "tests"} <= set(
        tool_words(tool)
    )


def _after_the_work(events: Sequence[Event]) -> Sequence[Event]:
    last = max((i for i, e in enumerate(events) if e.tool and e.kind != "result"), default=None)
    return [] if last is None else events[last + 1 :]


def _interruption(events: Sequence[Event]) -> Iterator[Evidence]:
    if any(event.mark == "interrupted" for event in _after_the_work(events) or events):
        yield Evidence("failure", "the user interrupted the run", is_users=True)


def _reaction(run: Trajectory, following: Trajectory | None) -> Iterator[Evidence]:
    later = [*_after_the_work(run.events), *(following.events if following else ())]
    at = next((i for i, event in enumerate(later) if event.kind == "user"), None)
    said = "" if at is None else later[at].text
    objects = suggests_correction(said, was_asked=ends_asking(later[:at]))
    if objects or suggests_praise(said):
        quoted = f"the user said “{one_line(said, _QUOTED)}”"
        yield Evidence("failure" if objects else "success", quoted, is_users=True)


def _tests(run: Trajectory) -> Iterator[Evidence]:
    """The last run of tests, unless a file was changed after it."""
    for call, result in reversed(_answered(run)):
        commands = commands_in(call.arguments) or [""]
        if tests := [command for command in commands if _is_a_test(call.tool, command)]:
            said = f"the tests {{}} ({one_line(tests[-1], _QUOTED) or call.tool})"
            end = result.text[-4000:]
            # The exit status is that of the last command of a pipe.
            is_last = commands[-1] == tests[-1]
            if _FAILED.search(end) or (result.error and is_last):
                yield Evidence("failure", said.replace("{}", "failed", 1))
            elif (is_last or _PASSED.search(end)) and not _NOTHING_DONE.search(end):
                yield Evidence("success", said.replace("{}", "passed", 1))
            return
        if _edits(call) and not result.error:
            return


def _commit(run: Trajectory, following: Trajectory | None) -> Iterator[Evidence]:
    """After the run's last change to a file, and before the next request's first."""
    own, later = _answered(run), _answered(following) if following else []
    edited = [number for number, (call, _) in enumerate(own) if _edits(call)]
    for call, result in own[edited[-1] :] + later if edited else own:
        commits = any(map(_COMMIT.match, commands_in(call.arguments)))
        if commits and not result.error and not _NOTHING_DONE.search(result.text):
            yield Evidence("success", "a commit followed" if edited else "it made a commit")
            return
        if edited and _edits(call) and call is not own[edited[-1]][0]:
            return


def _answered(run: Trajectory) -> list[tuple[Event, Event]]:
    return [(run.events[position], result) for position, result in sorted(run.results().items())]


def _edits(call: Event) -> bool:
    if commands := commands_in(call.arguments):
        return any(map(_WRITES_FILE.match, commands)) or purpose_of(call.tool) == "change"
    return purpose_of(call.tool) == "change"
