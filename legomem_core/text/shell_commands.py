"""Commands that a message tells the user to run, written so that they can be pasted."""

import os
import shlex
import sys
from importlib import metadata, util
from pathlib import Path


def quoted(argument: str) -> str:
    return f'"{argument}"' if os.name == "nt" else shlex.quote(argument)


def install_command(extra: str) -> str:
    """Adds an extra to the Python that is running, wherever this package came from.

    It names the extra's own packages. On the public index, `legomem` is not this project.
    """
    python = sys.executable if os.name == "nt" else quoted(sys.executable)
    has_pip = util.find_spec("pip")  # an environment that uv made has none
    start = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
    return " ".join([start, *map(quoted, _packages_of(extra))])


def _packages_of(extra: str) -> list[str]:
    try:
        required = [line.partition(";") for line in metadata.requires("legomem") or ()]
    except metadata.PackageNotFoundError:  # run from a clone that was never installed
        return [f"{Path(__file__).resolve().parents[2]}[{extra}]"]
    wanted = f"extra == '{extra}'"
    return [name.strip() for name, _, marker in required if wanted in marker.replace('"', "'")]
