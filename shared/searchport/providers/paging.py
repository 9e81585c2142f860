"""The fewest requests that reach the results a query wants."""

from collections.abc import Callable, Iterable

from searchport.providers.exchange import Exchange
from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage


def unpaged(
    query: Query, ask: Callable[[int], Exchange[ProviderPage]], most: int, applied: set[str], notes: list[str]
) -> Plan:
    """For an API that only gives its first results, `most` at the most. `ask` takes how many."""
    exchanges = [ask(min(query.end, most))] if query.start < most else []
    return Plan(exchanges, applied, query.start, notes + _reach(query, most))


def paged(
    query: Query,
    ask: Callable[[int, int], Exchange[ProviderPage]],
    sizes: Iterable[int],
    applied: set[str],
    notes: list[str],
    max_pages: int = 10,
) -> Plan:
    """For an API with numbered pages in any of `sizes`. `ask` takes the size and the page, counted from 0."""

    def cost(size: int) -> tuple[int, int, int]:
        return max(0, query.end - size * max_pages), len(query.pages(size)), size

    size = min(sizes, key=cost)
    exchanges = [ask(size, page) for page in query.pages(size) if page < max_pages]
    return Plan(exchanges, applied, query.start % size, notes + _reach(query, size * max_pages), size)


def _reach(query: Query, most: int) -> list[str]:
    return [f"only its first {most} results can be reached"] if query.end > most else []
