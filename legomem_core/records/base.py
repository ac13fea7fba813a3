"""What all records have in common."""

import uuid
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

ORCHESTRATOR = "orchestrator"


class Record(BaseModel):
    """An immutable value. Change one with `model_copy(update=...)`."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def new_id(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex[:16]}"


def now() -> datetime:
    return datetime.now(UTC)
