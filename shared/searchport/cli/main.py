"""The `searchport` command. A subcommand's code is loaded only when it is used, so that `--help` is instant."""

import sys
from importlib import import_module

import click

from searchport import __version__
from searchport.cli.env_file import env_file_option
from searchport.errors import BadInput, SearchportError
from searchport.util.startup import paused_gc, tune_for_command
from searchport.util.text import safe

# Section, then command: (its module in this package, what it does).
SECTIONS = {
    "Search and read": {
        "lookup": ("tools", "Answer a question with the passages of the top pages that bear on it."),
        "search": ("tools", "Search the web, news, images, places, papers and more."),
        "scrape": ("tools", "Read a page or PDF, whole or only what answers a question."),
        "crawl": ("crawl", "Read a site: list it, ask it a question, or save its pages."),
        "research": ("tools", "Research a question and write a cited report."),
        "rag": ("tools", "Search and print chunks for a vector store."),
        "refine": ("tools", "Filter or page the results of an earlier search, free."),
        "resolve": ("tools", "Turn Google redirect links into real URLs."),
        "status": ("tools", "Show provider health and what is left of today's budget."),
    },
    "Serve and deploy": {
        "serve": ("serving", "Run the MCP server on this machine, over HTTP or stdio."),
        "setup": ("setup", "Finish a deployment: provider keys, a caller key and a test call."),
        "connect": ("clients", "Print the configuration for an MCP client."),
    },
    "Administer": {
        "config": ("config", "List, set and unset settings, here or on a stack."),
        "keys": ("keys", "Create, list, cap, revoke, export and import caller keys."),
        "usage": ("usage", "Show spend by day, key and provider."),
        "doctor": ("doctor", "Try every provider, reader and model in use, and say what to mend."),
        "providers": ("providers", "List the providers and what turns each on."),
        "cache": ("cache", "Inspect or clear cached searches and pages."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


def _load(name: str) -> click.Command:
    module, summary = COMMANDS[name]
    tune_for_command()
    with paused_gc():
        command: click.Command = getattr(import_module(f"searchport.cli.{module}"), name)
    command.help = command.help or summary
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SearchportError as error:
            failure = click.ClickException(safe(str(error)))
            failure.exit_code = 2 if isinstance(error, BadInput) else 1  # type: ignore[misc]
            raise failure from None


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog='Try: searchport lookup "How tall is the Eiffel Tower?"',
)
@click.version_option(__version__, prog_name="searchport")
@env_file_option
@click.option("--transport", type=click.Choice(["http", "stdio"], case_sensitive=False), hidden=True)
@click.option("--host", hidden=True)
@click.option("--port", type=click.IntRange(0, 65535), hidden=True)
@click.option("--auth-token", hidden=True)
@click.option("--api-key", hidden=True)
@click.pass_context
def main(ctx: click.Context, /, **options: object) -> None:
    """Web search, page reading and cited research for AI agents. It works with no account or key.

    Started by an MCP client with no command, it serves stdio.
    """
    if ctx.invoked_subcommand is None:
        _serve_or_help(ctx, options)
    elif given := [name for name, value in options.items() if value is not None]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} goes after the command")


def _serve_or_help(ctx: click.Context, options: dict[str, object]) -> None:
    """With no command it serves, since that is how clients are set up to start a stdio server."""
    from searchport.cli.environment import variables

    transport = options["transport"] or variables().get("SERPER_MCP_TRANSPORT")
    if not transport and (options["host"] or options["port"] is not None):
        transport = "http"
    if not transport and sys.stdin.isatty():
        click.echo(ctx.get_help(), err=True)
        ctx.exit(2)
    ctx.invoke(_load("serve"), **options | {"transport": transport or "stdio"})
