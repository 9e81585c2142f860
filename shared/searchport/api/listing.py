"""Choosing which of a stored search's results one page shows, and in how much detail."""

from collections.abc import Callable, Mapping
from typing import Any

from searchport.access.prices import MICROS
from searchport.api.audience import Audience
from searchport.api.results.base import ECHO_CHARS, tidy_notes
from searchport.api.results.search import BLOCKS, STANDARD_BLOCKS, SearchPage, SearchResult
from searchport.providers.results import Result
from searchport.search.filters import allowed
from searchport.search.paging import Window
from searchport.search.stored import StoredSearch
from searchport.util import urls
from searchport.util.text import clip, counted

_COMPACT_SNIPPET_CHARS = 130
# For these the details are the answer, so even a compact reply has them.
_ALWAYS_DETAILED = ("places", "maps", "shopping", "images", "lens", "reviews", "aggregated")


class Listing:
    """A stored search on its way to becoming a `SearchPage`: first filtered, then paged.

    `window` is the page that was asked for. Without one, the listing is about every stored result.
    """

    def __init__(self, search: StoredSearch, window: Window | None = None, *, cached: bool = True) -> None:
        self.search = search
        self.window = window
        self.cached = cached
        # In millionths of a dollar.
        self.cost = 0
        self.notes = list(search.notes)
        self.filters: dict[str, str] = {}
        # The job that is still resolving the links.
        self.job_id = ""

        # The results that pass the filters, the part of them that is shown, and how many come before that part.
        self.passing = search.results
        self.shown: list[Result] = []
        self.offset = 0
        # How many results an earlier query of the same call has shown.
        self.repeats = 0
        self._withheld = 0
        self.keep(self.within_domains)
        self._refine_offsets = {id(result): position for position, result in enumerate(self.passing)}

    def within_domains(self, result: Result) -> bool | None:
        return allowed(result, self.search.include_domains, self.search.exclude_domains)

    def keep(self, wanted: Callable[[Result], bool | None]) -> int:
        """Filters the results, and gives how many of this page's went.

        A verdict of None withholds a result whose link hides the answer.
        """
        kept = []
        rejected = 0
        for result in self.passing:
            verdict = wanted(result)
            if verdict:
                kept.append(result)
            elif self.window is None or self.window.covers(result):
                rejected += verdict is False
                self._withheld += verdict is None
        self.passing = kept
        return rejected

    def show_ranks(self, window: Window) -> None:
        """Shows the results at these ranks, as `search` pages."""
        self.offset = window.offset
        self.shown = window.select(self.passing)
        # An empty page looks like the end of the results, so say when it is not.
        if not self.shown and (page := window.next_page_after_gap(self.search, self.passing)):
            self.notes.append(f"this page is empty, but page={page} may have more")

    def show_positions(self, offset: int, limit: int) -> None:
        """Shows results by their position among those that pass, as `refine` pages."""
        self.offset = offset
        self.shown = self.passing[offset : offset + limit]
        self._refine_offsets = {id(result): position for position, result in enumerate(self.shown, offset)}

    def page(self, audience: Audience, verbosity: str = "standard", *, with_blocks: bool = True) -> SearchPage:
        return SearchPage(
            query=clip(self.search.query, ECHO_CHARS),
            type=self.search.type,
            providers=self.search.providers,
            cached=self.cached,
            cost_usd=self.cost / MICROS,
            search_id=self.search.id,
            job_id=self.job_id,
            filters=self.filters,
            results=[self._result(result, verbosity) for result in self.shown],
            notes=tidy_notes(self.notes, self.link_notes(audience)),
            verbosity=verbosity,
            offset=self.offset,
            repeats=self.repeats,
            **(self.blocks(verbosity) if with_blocks else {}),
        )

    def blocks(self, verbosity: str) -> dict[str, Any]:
        """What stands beside the first page's results, less anything from outside the domain filter."""
        if verbosity == "compact" or self.offset:
            return {}
        blocks = {}
        for name in BLOCKS if verbosity == "full" else STANDARD_BLOCKS:
            block = self.search.blocks.get(name)
            if isinstance(block, list):
                blocks[name] = [entry for entry in block if self._block_allowed(entry)]
            elif block and self._block_allowed(block):
                blocks[name] = block
        return blocks

    def link_notes(self, audience: Audience) -> list[str]:
        """What the caller can do about Google's redirect links, with the tools that it has."""
        notes = []
        if hidden := sum(urls.is_goto(result.url) for result in self.shown):
            notes.append(f"{counted(hidden, 'Google redirect')} above")
            if audience.sees("scrape"):
                notes[0] += "; scrape reads such a link as it is"
        if self._withheld:
            notes.append(f"{counted(self._withheld, 'result')} withheld, as a redirect hides the domain")
        if notes and self.search.goto_links and audience.sees("resolve_links") and not self.job_id:
            notes[0] += f"; resolve_links search_id={self.search.id} gives the real URLs for free"
        return notes

    def _block_allowed(self, block: Any) -> bool:
        if not (self.search.include_domains or self.search.exclude_domains):
            return True
        link = ""
        if isinstance(block, Mapping):
            link = str(block.get("source_url") or block.get("url", ""))
        return bool(self.within_domains(Result("", link)))

    def _result(self, result: Result, verbosity: str) -> SearchResult:
        snippet = result.snippet
        details = result.details | result.extras
        text_details = details if verbosity == "full" else result.details
        if verbosity == "compact" and self.search.type not in _ALWAYS_DETAILED:
            snippet = clip(snippet, _COMPACT_SNIPPET_CHARS)
            details = text_details = {}
        is_redirect = urls.is_redirect(result.url)
        fields = {
            "title": result.title,
            "url": result.url,
            "snippet": snippet,
            "date": result.date,
            "redirect": is_redirect,
            "host": result.host if is_redirect else "",
            "providers": result.providers,
            "text_details": text_details,
            "refine_offset": self._refine_offsets[id(result)],
        }
        return SearchResult.model_validate(details | fields)
