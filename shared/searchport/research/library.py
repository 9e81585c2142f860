"""All that a research job has gathered so far, as sources to quote from."""

from dataclasses import dataclass, field, replace

from searchport.evidence.sources import result_source, with_private_marked
from searchport.passages.types import Source
from searchport.providers.results import Result
from searchport.research.reading import Reading, SavedPage
from searchport.research.request import Inventory
from searchport.research.run import Run
from searchport.research.searching import Candidate, Searching
from searchport.search.filters import allowed
from searchport.util import urls

# An earlier job's page that no new search found ranks like a middling result.
_INHERITED_RANK = 3
# What a long chain of follow-ups carries along.
_MAX_JOBS = 10
_MAX_PAGES = 50
_MAX_QUERIES = 40


@dataclass
class Library:
    # The pages that the caller named. They are not in `found`.
    named: list[Source] = field(default_factory=list)
    # The other pages, and the results that were not read, with what their provider sent.
    found: list[Source] = field(default_factory=list)
    # By a source's URL: the queries that found it, and the page if it was read.
    found_by: dict[str, list[str]] = field(default_factory=dict)
    pages: dict[str, SavedPage] = field(default_factory=dict)
    # The URLs of the sources whose snippets and excerpts must not be stored with the result.
    restricted: set[str] = field(default_factory=set)
    # The addresses of the earlier jobs' pages that are no longer kept.
    expired: set[str] = field(default_factory=set)

    @classmethod
    async def load(cls, run: Run, searching: Searching, reading: Reading) -> "Library":
        inherited = run.inherited
        named = [*(await reading.named(run)).values(), *inherited.named]
        candidates = await searching.candidates(run, run.state.queries)
        candidates += await searching.candidates(run, [q for q in inherited.queries if q not in run.state.queries])
        # A step that broke may have read pages without recording that it tried them.
        found = [*(each.url for each in candidates), *run.state.tried, *inherited.pages]
        pages = await reading.saved(run, [*named, *found])

        builder = _Builder(run)
        for url in named:
            if url in pages:
                builder.add_named(pages[url])
        for candidate in candidates:
            builder.add_result(candidate, pages.get(candidate.url))
        for url in found:
            if url in pages:
                builder.add_page(pages[url], _INHERITED_RANK)
        builder.library.expired = inherited.pages.keys() - pages.keys()
        return builder.library

    def storable(self) -> "Library":
        """Without the text that must not outlive the job."""
        found = [replace(each, loose=()) if each.url in self.restricted else each for each in self.found]
        return replace(self, found=found)

    def public(self) -> "Library":
        """Without the pages of private hosts, and those whose address may hold a secret."""
        named = [source for source in self.named if source.shareable]
        found = [source for source in self.found if source.shareable]
        return replace(self, named=named, found=found)

    def local(self) -> "Library":
        """With nothing that a paid embedding service or reranker may be asked about."""
        named = [replace(source, shareable=False) for source in self.named]
        found = [replace(source, shareable=False) for source in self.found]
        return replace(self, named=named, found=found)

    def inventory(self, run: Run) -> Inventory:
        inherited = run.inherited
        pages = {page.asked: page.url for page in self.pages.values()}
        pages |= {asked: url for asked, url in inherited.pages.items() if asked not in self.expired}
        searched = [query for query in run.state.queries if query not in run.state.failed]
        # A job that only asked again of what it inherited must not push out one that holds the pages.
        own = [run.step.job.id] if searched or run.request.named_urls else []
        return Inventory(
            jobs=[*own, *inherited.jobs][:_MAX_JOBS],
            search_jobs=[*own, *inherited.search_jobs][:_MAX_JOBS],
            queries=list(dict.fromkeys([*searched, *inherited.queries]))[:_MAX_QUERIES],
            pages=dict(list(pages.items())[:_MAX_PAGES]),
            named=[self.pages[source.url].asked for source in self.named][:_MAX_PAGES],
            gone=list(dict.fromkeys([*run.state.gone, *inherited.gone]))[:_MAX_PAGES],
            private=inherited.private or not all(source.shareable for source in self.named + self.found),
        )


class _Builder:
    """Adds each page once, under whichever address it comes first."""

    def __init__(self, run: Run) -> None:
        self.library = Library()
        self._request = run.request
        self._gone = {*run.state.gone, *run.inherited.gone}
        # A source's URL by its canonical form.
        self._urls: dict[str, str] = {}

    def add_named(self, page: SavedPage) -> None:
        if self._is_new(page.url):
            self.library.named.append(replace(page.source(), guaranteed=True))
            self.library.pages[page.url] = page

    def add_page(self, page: SavedPage, rank: int, loose: tuple[str, ...] = ()) -> None:
        # A follow-up may have narrower filters than the job that read the page.
        within = allowed(Result("", page.url), self._request.include_domains, self._request.exclude_domains)
        if within is not False and self._is_new(page.url):
            source = page.source()
            self.library.found.append(replace(source, rank=rank, loose=source.loose + loose))
            self.library.pages[page.url] = page

    def add_result(self, candidate: Candidate, page: SavedPage | None) -> None:
        sent = result_source(candidate.result, candidate.rank)
        if page:
            self.add_page(page, candidate.rank, sent.loose)
        elif sent.loose and sent.url not in self._gone and not urls.is_redirect(sent.url) and self._is_new(sent.url):
            self.library.found += with_private_marked([sent], self._request.private_hosts)

        url = self._urls.get(urls.canonical(page.url if page else sent.url))
        if url:
            self.library.found_by.setdefault(url, []).extend(candidate.queries)
            if candidate.restricted:
                self.library.restricted.add(url)

    def _is_new(self, url: str) -> bool:
        key = urls.canonical(url)
        if key in self._urls:
            return False
        self._urls[key] = url
        return True
