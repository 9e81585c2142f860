"""Reading several pages at once, so that one page's failure or slowness costs only that page."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from searchport.call import Call
from searchport.errors import PageError, PageFailure, SearchportError
from searchport.pages.cache import Page
from searchport.pages.paid import AUTO
from searchport.pages.service import PageService
from searchport.providers.results import Result
from searchport.search.filters import allowed
from searchport.util import urls
from searchport.util.aio import gather

# The types of search whose results are pages of text.
READABLE_TYPES = ("web", "news", "scholar", "patents", "aggregated", "lens")
# How long a search result's page may take before it is given up.
PAGE_SECONDS = 12.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """A page, or why it could not be read. A search result that was not tried has neither."""

    # The address that was asked for. The page has the one that it ended at.
    url: str
    # None for an address that the caller named.
    result: Result | None = None
    page: Page | None = None
    error: SearchportError | None = None
    cached: bool = False


def worth_reading(results: Iterable[Result], count: int) -> list[Result]:
    """The first results that can be read. Direct links go before redirects, and unresolved ones are left out."""
    readable = [result for result in results if result.url and not urls.is_goto(result.url)]
    return sorted(readable, key=lambda result: urls.is_redirect(result.url))[:count]


async def read_page(
    pages: PageService,
    call: Call,
    target: Result | str,
    *,
    include_domains: tuple[str, ...] = (),
    exclude_domains: tuple[str, ...] = (),
    fresh: bool = False,
    pay: bool = True,
    seconds: float | None = None,
    provider: str = AUTO,
) -> Reading:
    """Reads a search result or a named URL. A failure of any kind is returned, never raised.

    The domain filters hold for the address that a result ends at. They do not apply to a named URL.
    """
    url, result = _url_and_result(target)
    try:
        page, cached = await pages.read(
            call.part(seconds), url, provider=provider, fresh=fresh, named=result is None, pay=pay
        )
    except SearchportError as error:
        return Reading(url, result, error=error)
    except Exception as error:
        log.exception("reading a page failed")
        return Reading(url, result, error=PageError(PageFailure.UNREADABLE, f"unreadable ({type(error).__name__})"))
    if result and allowed(Result("", page.url), include_domains, exclude_domains) is False:
        return Reading(url, result, error=PageError(PageFailure.REFUSED, "it redirects outside the domain filter"))
    return Reading(url, result, page, cached=cached)


async def read_pages(
    pages: PageService,
    call: Call,
    targets: Sequence[Result | str],
    *,
    include_domains: tuple[str, ...] = (),
    exclude_domains: tuple[str, ...] = (),
    fresh: bool = False,
    pay: bool = True,
    seconds: float | None = None,
) -> list[Reading]:
    """Reads the targets in parallel, as `read_page` does, and gives a reading for each, in order."""
    read = partial(read_page, pages, call, include_domains=include_domains, exclude_domains=exclude_domains)
    return await gather(read(target, fresh=fresh, pay=pay, seconds=seconds) for target in targets)


def reading_notes(readings: Iterable[Reading]) -> list[str]:
    """What a caller should know about the pages that were read: a redirect to another site, a paid read, a gap."""
    notes = []
    for reading in readings:
        page = reading.page
        if page is None:
            continue
        host = urls.host(page.url)
        if urls.site(host) != urls.site(urls.host(reading.url)):
            notes.append(f"{reading.url} redirects to {page.url}")
        if page.via != "direct":
            notes.append(f"{host}: read through {page.via}")
        notes += [f"{host}: {note}" for note in page.document.notes]
    return notes


def _url_and_result(target: Result | str) -> tuple[str, Result | None]:
    if isinstance(target, str):
        return target, None
    return target.url, target
