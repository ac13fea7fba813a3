"""Where a bank keeps its studies, as far as a purge has to know."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path

from legomem_core.store.store import Store

MANIFEST, RECORDS, MEMORY = "manifest.json", "records", "memory.json.gz"


def studies_folder(store: Store) -> Path:
    return store.folder / "studies"


def studies_holding(store: Store, unit_ids: Collection[str]) -> list[str]:
    """By name. A manifest lists the ids of its study's units."""
    return sorted(
        manifest.parent.name
        for manifest in studies_folder(store).glob(f"*/{MANIFEST}")
        if (manifest.parent / RECORDS).exists() and _lists_any(manifest, unit_ids)
    )


def _lists_any(manifest: Path, unit_ids: Collection[str]) -> bool:
    try:
        memory = json.loads(manifest.read_bytes())["memory"]
        return bool(memory) and any(unit_id in unit_ids for unit_id in memory["units"])
    except (ValueError, KeyError, TypeError):
        return True  # A study that cannot say what it holds may hold them.


def destroy_records(store: Store, name: str) -> None:
    """Its memory, prompts and cached replies. Its figures stay."""
    shutil.rmtree(studies_folder(store) / name / RECORDS)
