"""The addresses of colleagues."""

from legomem_core.workbench.filters import containing
from legomem_core.workbench.tables import ADDRESSES, State, require
from legomem_core.workbench.tools import App

APP = App("company_directory", "Finds a colleague's email address")


@APP.reads
def find_email_address(state: State, name: str) -> list[str | None]:
    """A colleague's address, from the first or the last name."""
    require("Name not provided.", name)
    return [row[ADDRESSES.key] for row in containing(state[ADDRESSES.name], name, ADDRESSES.key)]
