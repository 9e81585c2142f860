"""What a research job was asked for, as it is stored with the job."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from searchport.citations.addresses import is_illustration, written_urls
from searchport.pages.fetch.guard import carries_secret
from searchport.util import urls as addresses

MAX_NAMED_PAGES = 10

_SCHEME = re.compile(r"[a-z]+://", re.IGNORECASE)


@dataclass(frozen=True)
class Depth:
    searches: int
    # Considered from each search.
    results: int
    pages: int
    # The searches of a second round, for what the first left open.
    extra_searches: int = 0


DEPTHS = {
    "basic": Depth(searches=3, results=3, pages=5),
    "standard": Depth(searches=5, results=5, pages=8),
    "deep": Depth(searches=8, results=7, pages=12, extra_searches=3),
}


@dataclass(frozen=True)
class Inventory:
    """What a job has gathered, itself or through the jobs that it followed. It is kept in the result, for the next."""

    # The jobs whose saved work holds the pages, newest first.
    jobs: list[str] = field(default_factory=list)
    # Those of them that searched under the same filters, and what they searched for.
    search_jobs: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    # For the address under which each page is saved, the address that it ended at.
    pages: dict[str, str] = field(default_factory=dict)
    # The pages among them that the caller named, and pages that must not be cited.
    named: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    # Whether any of those jobs had a private source, of which its report may tell.
    private: bool = False


@dataclass(frozen=True)
class Earlier:
    """The job that a follow-up continues."""

    question: str
    # Its opening, without citations: their numbers mean nothing in the new report.
    report: str
    inventory: Inventory


@dataclass(frozen=True)
class Request:
    query: str
    depth: str = "standard"
    country: str | None = None
    search_lang: str | None = None
    freshness: str | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    instructions: str = ""
    earlier: Earlier | None = None
    # The hosts of `SEARCH_PRIVATE_HOSTS`.
    private_hosts: tuple[str, ...] = ()

    @cached_property
    def named_urls(self) -> list[str]:
        """The pages in `urls`, then those written in the question, each once. There may be too many to read."""
        written = [url for _, url in written_urls(self.query) if not url.lower().startswith("ftp")]
        distinct: dict[str, str] = {}
        for url in (*self.urls, *written):
            whole = with_scheme(url)
            if addresses.host(whole):
                distinct.setdefault(addresses.canonical(whole), url)
        return list(distinct.values())

    def surely_names(self, url: str) -> bool:
        """Whether one of `named_urls` is meant as a page, unlike k8s.io/name or http://localhost:8000 perhaps."""
        return url in self.urls or not is_illustration(url)

    @cached_property
    def words(self) -> str:
        """The question on one line and without its links, which are read and never searched for."""
        return " ".join(self.without_links(self.query).split())

    def without_links(self, text: str) -> str:
        """A name with no scheme, such as github.com/owner, stays unless it is private or may hold a secret."""
        for _, url in sorted(written_urls(text), key=lambda found: -len(found[1])):
            if _is_link(url) or self.redacted_url(url) != url:
                for written in (f"<{url}>", f"({url})", url):
                    text = text.replace(written, " ")
        return text

    def redacted(self, text: str) -> str:
        """The text as another service may see it: an address that is private, or may hold a secret, is cut short."""
        for start, url in reversed(list(written_urls(text))):
            text = f"{text[:start]}{self.redacted_url(url)}{text[start + len(url) :]}"
        return text

    def redacted_url(self, url: str) -> str:
        """A private address as its host alone, and any other with no login, token or signature."""
        whole = with_scheme(url)
        if addresses.host(whole) in self.private_hosts:
            return f"{addresses.host(whole)}/…"
        return without_secret(url)


def with_scheme(url: str) -> str:
    """An address that a caller may have typed without its scheme."""
    return url if _SCHEME.match(url) else f"https://{url.lstrip('/')}"


def without_secret(url: str) -> str:
    """The address, or if it may hold a login, a token or a signature, enough of it to tell which page is meant."""
    whole = with_scheme(url)
    host = addresses.host(whole)
    if not host:
        return "…" if "@" in url or "?" in url else url
    if not carries_secret(whole):
        return url
    path = urlsplit(whole).path
    if carries_secret(f"https://host{path}"):
        return f"{host}/…"
    return f"{host}{path}…"


def _is_link(written: str) -> bool:
    return "://" in written or written.lower().startswith("www.")
