"""`searchport keys`: caller keys, and the people who have signed in through the company's issuer."""

import sys
from typing import Any

import click

from searchport.access import keys_backup
from searchport.access.keys import DEFAULT_DAILY_USD, TRUST_SECONDS, KeyRecord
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
    key = administer(lambda client: client.keys.create(name, daily_usd))
    click.echo(key)


@keys.command("list")
@format_option
@stack_options
def list_keys(form: str) -> None:
    """List the keys, and the people who have signed in."""
    records = administer(lambda client: client.keys.records())
    empty = f"There are no keys; `searchport keys create NAME{stack_words()}` makes one."
    print_rows([_row(record) for record in records], form, empty)


@keys.command()
@click.argument("name")
@click.option("--daily-usd", type=_dollars, required=True, metavar="X", help="Its new cap per UTC day.")
@stack_options
def cap(name: str, daily_usd: float) -> None:
    """Change the daily cap of a key or a person."""
    administer(lambda client: client.keys.set_cap(name, daily_usd))
    click.echo(f"The new cap applies within {TRUST_SECONDS} s.", err=True)


@keys.command()
@click.argument("name")
@stack_options
def revoke(name: str) -> None:
    """Revoke a key or a person, with all their OAuth tokens."""
    administer(lambda client: client.keys.revoke(name))
    click.echo(f"Revoked. It stops working within {TRUST_SECONDS} s.", err=True)


@keys.command()
@click.argument("name")
@stack_options
def restore(name: str) -> None:
    """Let a revoked person sign in again. A key cannot be restored."""
    administer(lambda client: client.keys.restore(name))
    click.echo("Restored. They can sign in again; their earlier tokens stay void.", err=True)


@keys.command("export")
@stack_options
def export_keys() -> None:
    """Write every key's and person's hash, cap and revocation to stdout, as JSON."""
    click.echo(administer(lambda client: keys_backup.export_records(client.store)))


@keys.command("import")
@stack_options
def import_keys() -> None:
    """Read an export from stdin. What is revoked here stays revoked, and bad input changes nothing."""
    if sys.stdin.isatty():
        raise click.UsageError(f"give the export on stdin: searchport keys import{stack_words()} < keys.json")
    records = keys_backup.read_export(sys.stdin.buffer.read(keys_backup.MAX_BYTES + 1))
    result = administer(lambda client: keys_backup.import_records(client.keys, records))

    for note in result.notes:
        click.echo(note, err=True)
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in sorted(result.outcomes.items()))
    click.echo(f"Imported: {outcomes or 'nothing, since the export is an empty list'}.", err=True)


def _row(record: KeyRecord) -> dict[str, Any]:
    return {
        "name": record.name,
        "daily_usd": record.daily_usd,
        "created": record.created,
        "revoked": record.revoked,
        "kind": record.kind,
    }
