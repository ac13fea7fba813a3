"""Asking the Hugging Face hub about a file, and telling its passing trouble from a refusal."""

import time
from typing import Any

PAUSES = (1.0, 2.0)
"""Seconds before the second and the third try. The client's own retries take minutes."""


def file_metadata(repository: str, name: str, *, patient: bool = False, **how: Any) -> Any:
    """A busy hub is asked again. A silent one only by the patient: a search cannot wait for it."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(repository, name)
    for pause in PAUSES:
        try:
            return get_hf_file_metadata(url, **how)
        except Exception as error:  # the client raises its transport's errors as they come
            if not (is_passing(error) if patient else _is_busy(error)):
                raise
        time.sleep(pause)
    return get_hf_file_metadata(url, **how)


def is_passing(error: Exception) -> bool:
    import httpx2

    return _is_busy(error) or isinstance(error, httpx2.TransportError)


def _is_busy(error: Exception) -> bool:
    status: int = getattr(getattr(error, "response", None), "status_code", 0)
    return status == 429 or status >= 500
