"""`searchport cache`: looking into the caches, and emptying them."""

import click

from searchport.api.client import Searchport
from searchport.cli.output import format_option, print_reply, print_rows
from searchport.cli.stacks import administer, stack_options
from searchport.errors import SearchportError
from searchport.pages.cache import PAGES_GROUP, PageCache
from searchport.pages.fetch.guard import clean_url
from searchport.pages.purchases import PURCHASES_GROUP
from searchport.passages.embeddings import VECTORS_GROUP
from searchport.search.lease import CACHE_GROUP
from searchport.util.aio import gather
from searchport.util.clock import timestamp
from searchport.util.untrusted import framed

# Not `search_id`s or resolved links: callers were promised those, and jobs' results refer to them.
_CACHES = {"searches": CACHE_GROUP, "pages": PAGES_GROUP, "vectors": VECTORS_GROUP, "failures": PURCHASES_GROUP}


@click.group()
@stack_options
def cache() -> None:
    pass


@cache.command()
@format_option
@stack_options
def stats(form: str) -> None:
    """Count what is cached."""

    async def count(client: Searchport) -> list[dict[str, object]]:
        rows: list[dict[str, object]] = []
        for name, group in _CACHES.items():
            items = await client.store.list(group)
            rows.append({"cache": name, "items": len(items), "bytes": sum(len(item.data) for item in items)})
        return rows

    print_rows(administer(count), form, "")


@cache.command()
@click.argument("url")
@stack_options
def show(url: str) -> None:
    """Print a cached page."""
    page = administer(lambda client: PageCache(client.store, client.clock).get(clean_url(url)))
    if page is None:
        raise SearchportError("that page is not in the cache")
    markdown = page.document.markdown
    footer = f"{page.via}, fetched {timestamp(page.fetched_at)}, {len(markdown)} characters"
    print_reply("\n".join([f"Title: {page.document.title}", page.url, framed(markdown), footer]))


@cache.command()
@stack_options
def clear() -> None:
    """Empty the caches. Keys, budgets, jobs and search ids stay."""

    async def empty(client: Searchport) -> int:
        removed = 0
        for group in _CACHES.values():
            items = await client.store.list(group)
            await gather(client.store.delete(group, item.name) for item in items)
            removed += len(items)
        return removed

    click.echo(f"Removed {administer(empty)} items. A running server forgets its own copies within a minute.")
