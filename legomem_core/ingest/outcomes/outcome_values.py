"""What a log says about how a run ended."""

from collections.abc import Sequence
from typing import Any

from legomem_core.records.strings import compact_json, one_line, storable
from legomem_core.records.trajectory import Outcome

FIELDS = ("success", "reward", "outcome", "passed")
_WORDS: dict[str, Outcome] = {
    **dict.fromkeys(("true", "yes", "y", "pass", "passed", "ok"), "success"),
    **dict.fromkeys(("success", "successful", "succeeded", "resolved", "correct"), "success"),
    **dict.fromkeys(("wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"), "success"),
    **dict.fromkeys(("falsch", "faux", "falso", "onwaar", "unresolved", "incorrect"), "failure"),
    **dict.fromkeys(("false", "no", "n", "fail", "failed", "failure"), "failure"),
}


def read_outcome(run: dict[str, Any], fields: Sequence[str] = FIELDS) -> tuple[Outcome, str]:
    """The outcome and the reason for it. Only a plain, undisputed yes is a success."""
    stated = {field: run[field] for field in fields if run.get(field) not in (None, "")}
    if not stated:
        return "unknown", "the log gives no outcome"
    said = storable(", ".join(f"{k}: {one_line(compact_json(v), 40)}" for k, v in stated.items()))
    outcomes = {meaning(value) for value in stated.values()}
    if "unknown" in outcomes:
        return "unknown", f"neither a full success nor a failure ({said})"
    if len(outcomes) > 1:
        return "unknown", f"the log contradicts itself ({said})"
    return outcomes.pop(), said


def meaning(value: Any) -> Outcome:
    if isinstance(value, bool):
        return "success" if value else "failure"
    word = str(value).strip().lower()
    try:
        number = float(word.removesuffix("%").replace(",", ".")) / (100 if "%" in word else 1)
    except ValueError:
        return _WORDS.get(word, "unknown")
    if abs(number - 1) < 1e-6:
        return "success"
    return "failure" if number == 0 else "unknown"
