import logging
from contextlib import suppress

import click

from searchport.cli.environment import run, variables
from searchport.cli.main import env_file_option
from searchport.runtime import Runtime
from searchport.util.startup import import_sdk, paused_gc


@click.command()
@click.option("--transport", type=click.Choice(["http", "stdio"], case_sensitive=False), help="Default: http.")
@click.option("--host", help="Default: 127.0.0.1. Any other address needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8080.")
@click.option("--auth-token", help="Require this key. SERPER_MCP_AUTH_TOKEN keeps it out of shell history.")
@env_file_option
def serve(**options: object) -> None:
    given = {f"SERPER_MCP_{name.upper()}": str(value) for name, value in options.items() if value not in (None, "")}
    with suppress(KeyboardInterrupt):
        run(_serve, variables() | given)


async def _serve(runtime: Runtime) -> None:
    with paused_gc():
        import_sdk()
        from searchport.server.local import serve_http, serve_stdio
        from searchport.tools.catalog import menu

        # A bad setting stops start-up, and not the first call.
        menu(runtime.settings.search_tools)
        await runtime.services()
    logging.getLogger("searchport").setLevel(runtime.settings.log_level)
    if runtime.settings.serper_mcp_transport == "stdio":
        await serve_stdio(runtime)
    else:
        await serve_http(runtime, lambda line: click.echo(line, err=True))
