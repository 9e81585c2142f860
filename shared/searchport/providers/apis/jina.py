"""Jina Reader. It also works without a key, but is never used that way: it would see the address of every page."""

import re
from typing import ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure
from searchport.providers.base import Reader, sensible_wait
from searchport.providers.exchange import Exchange, Http, Reply
from searchport.providers.fields import line
from searchport.providers.results import Article
from searchport.util import urls

# It bills by the token, so this bounds a page's price. It refuses a longer page, and bills nothing for that.
_MOST_TOKENS = 200_000
_SITE_ERROR = re.compile(r"Target URL returned error (\d{3})")


class JinaReader(Reader):
    name = "jina"
    default_url = "https://r.jina.ai"
    key_variable = "JINA_API_KEY"
    prices: ClassVar = {"jina": Price(0.05, "million tokens read")}
    # The page is over the token budget, or its site is one that Jina will not read.
    failures: ClassVar = {409: Failure.REFUSED, 451: Failure.REFUSED}
    errors_are_free = True
    rate = 8

    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        headers = self.bearer() | {
            "Accept": "application/json",
            "DNT": "1",
            "X-Retain-Images": "none",
            "X-Token-Budget": str(_MOST_TOKENS),
        }
        if fresh:
            headers["X-No-Cache"] = "true"
        request = Http("POST", f"{self.base_url}/", headers, json={"url": url})
        return Exchange(request, lambda reply: _article(url, reply), {"jina": _MOST_TOKENS / 1e6}, _tokens)

    def kind(self, reply: Reply) -> Failure:
        name = reply.says("name")
        if name == "AuthenticationRequiredError":
            return Failure.BLOCKED
        if name == "TierFeatureConstraintError":
            return Failure.REFUSED
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if reply.status == 409:
            return f"the page has more than {_MOST_TOKENS:,} tokens"
        return super().advice(kind, reply)

    def retry_after(self, reply: Reply) -> float | None:
        return sensible_wait(reply.value("retryAfter")) or super().retry_after(reply)


def _tokens(reply: Reply) -> Units:
    return {"jina": reply.json["data"]["usage"]["tokens"] / 1e6}


def _article(url: str, reply: Reply) -> Article:
    data = reply.json["data"]
    warning = line(data.get("warning"))
    # A site's own error is still a 200.
    status = data.get("httpStatus")
    if not isinstance(status, int):
        site_error = _SITE_ERROR.search(warning)
        status = int(site_error[1]) if site_error else 200
    notes = []
    if "cached snapshot" in warning:
        notes.append("this is the reader's stored copy")
    final_url = urls.tidy(line(data.get("url"), urls.MAX_URL_CHARS)) or url
    text = data["content"] if status < 400 else data.get("content")
    return Article.of(final_url, data.get("title"), text, status, notes)
