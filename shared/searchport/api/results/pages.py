"""The results of `scrape`."""

from pydantic import Field

from searchport.api.results.base import UNTRUSTED, Model, internal, optional, unless_none
from searchport.passages.types import Passage


class PageMetadata(Model):
    """What the page declares about itself. Dates are ISO."""

    published: str = optional("")
    modified: str = optional("")
    author: str = optional("")
    price: str = optional("")
    description: str = optional("")


class Answer(Model):
    question: str
    passages: list[Passage]
    # The question's figures and quotations that the page lacks.
    not_on_page: list[str]

    # Whether it had passages that did not fit.
    left_out: bool = internal(False)


class Match(Model):
    find: str
    # How often the string is on the page. `passages` shows the most telling places.
    count: int
    passages: list[Passage]

    # Where it was looked for, in words that follow "is not".
    scope: str = internal("on the page")


class OutlineEntry(Model):
    level: int
    title: str
    anchor: str | None
    offset: int


class PageResult(Model):
    """A page: its `content`, or else the `answers`, `matches` and `outline` that were asked for."""

    url: str
    title: str
    fetched_at: str
    via: str
    cached: bool
    cost_usd: float
    trust: str = UNTRUSTED
    metadata: PageMetadata
    content: str | None = unless_none()
    answers: list[Answer] | None = unless_none()
    matches: list[Match] | None = unless_none()
    outline: list[OutlineEntry] | None = unless_none()
    total_chars: int
    # Where to go on from, or None at the end.
    next_offset: int | None = None
    links: list[str] | None = unless_none()
    # The text of each of `links` that has one.
    link_labels: dict[str, str] | None = unless_none()
    images: list[str] | None = unless_none()
    videos: list[str] | None = unless_none()
    notes: list[str] = Field(default_factory=list)

    # Where `content` lies in the page.
    span: tuple[int, int] = internal((0, 0))


class PendingPage(Model):
    """A Google redirect link whose target is not known yet. Its job goes on, so a later call gives the page."""

    url: str
    job_id: str
    status: str
    notes: list[str]


class FailedPage(Model):
    url: str
    error: str


class PageResults(Model):
    """Several pages, in the order in which they were asked for."""

    pages: list[PageResult | FailedPage]
    notes: list[str]
