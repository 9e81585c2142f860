import click

from searchport.cli.output import format_option, print_reply, print_rows
from searchport.cli.stacks import administer, stack_options
from searchport.errors import SearchportError
from searchport.pages.cache import PAGES_GROUP, PageCache
from searchport.pages.fetch.guard import clean_url
from searchport.pages.purchases import PURCHASES_GROUP
from searchport.passages.embeddings import VECTORS_GROUP
from searchport.runtime import Runtime
from searchport.search.cache import CACHE_GROUP
from searchport.tools.replies import untrusted
from searchport.util.aio import gather
from searchport.util.clock import timestamp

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

    async def count(runtime: Runtime) -> list[dict[str, object]]:
        groups = {name: await runtime.store.list(group) for name, group in _CACHES.items()}
        return [
            {"cache": name, "items": len(items), "bytes": sum(len(each.data) for each in items)}
            for name, items in groups.items()
        ]

    print_rows(administer(count), form, "")


@cache.command()
@click.argument("url")
@stack_options
def show(url: str) -> None:
    """Print a cached page."""
    page = administer(lambda runtime: PageCache(runtime.store, runtime.clock).get(clean_url(url)))
    if page is None:
        raise SearchportError("that page is not in the cache")
    footer = f"{page.via}, fetched {timestamp(page.fetched_at)}, {len(page.document.markdown)} characters"
    print_reply("\n".join([f"Title: {page.document.title}", page.url, untrusted(page.document.markdown), footer]))


@cache.command()
@stack_options
def clear() -> None:
    """Empty the caches. Keys, budgets, jobs and search ids stay."""

    async def empty(runtime: Runtime) -> int:
        keys = [(group, item.name) for group in _CACHES.values() for item in await runtime.store.list(group)]
        await gather(runtime.store.delete(*key) for key in keys)
        return len(keys)

    click.echo(f"Removed {administer(empty)} items. A running server forgets its own copies within a minute.")
