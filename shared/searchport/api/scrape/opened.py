"""A page that `scrape` has read, and the fields that every result for it has."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from searchport.access.prices import MICROS
from searchport.api.limits import ReplyLimit
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.pages import OutlineEntry, PageMetadata, PageResult
from searchport.pages.cache import DIRECT, Page
from searchport.pages.outline import Outline, Place
from searchport.util.clock import timestamp

# What the lists of links, images and videos may take of a model's reply, beside the content and without it.
_LIST_CHARS_BESIDE_CONTENT = 5000
_LIST_CHARS_ALONE = 16_000
# What they may take of a reply that is bounded in bytes.
_LIST_SHARE_OF_BYTES = 0.1


@dataclass
class OpenedPage:
    # The address as the caller gave it, with any #fragment.
    asked: str
    page: Page
    cached: bool
    # In millionths of a dollar.
    cost: int
    request: ScrapeRequest
    limit: ReplyLimit
    # What `section` names. More than one means that the name was ambiguous.
    places: list[Place] = field(default_factory=list)

    @property
    def chars(self) -> int:
        return len(self.page.document.markdown)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.page.document)

    def outline_entry(self, place: Place) -> OutlineEntry:
        anchor = self.outline.anchor_of(place)
        return OutlineEntry(level=place.level, title=place.title, anchor=anchor, offset=place.start)

    @cached_property
    def bare_result(self) -> PageResult:
        """The result without any of the page's text."""
        document = self.page.document
        notes = list(document.notes)
        if self.request.pdf_pages and not document.page_count and self.page.via == DIRECT:
            notes.append("pdf_pages applies only to a PDF")
        return PageResult(
            url=self.page.url,
            title=document.title,
            fetched_at=timestamp(self.page.fetched_at),
            via=self.page.via,
            cached=self.cached,
            cost_usd=self.cost / MICROS,
            metadata=PageMetadata(**asdict(document.metadata)),
            total_chars=self.chars,
            **self._lists(notes),
            notes=tidy_notes(notes),
        )

    def _lists(self, notes: list[str]) -> dict[str, Any]:
        """The links, images and videos that were asked for, each as far as its share of the reply goes."""
        document = self.page.document
        names = [name for name in ("links", "images", "videos") if getattr(self.request, f"include_{name}")]
        skipped = self.request.links_offset
        lists: dict[str, Any] = {}
        for name in names:
            everything = getattr(document, name)
            room = self._list_chars() / len(names) / len(self.request.addresses)
            lists[name] = []
            for url in everything[skipped:]:
                room -= len(url) + len(document.link_labels.get(url, ""))
                if room < 0 and lists[name]:
                    end = skipped + len(lists[name])
                    notes.append(f"{name} {skipped + 1}-{end} of {len(everything)}; links_offset={end} gives the next")
                    break
                lists[name].append(url)
        if "links" in lists:
            labels = document.link_labels
            lists["link_labels"] = {url: labels[url] for url in lists["links"] if url in labels}
        return lists

    def _list_chars(self) -> float:
        if self.request.max_tokens:
            return self.request.max_tokens
        if self.limit.max_chars:
            return _LIST_CHARS_ALONE if self.request.links_offset else _LIST_CHARS_BESIDE_CONTENT
        if self.limit.max_bytes:
            return self.limit.max_bytes * _LIST_SHARE_OF_BYTES
        return float("inf")
