"""`ui`."""

import os
import secrets
import sys

import click

from legomem_core.bank.locations import require_bank
from legomem_core.bank.shipped_files import APP_FOLDER
from legomem_core.cli.common import open_bank, ready_folder, warn
from legomem_core.records.read_only import VARIABLE, is_read_only

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: the first free from 8501.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--read-only", is_flag=True, help="For a public demo: nothing can be changed or run.")
def ui(port: int | None, host: str, read_only: bool) -> None:
    """Start the app.

    Beyond loopback it asks for the token in LEGOMEM_TOKEN, or for one that it makes and prints.
    """
    from streamlit.web.cli import main as streamlit

    folder = ready_folder()
    require_bank(folder)  # refused here, not in the browser
    os.environ["LEGOMEM_BANK"] = str(folder)
    flags = [f"--server.address={host}"]
    if read_only or is_read_only():
        os.environ.pop(VARIABLE, None)
        open_bank()  # the demo is filled while that is still allowed
        os.environ[VARIABLE] = "1"
        flags += ["--server.maxUploadSize=1", "--client.showErrorDetails=none"]
    if port:
        flags.append(f"--server.port={port}")
    if host in _LOOPBACK:  # so that no web page can reach the app through a name of its own
        flags += [f"--server.allowedHosts={name}" for name in ("127.0.0.1", "localhost", "[::1]")]
    elif not is_read_only() and not os.environ.get("LEGOMEM_TOKEN", "").strip():
        os.environ["LEGOMEM_TOKEN"] = secrets.token_urlsafe(18)
        warn(f"Sign in with this token: {os.environ['LEGOMEM_TOKEN']}")
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    streamlit()
