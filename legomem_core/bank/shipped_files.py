"""Where the files that ship with the product are, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = (_PACKAGE / "_app").is_dir()

APP_FOLDER = _PACKAGE / "_app" if _INSTALLED else _PACKAGE.parent
MANUAL_FOLDER = _PACKAGE / "_manual" if _INSTALLED else _PACKAGE.parent
DATA_FOLDER = _PACKAGE / "_data" if _INSTALLED else _PACKAGE.parent / "data"
SHIPPED_STUDIES = DATA_FOLDER / "studies"
