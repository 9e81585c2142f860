import json
from typing import Any

import click

from searchport.cli import callers
from searchport.cli.environment import run, variables
from searchport.cli.output import format_option, print_rows
from searchport.cli.stacks import chosen_stack, stack_options
from searchport.runtime import Runtime


@click.command()
@click.option(
    "--status", "with_status", is_flag=True, help="Add each one's health, and its balance where the API gives one."
)
@format_option
@stack_options
def providers(with_status: bool, form: str) -> None:
    async def rows(runtime: Runtime) -> list[dict[str, Any]]:
        click.secho(f"Store: {runtime.store.label}", err=True, dim=True)
        selector = (await runtime.services()).selector
        health = await _health(runtime) if with_status else {}
        return [
            {
                "name": name,
                "use": selector.unusable(name)
                or (f"failover {selector.order.index(each) + 1}" if each in selector.order else "by name"),
                **(
                    {fact: health.get(name, {}).get(fact) for fact in ("health", "usual_ms", "balance")}
                    if with_status
                    else {}
                ),
                "types": " ".join(sorted(each.types)),
            }
            for name, each in selector.providers.items()
        ]

    stack = chosen_stack()
    print_rows(run(rows, stack.variables(), stack.aws) if stack else run(rows, variables()), form, "")


async def _health(runtime: Runtime) -> dict[str, dict[str, Any]]:
    output = await callers.local(runtime)("status", {"output_format": "json"})
    if output.is_error:
        raise callers.failure(output)
    return {each["name"]: each for each in json.loads(output.text)["providers"]}
