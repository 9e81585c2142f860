"""Small sites for crawls, on the scripted web."""

import asyncio
import inspect

import httpx

from tests.support.web import html

HOST = "site.example"
SITE = f"https://{HOST}"


def page(title, *links, text=""):
    """A page whose links are in its navigation. A link is an address, or an address and its label."""
    pairs = [(link, "Link") if isinstance(link, str) else link for link in links]
    navigation = "".join(f'<a href="{href}">{label}</a> ' for href, label in pairs)
    body = f"<nav>{navigation}</nav><main><h1>{title}</h1><p>{text or f'This page is about {title}.'}</p></main>"
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def plain(text, status=200, **headers):
    content = text.encode() if isinstance(text, str) else text
    return httpx.Response(status, content=content, headers={"content-type": "text/plain", **headers})


def moved(location):
    return httpx.Response(301, headers={"location": location})


def sitemap(*paths, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    addresses = [path if "://" in path else SITE + path for path in paths]
    entries = "".join(f"<{inner}><loc>{address}</loc></{inner}>" for address in addresses)
    return f'<?xml version="1.0"?><{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>'


def numbered(count, words=0):
    """The answers of a site of `count` pages, in which each links to four more."""

    def answer(path):
        name = path.removeprefix("/").removeprefix("p") or "0"
        if not name.isdecimal() or int(name) >= count:
            return None
        children = [f"/p{child}" for child in range(4 * int(name) + 1, 4 * int(name) + 5) if child < count]
        filler = " ".join(f"w{(int(name) * 7919 + at * at) % 9973}" for at in range(words))
        return page(f"Page {name}", "/", *children, text=f"This is page number {name} of the site. {filler}")

    return answer


class Site:
    """Answers by path and query from `pages`, and then from `otherwise`. It records when each request came."""

    def __init__(self, web, pages=None, otherwise=lambda path: None, host=HOST, delay=0.05):
        self.pages = pages or {}
        self.otherwise = otherwise
        self.delay = delay
        self.asked = []
        self.times = []
        self.open = 0
        self.most_open = 0
        web.on(host, self._answer, delay=0)

    @property
    def pages_asked(self):
        return [path for path in self.asked if not path.endswith(("robots.txt", "llms.txt", ".xml", ".gz"))]

    async def _answer(self, request):
        path = request.url.raw_path.decode()
        self.asked.append(path)
        self.times.append(asyncio.get_running_loop().time())
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        try:
            await asyncio.sleep(self.delay)
            answer = self.pages.get(path) or self.otherwise(path) or html("", 404)
            if isinstance(answer, list):
                answer = answer.pop(0) if len(answer) > 1 else answer[0]
            answer = answer(request) if callable(answer) else answer
            return await answer if inspect.isawaitable(answer) else answer
        finally:
            self.open -= 1


def paths(job):
    """The paths of the pages that a job read or listed."""
    return [each["url"].removeprefix(SITE) for each in job["result"]["pages"] if "error" not in each]


def errors(job):
    return {each["url"].removeprefix(SITE): each["error"] for each in job["result"]["pages"] if "error" in each}
