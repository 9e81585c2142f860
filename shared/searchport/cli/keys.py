import click

from searchport.access.keys import DEFAULT_DAILY_USD, TRUST_SECONDS
from searchport.cli.output import format_option, print_rows
from searchport.cli.stacks import administer, stack_options, stack_words


def _dollars(value: str | float) -> float:
    try:
        return float(str(value).strip().removeprefix("$"))
    except ValueError:
        raise click.BadParameter("give dollars as a number such as 2.50") from None


@click.group()
@stack_options
def keys() -> None:
    pass


@keys.command()
@click.argument("name")
@click.option(
    "--daily-usd", type=_dollars, default=DEFAULT_DAILY_USD, metavar="X", show_default=True, help="Its cap per UTC day."
)
@stack_options
def create(name: str, daily_usd: float) -> None:
    """Create a key and print it. It is stored hashed, so it cannot be shown again."""
    click.echo(administer(lambda client: client.keys.create(name, daily_usd)))


@keys.command("list")
@format_option
@stack_options
def list_keys(form: str) -> None:
    """List the keys by name."""
    records = administer(lambda client: client.keys.records())
    rows = [{"name": r.name, "daily_usd": r.daily_usd, "created": r.created, "revoked": r.revoked} for r in records]
    print_rows(rows, form, f"There are no keys; `searchport keys create NAME{stack_words()}` makes one.")


@keys.command()
@click.argument("name")
@click.option("--daily-usd", type=_dollars, required=True, metavar="X", help="Its new cap per UTC day.")
@stack_options
def cap(name: str, daily_usd: float) -> None:
    """Change a key's daily cap."""
    administer(lambda client: client.keys.set_cap(name, daily_usd))
    click.echo(f"The new cap applies within {TRUST_SECONDS} s.", err=True)


@keys.command()
@click.argument("name")
@stack_options
def revoke(name: str) -> None:
    """Revoke a key, and every OAuth token that acts as it."""
    administer(lambda client: client.keys.revoke(name))
    click.echo(f"Revoked. It stops working within {TRUST_SECONDS} s.", err=True)
