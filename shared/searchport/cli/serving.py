"""`searchport serve`."""

import logging
from contextlib import suppress

import click

from searchport.api.client import Searchport
from searchport.cli.env_file import env_file_option
from searchport.cli.environment import run, variables
from searchport.util.startup import import_sdk, paused_gc, tune_for_server

# The variable that each option sets.
_VARIABLES = {
    "transport": "SERPER_MCP_TRANSPORT",
    "host": "SERPER_MCP_HOST",
    "port": "SERPER_MCP_PORT",
    "auth_token": "SERPER_MCP_AUTH_TOKEN",
    "api_key": "SERPER_API_KEY",
}


@click.command()
@click.option("--transport", type=click.Choice(["http", "stdio"], case_sensitive=False), help="Default: http.")
@click.option("--host", help="Default: 127.0.0.1. Any other address needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8080.")
@click.option("--auth-token", help="Require this key. SERPER_MCP_AUTH_TOKEN keeps it out of shell history.")
@click.option("--api-key", help="Serper's key. SERPER_API_KEY keeps it out of shell history.")
@env_file_option
def serve(**options: object) -> None:
    given = {_VARIABLES[name]: str(value) for name, value in options.items() if value not in (None, "")}
    with suppress(KeyboardInterrupt):
        run(_serve, variables() | given)


async def _serve(client: Searchport) -> None:
    tune_for_server()
    with paused_gc():
        import_sdk()
        from searchport.server.local import serve_http, serve_stdio
        from searchport.tools.catalog import menu

        # A bad setting stops start-up, and not the first call.
        menu(client.settings.search_tools)
        await client.services()
    logging.getLogger("searchport").setLevel(client.settings.log_level)
    if client.settings.is_silent:
        logging.disable()
    if client.settings.serper_mcp_transport == "stdio":
        await serve_stdio(client)
    else:
        await serve_http(client, _announce if not client.settings.is_silent else lambda line: None)


def _announce(line: str) -> None:
    click.echo(line, err=True)
