"""A study as its file describes it."""

import json
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from legomem_core.ingest.files.decoding import encoding_of
from legomem_core.models.chat_models import model_on, require_chat_model, require_local_model
from legomem_core.models.endpoint import OPENAI_URL, Url
from legomem_core.models.settings import Job
from legomem_core.office.catalog import SEEDS
from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.runs.run import LONE, NO_MEMORY, TEAM, AgentName, Limits
from legomem_core.records.runs.suite import OFFICE, Split
from legomem_core.records.validation import first_problem
from legomem_core.study.arms import DEFAULT, Arm
from legomem_core.study.trials import Models

LARGEST_FILE = 2_000_000
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Price = Annotated[float, Field(ge=0, le=1e6)]
# tomllib takes time and memory by the square of the number of a key's parts.
_ENDLESS_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}"""
)


class _Section(Record):
    model_config = ConfigDict(extra="forbid")


class Served(_Section):
    """A model on a server. Its key comes from Settings or the environment, never from the file."""

    model: str
    url: Url = OPENAI_URL
    price: tuple[Price, Price] | None = None
    """Dollars for a million tokens read, and written."""


ModelChoice = Literal["settings", "local"] | Served


class Team(_Section):
    orchestrator: ModelChoice = "settings"
    agents: ModelChoice = "settings"
    rewriter: ModelChoice | None = None
    """It drafts for QueryRewrite. Without one, the choice is the same as the orchestrator's."""

    @field_validator("orchestrator", "agents", "rewriter", mode="before")
    @classmethod
    def _named_or_served(cls, choice: Any) -> Any:
        """Left to the union, any slip in a table would be told as its not being "settings"."""
        if isinstance(choice, dict):
            return Served.model_validate(choice)
        if not isinstance(choice, Served) and choice not in ("settings", "local", None):
            raise ValueError('Write "settings", "local", or a table with `model` and `url`')
        return choice

    def models(self) -> Models:
        rewriter = self.rewriter or self.orchestrator
        return Models(
            _model(self.orchestrator, "orchestrator"),
            _model(self.agents, "agents"),
            _model(rewriter, "rewriter"),
        )


class Tasks(_Section):
    suite: str = OFFICE
    split: Split = "test"
    families: Literal["seen", "unseen", "all"] = "all"
    """By whether the memory has a unit from the family."""
    levels: list[int] = []
    per_family: int = Field(default=1, ge=1, le=100)
    """In the office, which generates its tasks."""
    first: int | None = Field(default=None, ge=1)
    ids: list[str] = Field(default=[], max_length=10_000)
    """Exactly these, whatever their split."""


class MemoryPlan(_Section):
    source: Literal["bank", "references", "own-runs"] = "bank"
    snapshot: str = ""
    """Of the bank. Empty for its approved units at the start."""
    seeds: list[int] = [0, 2]
    """Of the office's training tasks."""
    curator: Literal["rules", "llm"] = "rules"
    stream: bool = False
    """Tasks come in order, and each success joins the memory of its arm."""

    @field_validator("seeds")
    @classmethod
    def _for_training(cls, seeds: list[int]) -> list[int]:
        if not all(seed in SEEDS["train"] for seed in seeds):
            raise ValueError("Memory is made from training seeds alone, which are 0 to 99")
        return list(dict.fromkeys(seeds))


