"""The addresses in an HTML page."""

import re
from collections.abc import Iterable
from functools import cache, partial
from itertools import islice
from urllib.parse import urljoin

from turbohtml import Document, Element

from searchport.pages.document import MAX_URLS

_LONGEST_URL = 2048
# Addresses must not push the text of a large page past the cap on characters.
_ROOM_FOR_ADDRESSES = 1_000_000
_WEB = re.compile(r"https?://(?:[^/?#\[\]]+|\[[0-9a-f:]+\](?::\d+)?)(?:[/?#]|$)", re.IGNORECASE)
_PLAYERS = ("youtube.com/embed/", "youtube-nocookie.com/embed/", "player.vimeo.com/", "player.bilibili.com/")
_VIDEOS = "video[src], video source[src], " + ", ".join(f"iframe[src*='{player}']" for player in _PLAYERS)


def base_url(tree: Document, url: str) -> str:
    base = tree.select_one("base[href]")
    return (absolute(base.attr("href") or "", url) if base is not None else "") or url


def absolute(reference: str, base: str) -> str:
    """The http(s) URL that a reference stands for, or nothing."""
    url = reference.strip().replace(" ", "%20")
    try:
        url = url if _WEB.match(url) else urljoin(base, url)
    except ValueError:
        return ""
    return url if _WEB.match(url) and len(url) <= _LONGEST_URL and url.isprintable() else ""


def links(body: Element, base: str) -> tuple[str, ...]:
    return _distinct((link.attr("href") for link in body.select("a[href]:not([href^='#'])")), base)


def images(body: Element, base: str) -> tuple[str, ...]:
    """Lazy loaders keep the real address in `data-src` and a placeholder in `src`."""
    return _distinct((image.attr("data-src") or image.attr("src") for image in body.iter_elements("img")), base)


def videos(body: Element, base: str) -> tuple[str, ...]:
    return _distinct((video.attr("src") for video in body.select(_VIDEOS)), base)


def _distinct(references: Iterable[str | None], base: str) -> tuple[str, ...]:
    urls = (absolute(reference, base) for reference in dict.fromkeys(references) if reference)
    return tuple(dict.fromkeys(islice(filter(None, urls), MAX_URLS)))


def resolve_links(content: Element, base: str) -> bool:
    """Makes links absolute, and plain text of those that lead nowhere. False if there was no room for them all."""
    content.strip_tags("pre a, code a, a:not([href]), a[href^='#'], a[href='']")
    resolve = cache(partial(absolute, base=base))
    room = _ROOM_FOR_ADDRESSES
    for link in content.select("a"):
        reference = link.attr("href") or ""
        url = "" if room <= 0 or not link.text.strip() else _mail(reference) or resolve(reference)
        room -= len(url)
        link.attrs.pop("title", None)
        link.attrs["href"] = url
    content.strip_tags("a[href='']")
    return room > 0


def _mail(reference: str) -> str:
    return reference.partition("?")[0] if reference.startswith("mailto:") else ""
