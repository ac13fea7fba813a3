"""What all records have in common."""

import json
import uuid
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

from legomem_core.records.strings import storable

ORCHESTRATOR = "orchestrator"


class Record(BaseModel):
    """An immutable value. Change one with `model_copy(update=...)`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> str:
        """JSON that can be stored, whatever characters the record holds."""
        try:
            return self.model_dump_json()
        except ValueError:  # a lone surrogate
            return storable(json.dumps(self.model_dump(), ensure_ascii=False, default=str))


def new_id(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex[:16]}"


def now() -> datetime:
    return datetime.now(UTC)
