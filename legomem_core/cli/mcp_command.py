"""`mcp`."""

import click

from legomem_core.cli.common import open_bank


@click.command()
@click.option("--scope", default="", help="As `user:ana, team:sales`. Runs get the first.")
@click.option("--mask", is_flag=True, help="Hide personal data and keys in proposed units.")
def mcp(scope: str, mask: bool) -> None:
    """Serve the bank to agents over MCP, on standard input and output.

    They can retrieve approved memory, record a run and report its outcome. They cannot approve.
    """
    from legomem_core.cli.mcp_server import mcp_server

    mcp_server(open_bank(), scope=scope, mask=mask).run()
