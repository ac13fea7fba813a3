"""A user's own suite or agent, named as `module:name`."""

import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from legomem_core.records.errors import LegomemError
from legomem_core.records.read_only import refuse_if_read_only

IMPORT_PATH = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


def imported(path: str) -> Any:
    """That runs the module's code. It is looked for in the working folder too."""
    refuse_if_read_only()
    module, _, name = path.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(import_module(module), name)
    except Exception as error:
        raise LegomemError(f"{path} cannot be imported: {type(error).__name__}: {error}") from error
