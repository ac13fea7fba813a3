"""Finding out quickly whether a model is here or can be fetched."""

import time
from pathlib import Path

from legomem_core.models.hub_metadata import file_metadata
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.strings import one_line

_PATIENCE_SECONDS = 3
_TRY_AGAIN_SECONDS = 60
_failures: dict[str, tuple[float, str]] = {}


def cached_snapshot(repository: str) -> Path:
    """Where the hub's cache has the model, if it does. The hub's own look-up is slow to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}"
    main = folder / "refs" / "main"
    return folder / "snapshots" / (main.read_text().strip() if main.is_file() else "main")


def derived_folder() -> Path:
    """For what is built from downloaded models, beside the hub's cache."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE) / "legomem" / "onnx"


def require_reachable(repository: str, *, afresh: bool = False) -> None:
    """The hub's client retries for minutes; a search has to know at once, and only ask once."""
    failed_at, cause = _failures.get(repository, (None, ""))
    if afresh or failed_at is None or time.monotonic() - failed_at > _TRY_AGAIN_SECONDS:
        try:
            file_metadata(repository, "config.json", timeout=_PATIENCE_SECONDS)
        except Exception as error:  # the client raises its transport's errors as they come
            cause = one_line(str(error), 120) or type(error).__name__
            _failures[repository] = (time.monotonic(), cause)
        else:
            _failures.pop(repository, None)
            return
    raise EmbedderUnavailableError(
        f"The model {repository} is not downloaded and cannot be fetched ({cause})."
    )
