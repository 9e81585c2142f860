"""Paid readers, for the pages that a direct fetch cannot get."""

from dataclasses import replace
from http import HTTPStatus

from searchport.call import Call
from searchport.errors import BadInput, Failure, PageError, PageFailure, ProviderError
from searchport.pages.cache import DIRECT, Page
from searchport.pages.document import MAX_TITLE, Document
from searchport.pages.fetch.walls import is_wall
from searchport.providers.base import Reader
from searchport.providers.exchange import Exchange, Reply
from searchport.providers.fields import line
from searchport.providers.registry import Registry
from searchport.providers.results import Article
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router
from searchport.util import urls
from searchport.util.clock import Clock

# The `provider` that means a direct fetch first, and then the paid readers.
AUTO = "auto"
POLICY = Policy("read", timeout=20)
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class Readers:
    def __init__(self, registry: Registry, router: Router, clock: Clock) -> None:
        self._registry = registry
        self._router = router
        self._clock = clock

    @property
    def usable(self) -> list[Reader]:
        """The readers that have a key and are not disabled, in failover order."""
        return self._registry.readers.usable

    def choose(self, provider: str) -> list[Reader]:
        """The readers to try, in order, for a canonical `provider`. Raises `BadInput` for one that cannot be used."""
        if provider == DIRECT:
            return []
        if provider == AUTO:
            if self._registry.settings.search_fallback:
                return self.usable
            return self.usable[:1]

        role = self._registry.readers
        if provider not in role.all:
            raise BadInput(f"provider: use auto, direct or a reader ({', '.join(role.all)})")
        reason = role.unusable(provider)
        if reason:
            raise BadInput(f"provider: {provider} {reason}")
        return [role.all[provider]]

    async def read(self, call: Call, url: str, readers: list[Reader], *, fresh: bool) -> Page:
        """The page from the first reader that gets it. Raises `PageError` if the site says that it is gone."""
        routes = [Route(reader, [_checked(reader.read(url, fresh=fresh))]) for reader in readers]
        # One site that defeats a reader is not an outage, however many of its pages are asked for.
        answer = await self._router.first(call, POLICY, routes, urls.host(url))
        article = answer.values[0]
        name = answer.route.provider.name
        if article.status in _GONE:
            raise PageError(PageFailure.MISSING, f"the site answered HTTP {article.status} (through {name})")

        notes = [f"{other}: {cause}" for other, cause in answer.passed.items()]
        notes.extend(article.notes)
        final_url = urls.tidy(article.url) or url
        return Page.of(final_url, _document(article, final_url, notes), name, self._clock(), shareable=True)


def _checked(exchange: Exchange[Article]) -> Exchange[Article]:
    """Makes a bot wall or an error page a failure. A reader reports success for whatever the site sent it."""

    def parse(reply: Reply) -> Article:
        article = exchange.parse(reply)
        if article.status in _GONE:
            return article
        if is_wall(article.title, article.markdown) or urls.is_goto(article.url):
            raise ProviderError(Failure.REFUSED, "blocked by the site's bot check")
        if article.status >= HTTPStatus.BAD_REQUEST:
            raise ProviderError(Failure.REFUSED, f"the site answered it with HTTP {article.status}")
        if not article.markdown.strip():
            raise ProviderError(Failure.REFUSED, "it found no text")
        return article

    return replace(exchange, parse=parse)


def _document(article: Article, url: str, notes: list[str]) -> Document:
    # The formats load with the first page, since a plain search needs none.
    from searchport.pages.formats.text import read_markdown

    document = read_markdown(article.markdown, url)
    title = line(article.title, MAX_TITLE) or document.title
    return replace(document, title=title, notes=(*notes, *document.notes))
