"""Set up `.venv` beside this file if need be, and then:

python start.py                  start the app; further words go to `legomem ui`
python start.py test [WORDS]     run the tests; further words go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(target: str) -> None:
    """Once for each target and each state of pyproject.toml."""
    wanted = hashlib.sha256(target.encode() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    receipt = ENVIRONMENT / f"installed-{wanted[:12]}"
    if receipt.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    if not Path(PYTHON).exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", target], cwd=ROOT):
        sys.exit("The installation failed; pip says why above. Run this command again to retry.")
    receipt.touch()


def become(command: list[str]) -> None:
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(words: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"LEGOMem Studio needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    if words[:1] == ["test"]:
        install(".[dev]")
        os.chdir(ROOT)
        become([PYTHON, "-m", "pytest", *words[1:]])
    else:
        install(".")
        become([PYTHON, "-m", "legomem_core", "ui", *words])


if __name__ == "__main__":
    main(sys.argv[1:])
