"""What pydantic refused, for a person."""

from pydantic import ValidationError

from legomem_core.records.strings import one_line


def first_problem(error: ValidationError) -> str:
    """As in 'limits.steps: Input should be a valid integer'."""
    first = error.errors()[0]
    where = one_line(".".join(map(str, first["loc"])), 80)
    what = "No such setting" if first["type"] == "extra_forbidden" else first["msg"]
    return ": ".join(filter(None, [where, what.removeprefix("Value error, ")]))
