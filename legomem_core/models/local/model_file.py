"""Where the local model is kept."""

from pathlib import Path

from legomem_core.models.home import model_folder

PUBLISHED = "SmolLM3-3B-Q4_K_M.gguf"
CONVERTED = "SmolLM3-3B-Q4_0.gguf"


def model_file() -> Path | None:
    """A file gets one of these names only once it is whole."""
    files = (model_folder() / name for name in (PUBLISHED, CONVERTED))
    return next((file for file in files if file.is_file()), None)