class Study(_Section):
    title: str = Field(default="", max_length=200)
    agent: AgentName = TEAM
    """Who does the tasks: the team, the lone agent, or a user's own as `module:function`."""
    tasks: Tasks = Tasks()
    arms: list[Arm] = Field(
        default=[Arm(name=NO_MEMORY), Arm(name=DEFAULT)], min_length=1, max_length=100
    )
    seeds: list[Seed] = Field(default=[0], min_length=1, max_length=100)
    """For the model. 0 takes its likeliest reply; the others sample."""
    teams: dict[str, Team] = Field(default={"team": Team()}, min_length=1, max_length=100)
    """The first also does the training tasks."""
    memory: MemoryPlan = MemoryPlan()
    options: dict[str, Any] = {}
    """Fields of `RetrievalOptions`, for every arm."""
    limits: Limits = Limits()

    @field_validator("limits", mode="before")
    @classmethod
    def _known_limits(cls, limits: Any) -> Any:
        if isinstance(limits, dict) and (unknown := limits.keys() - Limits.model_fields.keys()):
            raise ValueError(f"There is no limit {min(unknown)[:40]!r}")
        return limits

    @model_validator(mode="after")
    def _fair(self) -> Self:
        if self.limits.seconds is not None:
            raise ValueError("A study limits runs by steps and tokens, not by the clock")
        for name, limit in self.limits.model_dump(exclude={"seconds"}).items():
            if limit < 1:
                raise ValueError(f"The limit {name} is at least 1")
        if len({arm.name for arm in self.arms}) < len(self.arms):
            raise ValueError("Two arms have the same name")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("A seed is listed twice")
        if self.memory.source == "references" and self.tasks.suite != OFFICE:
            raise ValueError("Only the office's own tasks have reference solutions")
        if self.memory.snapshot and self.memory.source != "bank":
            raise ValueError('A snapshot is one of the bank: set source = "bank"')
        if self.agent != TEAM and any(arm.variant != "vanilla" for arm in self.arms):
            raise ValueError("Only the team has delegations, and so other variants than vanilla")
        Arm(name="all arms", options=self.options)
        return self

    @property
    def baseline(self) -> str:
        """The arm that the others are held against."""
        names = [arm.name for arm in self.arms]
        return NO_MEMORY if NO_MEMORY in names else names[0]

    def models_of(self, team: str) -> Models:
        own = self.agent not in (TEAM, LONE)
        return Models.from_settings(self.agent) if own else self.teams[team].models()

    def options_of(self, arm: Arm, seed: int) -> RetrievalOptions:
        return RetrievalOptions(**{"seed": seed} | self.options | arm.options)

    def arm(self, name: str) -> Arm:
        for arm in self.arms:
            if arm.name == name:
                return arm
        known = ", ".join(arm.name for arm in self.arms)
        raise LegomemError(f"This study has no arm {name!r}. It has: {known}.")


def parse_study(content: bytes, name: str) -> Study:
    """From TOML or JSON."""
    if len(content) > LARGEST_FILE:
        raise LegomemError(f"{name} is larger than a study file may be (2 MB).")
    try:
        return Study.model_validate(_fields(content))
    except ValidationError as error:
        raise LegomemError(f"{name} is refused. {first_problem(error)}.") from None
    except RecursionError:
        raise LegomemError(f"{name} is nested too deeply to be a study.") from None
    except UnicodeError:
        raise LegomemError(f"{name} holds text that is not Unicode. Save it as UTF-8.") from None
    except ValueError as error:
        raise LegomemError(f"{name} cannot be read as TOML or JSON: {error}.") from None


def read_study(file: Path) -> Study:
    try:
        with file.open("rb") as stream:
            return parse_study(stream.read(LARGEST_FILE + 1), file.name)
    except OSError as error:
        raise LegomemError(f"{file} cannot be read: {error.strerror}.") from None


def _fields(content: bytes) -> Any:
    text = re.sub(r"\r\n?", "\n", content.decode(encoding_of(content)))
    if _ENDLESS_KEY.search(text):
        raise RecursionError
    fields = json.loads(text) if text.lstrip().startswith("{") else _toml(text)
    if not fields:
        raise ValueError("it is empty")
    json.dumps(fields, default=str, ensure_ascii=False).encode()  # JSON can spell half a character
    return fields


def _toml(text: str) -> dict[str, Any]:
    """A sign that came with pasted text is named. The line is not quoted: it may hold a key."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        sign = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        if sign.isascii() and sign != "`":
            raise
        name = "a code fence" if sign == "`" else unicodedata.name(sign, ascii(sign))
        raise ValueError(f"{error}, where it has {name}") from None


def _model(choice: ModelChoice, job: Job) -> ChatModel:
    if isinstance(choice, Served):
        return model_on(choice.url, choice.model)
    return require_local_model() if choice == "local" else require_chat_model(job)
