"""The addresses in an HTML page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urljoin

from turbohtml import Document as Tree
from turbohtml import Element

from searchport.pages.document import MAX_URLS
from searchport.pages.formats.html.tree import HEADINGS, has_text
from searchport.util.text import clip, one_line, safe

_LONGEST_URL = 2048
_LONGEST_LABEL = 100
# Addresses must not push the text of a large page past the cap on characters.
_ROOM_FOR_ADDRESSES = 1_000_000
# An index may link to each page many times over, so more links are looked at than can be listed.
_MOST_LINKS_READ = 10 * MAX_URLS
_WEB = re.compile(r"https?://(?:[^/?#\[\]]+|\[[0-9a-f:]+\](?::\d+)?)(?=[/?#]|$)", re.IGNORECASE)
_ESCAPES = str.maketrans({" ": "%20", "<": "%3C", ">": "%3E", "\n": "", "\r": "", "\t": ""})
_PLAYERS = ("youtube.com/embed/", "youtube-nocookie.com/embed/", "player.vimeo.com/", "player.bilibili.com/")
VIDEO_FRAMES = ", ".join(f"iframe[src*='{player}']" for player in _PLAYERS)
_NOFOLLOW_PAGE = "meta:is([name=robots i], [name=searchport i]):is([content*=nofollow i], [content=none i])"


class Resolver:
    """Turns the references in one page into absolute http(s) URLs."""

    def __init__(self, tree: Tree, url: str) -> None:
        self._known: dict[str, str] = {}
        self._set_base(url)
        base = tree.select_one("base[href]")
        if base is not None:
            self._set_base(self._resolve(base.attr("href") or "") or url)

    def _set_base(self, url: str) -> None:
        origin = _WEB.match(url)
        self._base = url
        self._origin = origin[0] if origin else ""

    def __call__(self, reference: str | None) -> str:
        """The URL, or nothing if the reference is malformed or leads off the web."""
        if not reference:
            return ""
        if reference not in self._known:
            self._known[reference] = self._resolve(reference)
        return self._known[reference]

    def _resolve(self, reference: str) -> str:
        url = reference.strip()
        if not url.isascii():
            url = safe(url)
        if not url.isprintable() or " " in url or "<" in url or ">" in url:
            url = url.translate(_ESCAPES)
        if url.startswith("/") and not url.startswith("//") and "/." not in url:
            url = self._origin + url  # the commonest kind, for which urljoin is ten times slower
        elif not _WEB.match(url):
            try:
                url = urljoin(self._base, url)
            except ValueError:
                return ""
        is_usable = _WEB.match(url) and len(url) <= _LONGEST_URL and url.isprintable()
        return url if is_usable else ""


@dataclass(frozen=True)
class Links:
    urls: tuple[str, ...]
    labels: dict[str, str]
    nofollow: tuple[str, ...]
    # The page has more than could be listed.
    is_partial: bool


class PageLinks:
    """Every link of a page, read before any part of the page is removed."""

    def __init__(self, tree: Tree, resolve: Resolver) -> None:
        self._resolve = resolve
        self._labels: dict[str, str] = {}
        self._followed: set[str] = set()
        may_follow = tree.select_one(_NOFOLLOW_PAGE) is None
        for link in islice(tree.iter_elements(("a", "area", "frame")), _MOST_LINKS_READ):
            url = self._url(link)
            if not url:
                continue
            if not self._labels.get(url):
                self._labels[url] = _label(link)
            if may_follow and "nofollow" not in (link.attr("rel") or "").lower():
                self._followed.add(url)

    def _url(self, link: Element) -> str:
        reference = link.attr("href") or link.attr("src") or "#"
        return "" if reference.startswith("#") else self._resolve(reference)

    def listed(self, content: Element | None) -> Links:
        """The links, with those in `content` first and under the label that they have there."""
        labels: dict[str, str] = {}
        if content is not None:
            for link in islice(content.iter_elements("a"), _MOST_LINKS_READ):
                url = self._url(link)
                if url in self._labels and not labels.get(url):
                    labels[url] = link.text.strip()
        for url, label in self._labels.items():
            if not labels.get(url):
                labels[url] = label

        urls = _within_limit(list(labels))
        return Links(
            urls=urls,
            labels={url: label for url in urls if (label := clip(one_line(labels[url]), _LONGEST_LABEL))},
            nofollow=tuple(url for url in urls if url not in self._followed),
            is_partial=len(urls) < len(labels),
        )


def _label(link: Element) -> str:
    if len(link) > 1 or link.select_one("*"):
        # A card's heading names it better than all its text, and an icon's styles are not text at all.
        heading = link.select_one(HEADINGS)
        text = (heading or link).to_text().strip()
    else:
        text = link.text.strip()
    if text:
        return text
    image = link.select_one("img[alt]") or link
    return link.attr("aria-label") or link.attr("title") or image.attr("alt") or ""


def _within_limit(urls: list[str]) -> tuple[str, ...]:
    """When there are too many, one link to each page is worth more than links to all the parts of a few."""
    if len(urls) <= MAX_URLS:
        return tuple(urls)
    first_by_page: dict[str, str] = {}
    for url in urls:
        first_by_page.setdefault(url.partition("#")[0], url)
    return tuple(islice(first_by_page.values(), MAX_URLS))


def images(body: Element, resolve: Resolver) -> tuple[str, ...]:
    """Lazy loaders keep the real address in `data-src` and a placeholder in `src`."""
    return _distinct((image.attr("data-src") or image.attr("src") for image in body.iter_elements("img")), resolve)


def videos(body: Element, resolve: Resolver) -> tuple[str, ...]:
    players = body.select(f"video[src], video source[src], {VIDEO_FRAMES}")
    return _distinct((player.attr("src") for player in players), resolve)


def _distinct(references: Iterable[str | None], resolve: Resolver) -> tuple[str, ...]:
    urls = filter(None, map(resolve, dict.fromkeys(references)))
    return tuple(dict.fromkeys(islice(urls, MAX_URLS)))


def make_absolute(content: Element, resolve: Resolver) -> bool:
    """Makes links absolute, and plain text of those that lead nowhere. False if there was no room for them all."""
    room = _ROOM_FOR_ADDRESSES
    for link in content.select("a[href]"):
        reference = link.attr("href") or ""
        if room < 0 or reference.startswith("#") or not has_text(link):
            url = ""
        elif reference.startswith("mailto:"):
            url = one_line(reference.partition("?")[0]).translate(_ESCAPES)
        else:
            url = resolve(reference)
        room -= len(url)
        link.attrs["href"] = url if room >= 0 else ""
    return room >= 0
