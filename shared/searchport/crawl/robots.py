"""A site's robots.txt, as RFC 9309 reads it."""

import re
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from protego import Protego

from searchport.crawl.scope import as_served
from searchport.errors import PageError, PageFailure
from searchport.pages.fetch.client import Fetcher
from searchport.pages.fetch.statuses import StatusError
from searchport.pages.fetch.visit import Visit
from searchport.util.user_agent import PRODUCT

# The RFC asks that at least this much be read.
_MAX_BYTES = 500 * 1024
# Each star may be tried on every link.
MAX_STARS = 20_000
_AGENT_LINE = re.compile(r"^[^\S\n]*+user[- ]?agent(?:[^\S\n]|:)++(?P<name>[^#\n]++)", re.IGNORECASE | re.MULTILINE)
# Owners often copy the version from their logs along with the name.
_OUR_NAME = re.compile(rf"\*?{PRODUCT}(?![\w-])", re.IGNORECASE)


@dataclass(frozen=True)
class Robots:
    """The rules of one origin. They are saved with the job, so the file is fetched once a crawl."""

    text: str = ""
    # Why nothing at all may be fetched, when the file could not be read.
    closed: str = ""

    def allows(self, url: str) -> bool:
        return not self.closed and self._rules.can_fetch(as_served(url), PRODUCT)

    def require_allowed(self, url: str) -> None:
        if not self.allows(url):
            raise PageError(PageFailure.REFUSED, self.closed or "the site's robots.txt does not allow it")

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(PRODUCT) or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)

    @cached_property
    def _rules(self) -> Protego:
        return Protego.parse(_AGENT_LINE.sub(_plain_agent_line, "\n".join(self.text.splitlines())))


async def fetch_robots(fetcher: Fetcher, origin: str, visit: Visit, timeout: float) -> Robots:
    """A file that is absent or withheld (4xx) allows everything, and one that cannot be reached allows nothing."""
    try:
        fetched = await fetcher.get_bytes(
            f"{origin}/robots.txt", max_bytes=_MAX_BYTES, timeout=timeout, truncate=True, visit=visit
        )
    except StatusError as error:
        # 429 is a client error only in name: the site is asking to be left alone.
        if error.status < HTTPStatus.INTERNAL_SERVER_ERROR and error.status != HTTPStatus.TOO_MANY_REQUESTS:
            return Robots()
        return _closed(f"HTTP {error.status}")
    except PageError as error:
        if not visit.sent:
            # The guard refused the host, or there is none. That is so for every page too, and says more.
            return Robots(closed=str(error))
        return _closed(str(error))

    text = fetched.body.decode("utf-8-sig", errors="replace")
    if fetched.truncated:
        # Half a rule could allow more than the whole of it.
        text = text.replace("\r", "\n").rpartition("\n")[0]
    if text.count("*") > MAX_STARS:
        return Robots(closed=f"the site's robots.txt has over {MAX_STARS:,} wildcards, so nothing may be crawled")
    return Robots(text)


def _plain_agent_line(line: re.Match[str]) -> str:
    """Gives all other crawlers one name.

    Protego would take a group for `search` as ours, and it copies a group's rules for each name in it.
    """
    name = line["name"].strip()
    if _OUR_NAME.match(name):
        name = PRODUCT
    elif name != "*":
        name = "another"
    return f"User-agent: {name}"


def _closed(cause: str) -> Robots:
    return Robots(closed=f"the site's robots.txt could not be read ({cause}), so nothing may be crawled; try later")
