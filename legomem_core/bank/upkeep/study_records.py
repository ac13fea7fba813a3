"""Where a bank keeps its studies, as far as a purge has to know."""

import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from legomem_core.store.store import Store

MANIFEST, RECORDS, MEMORY = "manifest.json", "records", "memory.json.gz"


def studies_folder(store: Store) -> Path:
    return store.folder / "studies"


def studies_holding(store: Store, unit_ids: Collection[str]) -> list[str]:
    """By name, or by path if elsewhere in the bank. A manifest lists the ids of its units."""
    return sorted(
        folder.name if folder.parent == studies_folder(store) else str(folder)
        for folder in study_folders(store)
        if (folder / RECORDS).exists() and _lists_any(folder / MANIFEST, unit_ids)
    )


def study_folders(store: Store) -> set[Path]:
    """`--out` may name any folder in the bank. There a study is known by its memory, since a
    manifest and records alone may be the user's own."""
    found = {manifest.parent for manifest in studies_folder(store).glob(f"*/{MANIFEST}")}
    for parent, _, files in os.walk(store.folder):
        if MEMORY in files and Path(parent).name == RECORDS and Path(parent) != store.folder:
            found.add(Path(parent).parent)
    return found


def _lists_any(manifest: Path, unit_ids: Collection[str]) -> bool:
    try:
        memory = json.loads(manifest.read_bytes())["memory"]
        return bool(memory) and any(unit_id in unit_ids for unit_id in memory["units"])
    except (OSError, ValueError, KeyError, TypeError):
        return True  # A study that cannot say what it holds may hold them.


def destroy_records(store: Store, name: str) -> None:
    """Its memory, prompts and cached replies. Its figures stay."""
    shutil.rmtree(studies_folder(store) / name / RECORDS)
