"""The fewest requests that reach the results a query wants."""

from collections.abc import Callable, Iterable

from searchport.providers.exchange import Exchange
from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage


def unpaged(
    query: Query, ask: Callable[[int], Exchange[ProviderPage]], most: int, applied: set[str], notes: list[str]
) -> Plan:
    """For an API that only gives its first results, `most` at the most. `ask` takes how many."""
    exchanges = []
    if query.start < most:
        exchanges.append(ask(min(query.end, most)))
    return Plan(exchanges, applied, skip=query.start, notes=notes + _reach_notes(query, most))


def paged(
    query: Query,
    ask: Callable[[int, int], Exchange[ProviderPage]],
    sizes: Iterable[int],
    applied: set[str],
    notes: list[str],
    max_pages: int = 10,
) -> Plan:
    """For an API with numbered pages in any of `sizes`. `ask` takes the size and the page, counted from 0."""

    def drawbacks(size: int) -> tuple[int, int, int]:
        """Worst first: results out of reach, then requests, then results that nobody asked for."""
        out_of_reach = max(0, query.end - size * max_pages)
        return out_of_reach, len(query.pages(size)), size

    size = min(sizes, key=drawbacks)
    exchanges = [ask(size, page) for page in query.pages(size) if page < max_pages]
    notes = notes + _reach_notes(query, size * max_pages)
    return Plan(exchanges, applied, skip=query.start % size, notes=notes, size=size)


def _reach_notes(query: Query, most: int) -> list[str]:
    if query.end > most:
        return [f"only its first {most} results can be reached"]
    return []
