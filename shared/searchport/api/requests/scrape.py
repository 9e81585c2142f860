"""The request of `scrape`."""

import re
from dataclasses import dataclass
from typing import Any

from searchport.api.requests.base import Request, token_budget
from searchport.api.requests.fields import flag, names, number, text, texts
from searchport.api.results.pages import PageResult, PageResults, PendingPage
from searchport.errors import BadInput
from searchport.pages.document import MAX_CHARACTERS, ReadOptions
from searchport.util.urls import MAX_URL_CHARS

MOST_PAGES = 20
# A space or a comma can be part of one address, so only the start of the next address divides two.
_BETWEEN_URLS = r"\n|(?<![\s,;])[,;]?\s++(?=[<\"']?https?://)"
_PAGE_RANGE = re.compile(r"(?:pages?|pp?\.?)? ?(\d{1,7})(?: ?(-|–|—|\.\.|to) ?(\d{1,7})?)?", re.IGNORECASE)
_LAST_POSSIBLE_PAGE = 10_000_000


def page_urls(help: str, hint: str = "", *, most: int, as_list: bool = True) -> Any:
    return texts(help, hint, most=most, separator=_BETWEEN_URLS, limit=MAX_URL_CHARS, as_list=as_list)


def fragment_of(url: str) -> str:
    return url.partition("#")[2].strip("<>\"' ")


def pdf_page_of(url: str) -> int | None:
    """The N of `#page=N`, which PDF viewers follow."""
    match = re.search(r"(?:^|&)page=(\d{1,7})(?:&|$)", fragment_of(url))
    return int(match[1]) if match else None


def _page_range(given: str) -> tuple[int, int] | None:
    if given.lower() == "all":
        return None
    match = _PAGE_RANGE.fullmatch(given)
    if not match:
        raise ValueError("give one page or one range, such as 120 or 120-125")
    first = last = int(match[1])
    if match[2]:
        last = int(match[3] or _LAST_POSSIBLE_PAGE)
    if first < 1:
        raise ValueError("pages are counted from 1")
    if last < first:
        raise ValueError("the range ends before it starts")
    return first, last


@dataclass(frozen=True, kw_only=True)
class ScrapeRequest(Request[PageResult | PageResults | PendingPage]):
    url: tuple[str, ...] = page_urls("The page or file. Give this or `urls`", most=MOST_PAGES, as_list=False)
    urls: tuple[str, ...] = page_urls("Up to 20 pages, which share the reply", most=MOST_PAGES)
    questions: tuple[str, ...] = texts(
        "Up to 10 questions or claims; only the best passages for each come back", most=10, limit=1000
    )
    section: str | None = text(
        "Only this section, by its heading, number or anchor", "Heading, number or anchor", literal=True
    )
    find: tuple[str, ...] = texts(
        "Up to 10 exact strings to find, ignoring letter case, spacing and Markdown marks",
        "Exact strings",
        most=10,
        limit=500,
        literal=True,
    )
    outline: bool = flag("Give the headings")
    max_chars: int | None = number(
        "Most characters of page text: 20,000 over MCP, and elsewhere all of it", low=1, high=MAX_CHARACTERS
    )
    offset: int = number(
        "Where to go on from: the `next_offset` of the part before, or a passage's `offset`",
        low=0,
        high=MAX_CHARACTERS,
        default=0,
    )
    max_tokens: int | None = token_budget("Most tokens in the reply. With `questions`, it replaces `max_passages`")
    max_passages: int = number("Most passages for each question or string", low=1, high=20, default=5)
    max_chunk_words: int = number(
        "Most words in a passage; two CJK characters count as one", low=20, high=1000, default=200
    )
    pdf_pages: tuple[int, int] | None = text("Pages of a PDF, as `120` or `120-125`", parse=_page_range)
    whole_page: bool = flag("Everything visible, with no choice of main content")
    force_refresh: bool = flag("Fetch the page again")
    include_markdown: bool = flag("False gives plain text", default=True)
    inline_links: bool = flag("False keeps the Markdown but drops link targets", default=True)
    include_links: bool = flag("Also list the page's links, those of its main content first")
    links_offset: int = number("Links to skip in that list", low=0, high=100_000, default=0)
    include_images: bool = flag("Also list the page's images")
    include_videos: bool = flag("Also list the page's videos")
    provider: str = names("`auto`, `direct`, or a paid reader by name", default="auto")

    def __post_init__(self) -> None:
        if not self.addresses:
            raise BadInput("url is required and cannot be blank")
        if len(self.addresses) > MOST_PAGES:
            raise BadInput(f"urls: give at most {MOST_PAGES}")

    @property
    def addresses(self) -> list[str]:
        return list(dict.fromkeys((*self.url, *self.urls)))

    @property
    def wants_list(self) -> bool:
        """Whether the answer is a list of pages. It is for `urls`, even when they are only one."""
        return bool(self.urls) or len(self.url) > 1

    @property
    def wants_content(self) -> bool:
        # Someone who is paging through the links has had the content.
        return not (self.questions or self.find or self.outline or self.links_offset)

    @property
    def wants_only_passages(self) -> bool:
        return bool(self.questions or self.find) and not self.outline

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(whole_page=self.whole_page, pdf_pages=self.pdf_pages)
