"""The package stays easy to enter."""

from pathlib import Path

import legomem_core

MOST_FILES = 16


def test_no_folder_of_the_package_is_crowded():
    folders = [file.parent for file in Path(legomem_core.__file__).parent.rglob("__init__.py")]
    counts = {folder: sum(path.is_file() for path in folder.iterdir()) for folder in folders}
    assert len(counts) > 1
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_only_one_module_touches_the_address():
    package = Path(legomem_core.__file__).parent
    files = [*package.glob("ui/**/*.py"), *package.parent.glob("pages/*.py")]
    marks = ("st.query_params", '"query-params"', "st.switch_page")
    touching = [f.name for f in files if any(mark in f.read_text("utf-8") for mark in marks)]
    assert touching == ["address.py"]
