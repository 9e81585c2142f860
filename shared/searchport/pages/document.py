"""A page once it has been read, and how it is to be read."""

from dataclasses import dataclass, field

MAX_CHARACTERS = 5_000_000
MAX_TITLE = 300
MAX_URLS = 5_000


@dataclass(frozen=True)
class ReadOptions:
    """What a caller may change about how a response becomes a document."""

    # Everything visible, with no choice of main content.
    whole_page: bool = False
    # The first and last page of a PDF to read, counted from 1.
    pdf_pages: tuple[int, int] | None = None


@dataclass(frozen=True)
class Metadata:
    """What a page declares about itself. Dates are ISO, and a fact that it does not declare is empty."""

    published: str = ""
    modified: str = ""
    author: str = ""
    price: str = ""
    description: str = ""


@dataclass(frozen=True)
class Document:
    """A page's main content as Markdown, and what is known about it. Every offset is into `markdown`."""

    title: str
    markdown: str
    # Distinct absolute http(s) URLs. Links from the main content come first, then navigation and the rest.
    links: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    videos: tuple[str, ...] = ()
    # For the caller: what was left out, or may be wrong.
    notes: tuple[str, ...] = ()
    # It yields almost nothing and seems to need JavaScript, so a reader that renders it might do better.
    thin: bool = False
    metadata: Metadata = Metadata()
    # The text of each link that has one, by its URL.
    link_labels: dict[str, str] = field(default_factory=dict)
    # The links that a crawler is asked not to follow, by `rel` or by the page's robots tag.
    nofollow: tuple[str, ...] = ()
    # For each name that a #fragment can have, the offset of the line that it points to. In page order.
    anchors: dict[str, int] = field(default_factory=dict)
    # In a PDF: the offset at which each page that was read starts, by its number, and how many pages the file has.
    page_starts: dict[int, int] = field(default_factory=dict)
    page_count: int = 0
    # The visible text that was left out of the main content, a block a line, so that `find` can search it too.
    trimmed: str = ""
    # Where a meta refresh or a lone frame sends the visitor. Such a page has no content of its own.
    redirect: str = ""
