"""What the columns of a file of outcomes mean. What is not plain from a column's name and values,
the user has to state."""

import operator
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Self

from legomem_core.ingest.outcomes.outcome_values import (
    FIELDS,
    as_written,
    number_in,
    truth_in,
    word_in,
)
from legomem_core.ingest.parsed_run import ID_FIELDS
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Outcome

IdKind = Literal["run", "file", "task"]

ID_KINDS: dict[str, IdKind] = {
    **dict.fromkeys((*ID_FIELDS, "trajectory", "run", "session", "trace", "simulation_id"), "run"),
    **dict.fromkeys(("file", "filename", "file_name", "path", "log", "trial_name"), "file"),
    **dict.fromkeys(("task_id", "question_id", "task", "name"), "task"),
}
"""What a column of ids may be called, the most telling first, and what it then names."""
KEY, VALUE = "key", "value"
"""The two columns of a file that has no names for them."""

_PLAIN = (*FIELDS, "is_correct", "correct", "resolved", "successful", "succeeded", "pass")
_VAGUE = ("result", "verdict", "label", "score", "status", VALUE)
_TRUE_IS_SUCCESS = (*_PLAIN, "result", "verdict", "score", VALUE)
_ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_RULE = re.compile(r"([^<>=!]+)(>=|<=|!=|==|=|>|<)(.*)", re.DOTALL)
_BLANKS = ("", "n/a", "na", "nan", "none", "null", "-", "?", "unknown")


class UnclearOutcomesError(LegomemError):
    """The user has to say which values mean success."""

    def __init__(self, message: str, columns: Mapping[str, Sequence[str]]) -> None:
        super().__init__(message)
        self.columns = columns
        """Those that might hold the outcomes, the likeliest first, with some of their values."""


@dataclass(frozen=True)
class SuccessIf:
    """The user's word on a column, as in `exit_code=0`, `score>=4` or `state=done|merged`."""

    column: str
    relation: str
    value: str

    @classmethod
    def parse(cls, rule: str) -> Self:
        found = _RULE.fullmatch(rule.strip())
        if not found or (found[2] in _ORDERS and number_in(found[3]) is None):
            raise LegomemError(
                f"{one_line(rule, 60)!r} does not say what a success is. Write it in quotes, as in "
                '"exit_code=0", "failed=false" or "score>=4".'
            )
        return cls(column_key(found[1]), found[2].replace("==", "="), found[3].strip())

    def __str__(self) -> str:
        return f"{self.column}{self.relation}{self.value}"

    def judge(self, value: Any) -> tuple[Outcome, str]:
        """A blank, or a value of another type than the rule's, decides nothing."""
        said, holds = f"{self.column}: {as_written(value)}", self._holds(value)
        if holds is None:
            return "unknown", f"{self} cannot be told of it ({said})"
        return "success" if holds else "failure", f"{said}, where success is {self}"

    def _holds(self, value: Any) -> bool | None:
        if self.relation in _ORDERS:
            number, bound = number_in(value), number_in(self.value)
            return None if number is None else bool(_ORDERS[self.relation](number, bound or 0))
        found, wanted = _typed(value), [_typed(each) for each in self.value.split("|")]
        comparable = "" in wanted or (found != "" and type(found) in map(type, wanted))
        return (found in wanted) == (self.relation == "=") if comparable else None


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Alike for `Run ID`, `runId` and `run_id`."""
    parted = re.sub(r"(?<=[a-z])(?=I[dD]\b)", "_", name.strip())
    return "_".join(re.findall(r"[^\W_]+", parted.casefold()))


def outcome_columns(names: Collection[str]) -> list[str]:
    plain = [name for name in _PLAIN if name in names]
    return plain or [name for name in _VAGUE if name in names][:1]


def is_plain(column: str, values: Collection[Any]) -> bool:
    """0 is success for an exit code, true is failure under `failed`, and 1 is the worst of five
    stars. So numbers and truth values count only under a name and on a scale that settle it."""
    numbers = [number for value in values if (number := number_in(value)) is not None]
    if any(truth_in(value) is not None for value in values) and column not in _TRUE_IS_SUCCESS:
        return False
    if not numbers:
        return True
    is_share = column == "score" and (min(numbers) < 1 or any("%" in str(v) for v in values))
    return max(numbers) < 1 + 1e-6 and (column in _PLAIN or is_share)


def _typed(value: Any) -> float | str:
    if (truth := truth_in(value)) is not None:
        return float(truth)
    if (number := number_in(value)) is not None:
        return number
    return "" if word_in(value) in _BLANKS else word_in(value)
