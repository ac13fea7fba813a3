"""Where a bank keeps its studies, as far as a purge has to know."""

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
        if (manifest.parent / RECORDS).exists()
        and (text := manifest.read_text("utf-8"))
        and any(f'"{unit_id}"' in text for unit_id in unit_ids)
    )


def destroy_records(store: Store, name: str) -> None:
    """Its memory, prompts and cached replies. Its figures stay."""
    shutil.rmtree(studies_folder(store) / name / RECORDS)
