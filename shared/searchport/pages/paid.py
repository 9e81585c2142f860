"""Paid readers, for the pages that a direct fetch cannot get."""

from dataclasses import replace

from searchport.call import Call
from searchport.errors import BadInput, Failure, PageError, PageFailure, ProviderError
from searchport.pages.document import MAX_CHARACTERS, MAX_TITLE, MAX_URLS, Document
from searchport.pages.fetch.walls import is_wall
from searchport.providers.base import Reader
from searchport.providers.exchange import Exchange, Reply
from searchport.providers.registry import READERS
from searchport.providers.results import Article, line
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router
from searchport.settings import Settings
from searchport.util import urls
from searchport.util.clock import Clock
from searchport.util.text import MARKDOWN_LINK, safe

POLICY = Policy("read", timeout=20)
_GONE = (404, 410)


class Readers:
    def __init__(self, settings: Settings, router: Router, clock: Clock) -> None:
        self._router, self._settings = router, settings
        self._all = {kind.name: kind(settings, clock) for kind in READERS}
        self.usable = [each for each in self._all.values() if each.configured and not self._disabled(each.name)]

    def choose(self, provider: str) -> list[Reader]:
        if provider in ("auto", "direct"):
            return [] if provider == "direct" else self.usable[: None if self._settings.search_fallback else 1]
        if provider not in self._all:
            raise BadInput(f"provider: use auto, direct or a reader ({', '.join(self._all)})")
        if self._all[provider] not in self.usable:
            needs = f"is not set up: it needs {self._all[provider].switch()}"
            raise BadInput(f"provider: {provider} {'is disabled by the owner' if self._disabled(provider) else needs}")
        return [self._all[provider]]

    async def read(self, call: Call, url: str, readers: list[Reader], *, fresh: bool) -> tuple[str, Document, str]:
        """The page's final URL and content, and the reader that served it."""
        routes = [Route(each, [_checked(each.read(url, fresh=fresh))]) for each in readers]
        # One site that defeats a reader is not an outage, however many of its pages are asked for.
        answer = await self._router.first(call, POLICY, routes, urls.host(url))
        article, name = answer.values[0], answer.route.provider.name
        if article.status in _GONE:
            raise PageError(PageFailure.MISSING, f"the site answered HTTP {article.status} (through {name})")
        notes = [*(f"{other}: {cause}" for other, cause in answer.passed.items()), *article.notes]
        return urls.tidy(article.url) or url, _document(article, notes), name

    def _disabled(self, name: str) -> bool:
        return name in self._settings.search_disabled_engines


def _checked(exchange: Exchange[Article]) -> Exchange[Article]:
    """A reader reports success for whatever the site sent it, a bot wall included."""

    def parse(reply: Reply) -> Article:
        article = exchange.parse(reply)
        if article.status in _GONE:
            return article
        if is_wall(article.title, article.markdown) or urls.is_goto(article.url):
            raise ProviderError(Failure.REFUSED, "blocked by the site's bot check")
        if article.status >= 400:
            raise ProviderError(Failure.REFUSED, f"the site answered it with HTTP {article.status}")
        if not article.markdown.strip():
            raise ProviderError(Failure.REFUSED, "it found no text")
        return article

    return replace(exchange, parse=parse)


def _document(article: Article, notes: list[str]) -> Document:
    markdown = safe(article.markdown[:MAX_CHARACTERS]).strip()
    if len(article.markdown) > MAX_CHARACTERS:
        notes.append(f"only the first {MAX_CHARACTERS:,} characters were kept")
    found = dict.fromkeys(
        (mark, url) for mark, _, target in MARKDOWN_LINK.findall(markdown) if (url := urls.tidy(target))
    )
    links, images = (tuple(url for mark, url in found if mark == kind)[:MAX_URLS] for kind in ("", "!"))
    videos = tuple(url for url in links if urls.video_id(url))
    return Document(line(article.title, MAX_TITLE), markdown, links, images, videos, tuple(notes))
