"""Paging arithmetic. Providers are asked for results by the ten, so that nearby pages share one cached search."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from searchport.providers.results import Result
from searchport.search.stored import StoredSearch, tens


@dataclass(frozen=True)
class Window:
    """The ranks that one reply is about: `count` of them from `offset`, counted from 0."""

    offset: int
    count: int

    @classmethod
    def of_page(cls, page: int, count: int) -> "Window":
        return cls((page - 1) * count, count)

    @property
    def widened(self) -> "Window":
        """The whole tens that hold these ranks, which is what a provider is asked for."""
        start = self.offset // 10 * 10
        end = -(-(self.offset + self.count) // 10) * 10
        return Window(start, end - start)

    def covers(self, result: Result) -> bool:
        """Whether the result lies in one of the tens that this window touches."""
        widened = self.widened
        return widened.offset <= result.rank < widened.offset + widened.count

    def select(self, results: Sequence[Result]) -> list[Result]:
        """The results that fall in the window, from those that passed the filters.

        A result that was filtered out is made up for only from its own ten. So each page has the same results,
        whichever page is asked for first.
        """
        seen_in_ten: Counter[tuple[object, int]] = Counter()
        selected = []
        for result in results:
            ten = result.rank // 10
            # An aggregated search ranks each of its types by itself.
            group = (result.details.get("type"), ten)
            place = ten * 10 + min(seen_in_ten[group], 9)
            seen_in_ten[group] += 1
            if self.offset <= place < self.offset + self.count:
                selected.append(result)
        return selected

    def next_page_after_gap(self, search: StoredSearch, passing: Sequence[Result]) -> int | None:
        """The page to try when filters have emptied this one, or None when the search has really ended."""
        if not any(map(self.covers, search.results)):
            return None
        end = self.widened.offset + self.widened.count
        not_fetched_yet = search.lacks(tens(range(end, end + 10)))
        if not_fetched_yet or any(result.rank >= end for result in passing):
            return end // self.count + 1
        return None
