"""A research job's pages. Each is saved whole, so that a follow-up can ask it something else at no cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from searchport.errors import SearchportError
from searchport.evidence.reading import read_page
from searchport.evidence.sources import page_source
from searchport.links.targets import Links
from searchport.pages.service import PageService
from searchport.passages.types import Source
from searchport.providers.results import Result
from searchport.research.branches import run_branches
from searchport.research.request import MAX_NAMED_PAGES, Inventory, with_scheme
from searchport.research.run import Run
from searchport.store.codec import load
from searchport.util import urls

_RESULT_SECONDS = 25.0
# No other page can stand in for one that the caller named.
_NAMED_SECONDS = 60.0


@dataclass(frozen=True)
class SavedPage:
    """The field names are a stored format."""

    # The address that was asked for, and the one that it ended at.
    asked: str
    url: str
    title: str
    date: str
    text: str
    # False for what the first release saved: only the page's best passages.
    whole: bool = False
    shareable: bool = False
    anchors: dict[str, int] = field(default_factory=dict)
    page_starts: dict[int, int] = field(default_factory=dict)
    # What the reader said of the page, such as that it was read only in part.
    notes: list[str] = field(default_factory=list)

    def source(self) -> Source:
        if not self.whole:
            return Source(self.url, self.title, date=self.date, shareable=False, loose=(self.text,))
        return Source(
            self.url,
            self.title,
            self.text,
            self.date,
            shareable=self.shareable,
            anchors=self.anchors,
            page_starts=self.page_starts,
        )


class Reading:
    def __init__(self, pages: PageService, links: Links) -> None:
        self._pages = pages
        self._links = links

    async def named(self, run: Run) -> dict[str, str]:
        """For each page that the caller named, as written, the address to read."""
        written = run.request.named_urls[:MAX_NAMED_PAGES]
        targets = await self._links.known([url for url in written if urls.is_goto(url)])
        return {url: targets.get(url, url) for url in written}

    async def read(self, run: Run, targets: Sequence[Result | str]) -> dict[str, SearchportError]:
        """Reads those of the results and named addresses that are not saved yet. Gives the failures by address."""
        by_url = {target if isinstance(target, str) else target.url: target for target in targets}
        done = await self.saved(run, by_url)
        branches = {url: partial(self._read, run, target) for url, target in by_url.items() if url not in done}
        return await run_branches(run, branches)

    async def saved(self, run: Run, addresses: Iterable[str]) -> dict[str, SavedPage]:
        """The pages that this job or an earlier one has, by the addresses given."""
        spellings = _inherited_spellings(run.inherited)
        names = {url: _name(spellings.get(_key(url), url)) for url in addresses}
        saved = await run.saved(names.values(), run.inherited.jobs)
        return {url: load(SavedPage, saved[name]) for url, name in names.items() if name in saved}

    async def _read(self, run: Run, target: Result | str) -> None:
        reading = await read_page(
            self._pages,
            run.call,
            target,
            include_domains=run.request.include_domains,
            exclude_domains=run.request.exclude_domains,
            seconds=_NAMED_SECONDS if isinstance(target, str) else _RESULT_SECONDS,
        )
        if reading.error:
            raise reading.error
        assert reading.page
        source = page_source(reading.page, result=reading.result)
        page = SavedPage(
            asked=reading.url,
            url=source.url,
            title=source.title or urls.host(source.url),
            date=source.date,
            text=source.markdown,
            whole=True,
            shareable=source.shareable,
            anchors=dict(source.anchors),
            page_starts=dict(source.page_starts),
            notes=list(reading.page.document.notes),
        )
        await run.step.save(_name(reading.url), page)


def _name(url: str) -> str:
    return f"read {url}"


def _key(url: str) -> str:
    """The same text for every spelling of an address."""
    return urls.canonical(with_scheme(url))


def _inherited_spellings(inventory: Inventory) -> dict[str, str]:
    """For either address of each page that an earlier job has, the address that it is saved under."""
    spellings = {}
    for asked, final in inventory.pages.items():
        spellings[_key(asked)] = asked
        spellings[_key(final)] = asked
    return spellings
