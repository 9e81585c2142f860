"""A site's robots.txt, as RFC 9309 reads it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from searchport.crawl.path_rules import PathRules
from searchport.crawl.scope import as_served
from searchport.errors import PageError, PageFailure
from searchport.pages.fetch.client import Fetcher
from searchport.pages.fetch.statuses import StatusError
from searchport.pages.fetch.visit import Visit
from searchport.util.user_agent import PRODUCT

# The RFC asks that at least this much be read.
_MAX_BYTES = 500 * 1024
# Owners misspell these names, and leave out the colon.
_FIELD = re.compile(
    r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]{2,3}ll?[ao]w)"
    r"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?maps?)|(?P<host>host))(?:\s*+:|\s|$)"
    r"|(?P<other>[\w-]++)\s*+:",
    re.IGNORECASE,
)
# Owners often copy the version from their logs along with the name.
_OUR_NAME = re.compile(rf"\*?{PRODUCT}(?![\w-])", re.IGNORECASE)
_SECONDS = re.compile(r"\d{1,20}(?:\.\d*)?|\.\d+")
_ORIGIN = re.compile(r"^[^/]*//[^/?]*/?")


@dataclass(frozen=True)
class Robots:
    """The rules of one origin. They are saved with the job, so the file is fetched once a crawl."""

    text: str = ""
    # Why nothing at all may be fetched, when the file could not be read.
    closed: str = ""

    def allows(self, url: str) -> bool:
        path = _ORIGIN.sub("/", as_served(url).partition("#")[0])
        return not self.closed and self._rules.allow(path)

    def require_allowed(self, url: str) -> None:
        if not self.allows(url):
            raise PageError(PageFailure.REFUSED, self.closed or "the site's robots.txt does not allow it")

    @property
    def crawl_delay(self) -> float:
        return max((float(value) for value in self._group["delay"] if _SECONDS.fullmatch(value)), default=0.0)

    @property
    def sitemaps(self) -> list[str]:
        return [value for name, value in _fields(self.text) if name == "sitemap" and value]

    @cached_property
    def _rules(self) -> PathRules:
        return PathRules(self._group["allow"], self._group["disallow"])

    @cached_property
    def _group(self) -> dict[str, list[str]]:
        """The values of each field in the groups that name us or, if none does, in those for everyone."""
        groups: dict[str, dict[str, list[str]]] = {}
        agents: set[str] = set()
        previous = ""
        for name, value in _fields(self.text):
            # These two belong to the whole site, wherever they stand.
            if name in ("sitemap", "host"):
                continue
            if name == "agent" and previous != "agent":
                agents = set()
            if name == "agent" and _OUR_NAME.match(value):
                agents.add(PRODUCT)
            elif name == "agent" and value == "*":
                agents.add("*")
            for agent in agents:
                values = groups.setdefault(agent, defaultdict(list))[name]
                if value:
                    values.append(value)
            previous = name
        return groups.get(PRODUCT) or groups.get("*") or defaultdict(list)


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
    return Robots(text)


def _closed(cause: str) -> Robots:
    return Robots(closed=f"the site's robots.txt could not be read ({cause}), so nothing may be crawled; try later")


def _fields(text: str) -> Iterator[tuple[str, str]]:
    """The name and the value of each line that has a field."""
    for line in text.splitlines():
        content = line.partition("#")[0].strip()
        field = _FIELD.match(content)
        if field:
            yield str(field.lastgroup), content[field.end() :].strip()
