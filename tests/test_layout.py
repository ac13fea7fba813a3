"""The package stays easy to enter."""

from pathlib import Path

import legomem_core

MOST_FILES = 16


def test_no_folder_of_the_package_is_crowded():
    folders = [file.parent for file in Path(legomem_core.__file__).parent.rglob("__init__.py")]
    counts = {folder: sum(path.is_file() for path in folder.iterdir()) for folder in folders}
    assert len(counts) > 1
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}
