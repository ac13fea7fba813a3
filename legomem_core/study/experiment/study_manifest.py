"""What a study ran with, and a line for each of its runs. Neither holds a unit's or task's text."""

import hashlib
import subprocess
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from legomem_core.records.base import Record, now
from legomem_core.records.runs.run import Run
from legomem_core.study.experiment.study_file import Study

_PACKAGE = Path(__file__).parents[2]
_SHAPE_A_RUN = ("team", "office", "workbench", "extract", "retrieve", "text")
FORMAT = 1
Count = Annotated[int, Field(ge=0, le=10**12)]


class Code(Record):
    version: str
    commit: str
    """Empty outside a clean clone."""
    digest: str
    """Of the parts that make the prompts, tools and verdicts."""


class Listed(Record):
    level: int
    family: str
    seen: bool


class MemoryFacts(Record):
    origin: str
    digest: str
    embedder: str
    units: list[str]
    subtask_units: int


class Manifest(Record):
    format: int = FORMAT
    study: Study
    started: datetime = Field(default_factory=now)
    code: Code
    models: dict[str, tuple[str, str, str]]
    """By team: the orchestrator's, the agents' and the rewriter's."""
    tasks: dict[str, Listed] = Field(min_length=1)
    training: list[str] = []
    memory: MemoryFacts | None = None
    """None until the training tasks have run."""

    @field_validator("format")
    @classmethod
    def _known(cls, number: int) -> int:
        if number > FORMAT:
            raise ValueError("It was written by a later release")
        return number

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.models.keys() != self.study.teams.keys():
            raise ValueError("Its models are not those of the study's teams")
        return self

    def plans(self, line: "Line") -> bool:
        study = self.study
        arm = any(arm.name == line.arm for arm in study.arms)
        return (
            arm
            and line.task in self.tasks
            and line.seed in study.seeds
            and line.team in study.teams
        )

    @property
    def planned(self) -> int:
        study = self.study
        return len(self.tasks) * len(study.arms) * len(study.seeds) * len(study.teams)


Key = tuple[str, str, str, int]
"""Team, task, arm and seed."""


class Line(Record):
    task: str
    arm: str
    seed: int
    outcome: Literal["success", "failure", "error"]
    team: str = "team"
    run: str = Field(default="", pattern=r"^[^\x00]*$", max_length=60)
    scripted: bool = False
    ending: str = ""
    steps: Count = 0
    failed_steps: Count = 0
    prompt_tokens: Count = 0
    completion_tokens: Count = 0
    seconds: float = Field(default=0.0, ge=0, le=1e9)
    cached: Count = 0
    """How many of its replies came from the cache, and took no time."""
    given: list[tuple[str, str]] = []
    """Each role and unit."""

    @classmethod
    def of(cls, run: Run, team: str) -> Self:
        return cls(
            task=run.task_id,
            arm=run.arm,
            seed=run.seed,
            outcome=run.outcome if run.outcome in ("success", "failure") else "error",
            team=team,
            run=run.id,
            scripted=run.scripted,
            ending=run.ending,
            steps=run.steps,
            failed_steps=run.failed_steps,
            prompt_tokens=run.prompt_tokens,
            completion_tokens=run.completion_tokens,
            seconds=run.seconds,
            cached=sum(exchange.reply.cached for exchange in run.exchanges),
            given=list(dict.fromkeys((given.role, given.unit) for given in run.given)),
        )

    @property
    def key(self) -> Key:
        return self.team, self.task, self.arm, self.seed

    @property
    def units(self) -> list[str]:
        return list(dict.fromkeys(unit for _, unit in self.given))


@cache
def this_code() -> Code:
    files = (file for part in _SHAPE_A_RUN for file in (_PACKAGE / part).rglob("*"))
    texts = (f.read_text("utf-8") for f in sorted(files) if f.suffix in (".py", ".jinja", ".txt"))
    digest = hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
    return Code(version=_version(), commit=_commit(), digest=digest)


def _version() -> str:
    try:
        return version("legomem")
    except PackageNotFoundError:  # a clone that is not installed
        return ""


def _commit() -> str:
    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=_PACKAGE, text=True).strip()

    with suppress(OSError, subprocess.CalledProcessError):
        if (_PACKAGE.parent / ".git").exists() and not git("status", "--porcelain", "."):
            return git("rev-parse", "HEAD")
    return ""
