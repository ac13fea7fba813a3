"""Where this user's settings, banks and models are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def home() -> Path:
    """Settings and banks. `LEGOMEM_HOME` moves them."""
    return Path(os.environ.get("LEGOMEM_HOME") or user_data_path("legomem"))


def model_folder() -> Path:
    """Models that can be fetched or built again. `LEGOMEM_MODELS` moves them."""
    return Path(os.environ.get("LEGOMEM_MODELS") or user_cache_path("legomem") / "models")
