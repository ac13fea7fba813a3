"""`ui`."""

import os
import sys

import click

from legomem_core.bank.files import APP_FOLDER
from legomem_core.bank.locations import bank_folder
from legomem_core.cli.common import chosen_folder, warn
from legomem_core.store.store import Store

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: the first free from 8501.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def ui(port: int | None, host: str) -> None:
    """Start the app."""
    from streamlit.web.cli import main as streamlit

    folder = bank_folder(chosen_folder())
    Store(folder)  # a folder that is no bank is refused here, not in the browser
    os.environ["LEGOMEM_BANK"] = str(folder)
    flags = [f"--server.address={host}"]
    if port:
        flags.append(f"--server.port={port}")
    if host in _LOOPBACK:  # so that no web page can reach the app through a name of its own
        flags += [f"--server.allowedHosts={name}" for name in ("127.0.0.1", "localhost", "[::1]")]
    else:
        warn(f"The app has no sign-in: whoever can reach {host} can read and change your banks.")
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    streamlit()
