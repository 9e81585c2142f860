"""One fetch's way through its redirects: each hop, and what is carried from one to the next."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

import httpx

from searchport.errors import BadInput, PageError, PageFailure
from searchport.pages.fetch.guard import PORTS, clean_url

MAX_REDIRECTS = 10

# Awaited with each hop's URL before anything is sent to it. It may wait, or raise to stop the fetch.
Gate = Callable[[str], Awaitable[None]]
# Awaited with about the size of each piece of a page as it arrives. It may wait, which slows the sender.
Throttle = Callable[[int], Awaitable[None]]


class Hop(NamedTuple):
    """A cleaned URL, taken apart. `url` and `authority` leave out the userinfo."""

    url: str
    scheme: str
    authority: str
    host: str
    port: int
    userinfo: str

    @classmethod
    def of(cls, url: str) -> "Hop":
        parts = urlsplit(url)
        userinfo, _, authority = parts.netloc.rpartition("@")
        port = parts.port
        if port is None:
            port = PORTS[parts.scheme]
        without_userinfo = parts._replace(netloc=authority).geturl()
        return cls(without_userinfo, parts.scheme, authority, parts.hostname or "", port, userinfo)

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def target(self) -> str:
        """The path and the query."""
        return self.url.removeprefix(self.origin)


@dataclass
class Visit:
    """The state of one fetch. Its logins and cookies end with it, so none passes to another fetch or caller."""

    # Asks the caches on the way to stand aside.
    fresh: bool = False
    gate: Gate | None = None
    throttle: Throttle | None = None
    max_redirects: int = MAX_REDIRECTS
    # The host that sent us to the next hop, if any did.
    referrer: str = ""
    # Whether the URLs so far, and so the text, may go to a paid reader or an embedding service.
    shareable: bool = True
    # Whether the present hop has passed the guard and been sent. Until then, a failure is not the site's.
    sent: bool = False
    _redirects: int = 0
    _logins: dict[str, str] = field(default_factory=dict)
    _cookies: httpx.Cookies | None = None

    @property
    def may_try_reader(self) -> bool:
        return self.shareable and self.sent

    @property
    def has_cookies(self) -> bool:
        return bool(self._cookies)

    def headers(self, hop: Hop) -> dict[str, str]:
        """The headers that are particular to this visit. A login goes only to the origin whose URL held it."""
        headers = {"Host": hop.authority}
        if hop.userinfo:
            user, _, password = hop.userinfo.partition(":")
            self._logins[hop.origin] = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        if hop.origin in self._logins:
            headers["Authorization"] = f"Basic {self._logins[hop.origin]}"
        if self._cookies:
            with_cookies = httpx.Request("GET", hop.url, cookies=self._cookies)
            if "Cookie" in with_cookies.headers:
                headers["Cookie"] = with_cookies.headers["Cookie"]
        if self.fresh:
            headers["Cache-Control"] = "no-cache"
        return headers

    def keep_cookies(self, url: str, headers: httpx.Headers) -> None:
        """Some sites redirect until a cookie that they have set comes back."""
        if "set-cookie" not in headers:
            return
        if self._cookies is None:
            self._cookies = httpx.Cookies()
        # The jar has to see the site's name. The request that was sent holds its address.
        response = httpx.Response(httpx.codes.FOUND, headers=headers, request=httpx.Request("GET", url))
        self._cookies.extract_cookies(response)

    def redirect(self, url: str, location: str) -> str:
        """Counts a redirect from `url`, and gives the cleaned address that it leads to."""
        self._redirects += 1
        if self._redirects > self.max_redirects:
            raise PageError(PageFailure.UNREACHABLE, self._too_many_redirects())
        try:
            return clean_url(urljoin(url, location))
        except (BadInput, ValueError):
            message = "refused: the page redirects to something that is not a valid http(s) URL"
            raise PageError(PageFailure.REFUSED, message) from None

    def _too_many_redirects(self) -> str:
        if self.max_redirects == 0:
            return "the address redirects, and no redirect is followed here"
        return f"redirect loop: the page redirected more than {self.max_redirects} times"
