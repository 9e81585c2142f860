"""All paging arithmetic. It does no I/O.

A result's rank counts from 0, and ranks come in tens: ten 0 is ranks 0 to 9. Providers are asked for whole tens, so
that nearby pages of any size share one cached search, which grows by the tens that it lacks.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.search.batch import Batch

_TEN = 10


@dataclass(frozen=True)
class Window:
    """The ranks that one reply is about: `count` of them from `offset`."""

    offset: int
    count: int

    @classmethod
    def of_page(cls, page: int, count: int) -> "Window":
        """A caller's page, counted from 1."""
        return cls((page - 1) * count, count)

    @classmethod
    def of_query(cls, query: Query) -> "Window":
        return cls(query.start, query.count)

    @property
    def tens(self) -> range:
        """The tens that these ranks touch."""
        return range(self.offset // _TEN, _first_ten_from(self.offset + self.count))

    @property
    def widened(self) -> "Window":
        """The whole tens that hold these ranks, which is what a provider is asked for."""
        return Window(self.tens.start * _TEN, len(self.tens) * _TEN)

    def covers(self, result: Result) -> bool:
        """Whether the result lies in one of the tens that this window touches."""
        return _ten_of(result) in self.tens

    def select(self, results: Sequence[Result]) -> list[Result]:
        """The results that fall in the window, from those that passed the filters.

        A result that was filtered out is made up for only from its own ten. So each page has the same results,
        whichever page is asked for first.
        """
        seen_in_ten: dict[tuple[object, int], int] = {}
        selected = []
        for result in results:
            ten = _ten_of(result)
            # An aggregated search ranks each of its types by itself.
            group = (result.details.get("type"), ten)
            seen = seen_in_ten.get(group, 0)
            seen_in_ten[group] = seen + 1
            place = ten * _TEN + min(seen, _TEN - 1)
            if self.offset <= place < self.offset + self.count:
                selected.append(result)
        return selected

    def next_page_after_gap(self, search: Batch, passing: Sequence[Result]) -> int | None:
        """The page to try when filters have emptied this one, or None when the search has really ended."""
        if not any(map(self.covers, search.results)):
            return None
        end = self.tens.stop * _TEN
        not_fetched_yet = Window(end, _TEN).missing_from(search)
        if not_fetched_yet or any(result.rank >= end for result in passing):
            return end // self.count + 1
        return None

    def missing_from(self, search: Batch | None) -> list[int]:
        """The window's tens that a provider has still to be asked for."""
        if search is None:
            return list(self.tens)
        unasked = [ten for ten in self.tens if ten not in search.asked]
        if not unasked:
            return []
        held = _held_tens(search)
        return [ten for ten in unasked if ten not in held and (search.ends is None or ten < search.ends)]


def query_for_missing(query: Query, earlier: Batch | None, *, fused: bool) -> Query:
    """The query narrowed to the tens that `earlier` lacks, of which there must be one."""
    missing = Window.of_query(query).missing_from(earlier)
    first, last = missing[0], missing[-1]
    if fused:
        # A fused rank depends on every result above it.
        asked = earlier.asked if earlier else []
        first = next(ten for ten in count() if ten not in asked)

    # A cursor leads only forwards.
    resume = earlier.resume if earlier else None
    if resume and resume["rank"] // _TEN > first:
        resume = None
    return replace(query, start=first * _TEN, count=(last - first + 1) * _TEN, resume=resume)


def placed(batch: Batch, query: Query, earlier: Batch | None, *, fused: bool) -> Batch:
    """The batch that `query` got, at ranks that leave every result of `earlier` where it is."""
    if earlier is None and not fused:
        return batch
    held = _held_tens(earlier) if earlier else set()
    if earlier and not fused and earlier.providers == batch.providers:
        results = [result for result in batch.results if _ten_of(result) not in held]
        batch = replace(batch, results=results)
    else:
        # These ranks say nothing about where the earlier ones left off, so the results fill the free ranks in order.
        taken = {result.rank for result in earlier.results} if earlier else set()
        free_ranks = (rank for rank in count(query.start) if rank not in taken and rank // _TEN not in held)
        results = [replace(result, rank=next(free_ranks)) for result in batch.results]
        asked = [ten for ten in batch.asked if ten in Window.of_query(query).tens]
        batch = replace(batch, results=results, asked=asked, ends=None)
    return batch.with_notes_about([ten for ten in batch.asked if ten not in held])


@dataclass
class ProviderPages:
    """The pages that one provider has sent for a query, which may be of any size and start before `query.start`."""

    query: Query
    plan: Plan
    # In order, with an empty one for each position in `failed`. Pages that a cursor leads to are added as they come.
    pages: list[ProviderPage]
    failed: Sequence[int]

    @property
    def next_rank(self) -> int:
        """The rank at which a further page would start."""
        return self._rank_after(self._starts()[-1], self.pages[-1])

    def results(self, provider: str) -> list[Result]:
        """Every result that was paid for, at its rank and under the provider's name."""
        results = []
        for start, page in zip(self._starts(), self.pages, strict=True):
            for rank, result in enumerate(page.results, start):
                results.append(replace(result, rank=rank, providers=(provider,)))
        return results

    def gaps(self, *, cut_short: bool) -> list[range]:
        """The ranks of the pages that failed or, if a cursor was `cut_short`, of those that it did not reach."""
        if cut_short and not self.failed:
            return [range(self.next_rank // _TEN * _TEN, self.query.end)]
        return [range(self._planned_start(at), self._planned_start(at + 1)) for at in self.failed]

    def answered_tens(self, gaps: Sequence[range]) -> list[int]:
        """The tens that the provider has answered for, whether or not they came back full."""
        start = min(self._planned_start(0), self.query.start)
        end = max(self._planned_start(len(self.plan.exchanges)), self.query.end, self.next_rank)
        unanswered = {ten for gap in gaps for ten in _tens_within(gap)}
        return [ten for ten in _tens_within(range(start, end)) if ten not in unanswered]

    def first_empty_ten(self) -> int | None:
        """The ten from which the provider has no more results, if these pages show it."""
        last = self.pages[-1]
        # A numbered page may be short and still have another after it. Only an empty one ends the results.
        may_go_on = last.more or (self.plan.size and last.results)
        if may_go_on or self.next_rank > self.query.end - _TEN:
            return None
        return _first_ten_from(self.next_rank)

    def _starts(self) -> list[int]:
        """Each page's first rank. A short page leaves a gap, so later ones keep their places however reached."""
        starts = [self._planned_start(0)]
        for position, previous in enumerate(self.pages[:-1], 1):
            starts.append(max(self._rank_after(starts[-1], previous), self._planned_start(position)))
        return starts

    def _planned_start(self, position: int) -> int:
        return self.query.start - self.plan.skip + position * self.plan.size

    @staticmethod
    def _rank_after(start: int, page: ProviderPage) -> int:
        rank = start + len(page.results)
        # A ten that is half full is not worth another request, so the cursor's next page starts a new one.
        if page.more and rank % _TEN >= _TEN // 2:
            return _first_ten_from(rank) * _TEN
        return rank


def _held_tens(search: Batch) -> set[int]:
    """The tens that need no further request: those that were asked for, and any that filled up besides."""
    sizes = Counter(map(_ten_of, search.results))
    full = [ten for ten, size in sizes.items() if size >= _TEN]
    return {*search.asked, *full}


def _ten_of(result: Result) -> int:
    return result.rank // _TEN


def _first_ten_from(rank: int) -> int:
    """The first ten that starts at this rank or after it."""
    return (rank + _TEN - 1) // _TEN


def _tens_within(ranks: range) -> range:
    """The tens that lie wholly within these ranks."""
    return range(_first_ten_from(ranks.start), ranks.stop // _TEN)
