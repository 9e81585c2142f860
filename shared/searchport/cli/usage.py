"""`searchport usage`: spend and calls, by day and key."""

from typing import Any, NamedTuple

import click

from searchport.access.activity import Activity
from searchport.access.budget import Budget
from searchport.access.prices import MICROS, dollars
from searchport.api.client import Searchport
from searchport.cli.output import format_option, print_rows
from searchport.cli.stacks import administer, stack_options

Row = dict[str, Any]
_NO_COUNTS = {"calls": 0, "errors": 0, "cache_hits": 0}


class _Tables(NamedTuple):
    """Rows by day and caller id, since a revoked key and its replacement may have one name."""

    spend: dict[tuple[str, str], list[Row]]
    counts: dict[tuple[str, str], Row]


@click.command()
@click.option("--days", type=click.IntRange(1, 397), default=30, show_default=True, help="How many UTC days back.")
@format_option
@stack_options
def usage(days: int, form: str) -> None:
    tables = administer(lambda client: _read(client, days))
    if form == "json":
        print_rows(_joined(tables), form, "")
        return

    spend = [row for rows in tables.spend.values() for row in rows]
    print_rows(spend, form, f"Nothing was spent in the last {days} days.")
    if spend:
        click.echo(f"Total: {dollars(sum(row['usd'] for row in spend) * MICROS)}")
    if tables.counts:
        click.echo()
        print_rows(list(tables.counts.values()), form, "")


async def _read(client: Searchport, days: int) -> _Tables:
    names = {record.caller.id: record.name for record in await client.keys.records()}

    def heading(day: str, caller_id: str) -> Row:
        return {"day": day, "key": names.get(caller_id, caller_id)}

    tables = _Tables({}, {})
    for spent in await Budget(client.store, client.clock, client.settings.search_daily_usd).usage(days):
        row = heading(spent.day, spent.caller_id) | {"provider": spent.provider, "usd": spent.micros / MICROS}
        tables.spend.setdefault((spent.day, spent.caller_id), []).append(row)
    for done in await Activity(client.store, client.clock).history(days):
        counts = {"calls": done.calls, "errors": done.errors, "cache_hits": done.cache_hits}
        tables.counts[done.day, done.caller_id] = heading(done.day, done.caller_id) | counts
    return tables


def _joined(tables: _Tables) -> list[Row]:
    """A row for each day, key and provider. A key's counts are on its first row of the day, so they can be summed."""
    rows = []
    for day_and_caller in sorted({*tables.spend, *tables.counts}):
        counts = tables.counts.get(day_and_caller, _NO_COUNTS)
        spend = tables.spend.get(day_and_caller)
        if not spend:
            spend = [{"day": counts["day"], "key": counts["key"], "provider": "", "usd": 0.0}]
        first, *others = spend
        rows.append(first | counts)
        rows += [row | _NO_COUNTS for row in others]
    return rows
