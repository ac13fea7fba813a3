"""tau-bench's results. `info` holds the hidden brief and the gold answer, and is never read."""

from legomem_core.ingest.formats.plain import conversation
from legomem_core.ingest.messages.loose_values import Json
from legomem_core.ingest.parsed_run import Run


def matches(run: Json) -> bool:
    return "traj" in run


def read(run: Json) -> Run:
    return conversation(run, run["traj"], name="tau-bench")
