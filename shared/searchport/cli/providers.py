"""`searchport providers`: the search providers, how each is used, and what turns it on."""

from typing import Any

import click

from searchport.api.client import Searchport
from searchport.cli.environment import run, variables
from searchport.cli.output import format_option, print_rows
from searchport.cli.stacks import chosen_stack, stack_options
from searchport.providers.base import Searcher
from searchport.search.selection import ProviderSelector

_STATUS_COLUMNS = ("health", "usual_ms", "balance")


@click.command()
@click.option(
    "--status", "with_status", is_flag=True, help="Add each one's health, and its balance where the API gives one."
)
@format_option
@stack_options
def providers(with_status: bool, form: str) -> None:
    async def table(client: Searchport) -> list[dict[str, Any]]:
        click.secho(f"Store: {client.store.label}", err=True, dim=True)
        selector = (await client.services()).selector
        statuses = {}
        if with_status:
            statuses = {each.name: each for each in (await client.status()).providers}
        rows = []
        for name, provider in selector.providers.items():
            row: dict[str, Any] = {"name": name, "use": _use(selector, provider)}
            if with_status:
                row |= {column: getattr(statuses.get(name), column, None) or None for column in _STATUS_COLUMNS}
            row["types"] = " ".join(sorted(provider.types))
            rows.append(row)
        return rows

    stack = chosen_stack()
    if stack:
        print_rows(run(table, stack.variables(), stack.aws), form, "")
    else:
        print_rows(run(table, variables()), form, "")


def _use(selector: ProviderSelector, provider: Searcher) -> str:
    """When the provider is asked, or why it never is."""
    if reason := selector.unusable(provider.name, min(provider.types)):
        return reason
    if provider in selector.order:
        use = f"failover {selector.order.index(provider) + 1}"
    elif provider.default_for:
        use = f"for {', '.join(sorted(provider.default_for))}"
    else:
        use = "by name"
    if provider.keyless and provider.key_variable:
        use += f", without {provider.key_variable}"
    return use
