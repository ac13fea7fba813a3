"""Getting the local model: its publisher's GGUF file, or else its weights, converted once."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from legomem_core.models.home import model_folder
from legomem_core.models.local.download import HubTroubleError, Remote, download, find
from legomem_core.models.local.model_file import CONVERTED, PUBLISHED, model_file
from legomem_core.records.errors import ModelError

Report = Callable[[str, int, int], None]
"""Told the stage, and how much of it is done. It may raise to stop; downloads are kept."""

GGUF_REPOSITORY, GGUF_FILE = "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"
WEIGHTS_REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
WEIGHTS_FILES = (
    "config.json",
    "tokenizer.json",
    "model-00001-of-00002.safetensors",
    "model-00002-of-00002.safetensors",
)
_CONVERTED_SHARE = 0.31
"""The size of the converted file against that of the weights."""
_MB = 1_000_000


@dataclass(frozen=True)
class Plan:
    downloads: list[Remote]
    weights: Path | None
    """The folder to convert from, unless the GGUF file can be had."""

    @property
    def bytes_to_fetch(self) -> int:
        return sum(remote.missing(_downloads()) for remote in self.downloads)

    @property
    def bytes_needed(self) -> int:
        if self.weights is None:
            return self.bytes_to_fetch
        size = sum(remote.size for remote in self.downloads) or sum(
            (self.weights / name).stat().st_size for name in WEIGHTS_FILES
        )
        return self.bytes_to_fetch + int(size * _CONVERTED_SHARE)


def plan_preparation() -> Plan:
    """Asks the hub for sizes, and fetches nothing."""
    try:
        return Plan([find(GGUF_REPOSITORY, GGUF_FILE)], None)
    except ModelError as error:
        if cached := _weights_in_hub_cache():
            return Plan([], cached)
        if isinstance(error, HubTroubleError):  # no reason to fetch three times as much
            raise
        return Plan([find(WEIGHTS_REPOSITORY, name) for name in WEIGHTS_FILES], _downloads())


def prepare_model(plan: Plan, report: Report) -> Path:
    try:
        _downloads().mkdir(parents=True, exist_ok=True)
        with FileLock(model_folder() / "prepare.lock", timeout=0):
            file = model_file() or _carry_out(plan, report)
            shutil.rmtree(_downloads())
            return file
    except Timeout:
        raise ModelError("Another process is preparing the local model. Wait for it.") from None
    except OSError as error:
        cause = error.strerror or error
        raise ModelError(f"The model cannot be written to {model_folder()}: {cause}.") from None


def gigabytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB"


def _carry_out(plan: Plan, report: Report) -> Path:
    draft = _downloads() / CONVERTED
    draft.unlink(missing_ok=True)
    _require_space(plan.bytes_needed)
    _fetch(plan.downloads, report)
    if plan.weights is None:
        return (_downloads() / GGUF_FILE).replace(model_folder() / PUBLISHED)
    from legomem_core.models.local.convert import convert

    stage = "Converting SmolLM3-3B (%)"
    convert(plan.weights, draft, lambda done, total: report(stage, 100 * done // total, 100))
    return draft.replace(model_folder() / CONVERTED)


def _fetch(remotes: list[Remote], report: Report) -> None:
    total, before = sum(remote.size for remote in remotes), 0

    def arrived(size: int) -> None:
        report("Downloading SmolLM3-3B (MB)", (before + size) // _MB, total // _MB)

    for remote in remotes:
        download(remote, _downloads(), arrived)
        before += remote.size


def _require_space(needed: int) -> None:
    free = shutil.disk_usage(model_folder()).free
    if free < needed:
        raise ModelError(
            f"The local model needs {gigabytes(needed)} in {model_folder()}, which has "
            f"{gigabytes(free)} free. Make room, or set LEGOMEM_MODELS to another folder."
        )


def _weights_in_hub_cache() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    files = [try_to_load_from_cache(WEIGHTS_REPOSITORY, name) for name in WEIGHTS_FILES]
    return Path(str(files[0])).parent if all(isinstance(file, str) for file in files) else None


def _downloads() -> Path:
    return model_folder() / "downloads"
