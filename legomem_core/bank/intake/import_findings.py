"""What an import found, and what it did."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from legomem_core.extract.episodes.suggested_outcomes import suggestions_for
from legomem_core.ingest.import_problem import Problem
from legomem_core.records.strings import counted
from legomem_core.records.trajectory import Account, Outcome, Trajectory, listed_counts

_EXAMPLES, _ROLES_KEPT = 3, 100


@dataclass
class Found:
    """What was understood of the runs in one format."""

    runs: int = 0
    tool_calls: int = 0
    roles: dict[str, None] = field(default_factory=dict)
    tasks: list[str] = field(default_factory=list)
    """The first few."""


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    purged: int = 0
    """Left out because they were purged from this bank."""
    outcomes: Counter[str] = field(default_factory=Counter)
    """Of all trajectories read from logs, new or not."""
    tool_calls: int = 0
    problems: list[Problem] = field(default_factory=list)
    formats: dict[str, Found] = field(default_factory=lambda: defaultdict(Found))
    judged: int = 0
    """Trajectories that got their outcome from the file of outcomes."""
    judged_as: Counter[str] = field(default_factory=Counter)
    """What that file says of them."""
    episodes: int = 0
    """In the `sessions` that were cut."""
    sessions: int = 0
    suggested: int = 0
    """Episodes and runs without an outcome, for which their log suggests one."""
    superseded: int = 0
    """Earlier forms of logs that have grown."""
    better_readings: int = 0
    """Runs in the bank whose logs are read otherwise today. `reread` of them were replaced."""
    reread: int = 0
    read: int = 0
    """Messages, items and spans. So too the next two, which are by cause."""
    passed_over: Counter[str] = field(default_factory=Counter)
    not_understood: Counter[str] = field(default_factory=Counter)
    more_notes: int = 0
    """Beyond those in `problems`, which holds every refusal but only the first notes."""
    exports: dict[str, str] = field(default_factory=dict)
    """What came of each file that `export` wrote."""

    @property
    def refused(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.refused]

    def count(self, run: Trajectory, outcome: Outcome) -> None:
        found, calls = self.formats[run.format], run.tool_calls
        found.runs += 1
        found.tool_calls += calls
        if len(found.roles) < _ROLES_KEPT:
            found.roles |= dict.fromkeys(run.roles)
        if len(found.tasks) < _EXAMPLES and run.task not in found.tasks:
            found.tasks.append(run.task)
        self.tool_calls += calls
        self.outcomes[outcome] += 1
        self.sessions += bool(run.episodes)
        self.episodes += len(run.episodes)
        if outcome == "unknown":
            self.suggested += len(suggestions_for(run))
        if run.account:
            self.read += run.account.read
            self.passed_over.update(run.account.passed_over)
            self.not_understood.update(run.account.not_understood)

    def remarks(self) -> list[str]:
        """Sentences on what else the import found."""
        account = Account(
            read=self.read, passed_over=self.passed_over, not_understood=self.not_understood
        )
        said = {
            account_in_words(account): self.passed_over or self.not_understood,
            f"Cut {counted(self.sessions, 'long session')} into {self.episodes:,} episodes.": (
                self.sessions
            ),
            f"A log that grew supersedes {counted(self.superseded, 'earlier form')}.": (
                self.superseded
            ),
            f"Took today's reading of {counted(self.reread, 'run')}. Units that a curator has "
            "worked on stay, with a proposal where they would differ.": self.reread,
        }
        return [sentence for sentence, holds in said.items() if holds]

    @property
    def verdicts(self) -> str:
        return f"{self.judged_as['success']:,} passed, {self.judged_as['failure']:,} failed"


def account_in_words(account: Account) -> str:
    kinds = {"passed over": account.passed_over, "not understood": account.not_understood}
    parts = [f"{sum(c.values()):,} {kind} ({listed_counts(c)})" for kind, c in kinds.items() if c]
    return f"Messages and items: {'; '.join([f'{account.read:,} read', *parts])}."
