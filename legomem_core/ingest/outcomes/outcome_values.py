"""What a log says about how a run ended."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

from legomem_core.records.strings import compact_json, one_line, storable
from legomem_core.records.trajectory import Outcome

FIELDS = ("success", "reward", "outcome", "passed")
_YES = ("true", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro")
_NO = ("false", "no", "n", "falsch", "faux", "falso", "onwaar")
_TRUTHS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
VERDICTS: dict[str, Outcome] = {
    **dict.fromkeys(("pass", "passed", "ok", "resolved", "correct"), "success"),
    **dict.fromkeys(("success", "successful", "succeeded"), "success"),
    **dict.fromkeys(("fail", "failed", "failure", "unresolved", "incorrect"), "failure"),
}
"""Words that say how a run ended, whatever their column is called."""


def read_outcome(run: dict[str, Any], fields: Sequence[str] = FIELDS) -> tuple[Outcome, str]:
    """The outcome and the reason for it. Only a plain, undisputed yes is a success."""
    stated = {field: run[field] for field in fields if run.get(field) not in (None, "")}
    if not stated:
        return "unknown", "the log gives no outcome"
    said = ", ".join(f"{field}: {as_written(value)}" for field, value in stated.items())
    outcomes = {meaning(value) for value in stated.values()}
    if "unknown" in outcomes:
        return "unknown", f"neither a full success nor a failure ({said})"
    if len(outcomes) > 1:
        return "unknown", f"the log contradicts itself ({said})"
    return outcomes.pop(), said


def meaning(value: Any) -> Outcome:
    """Under a name that means success."""
    if (truth := truth_in(value)) is not None:
        return "success" if truth else "failure"
    if (number := number_in(value)) is None:
        return VERDICTS.get(word_in(value), "unknown")
    if abs(number - 1) < 1e-6:
        return "success"
    return "failure" if number == 0 else "unknown"


def as_written(value: Any) -> str:
    return storable(one_line(compact_json(value), 40))


def word_in(value: Any) -> str:
    return "" if value is None else str(value).strip().casefold()


def truth_in(value: Any) -> bool | None:
    return _TRUTHS.get(word_in(value))


def number_in(value: Any) -> float | None:
    """With a decimal comma too. 80% is 0.8."""
    word = word_in(value)
    try:
        number = float(word.removesuffix("%").replace(",", ".")) / (100 if "%" in word else 1)
    except ValueError:
        return None
    return number if isfinite(number) else None
