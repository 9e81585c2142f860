"""From a page or a site's list to the links that a crawl may follow."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote, urljoin, urlsplit

from searchport.crawl.journal import Link, Role, Target
from searchport.crawl.plan import MAX_LISTED, MAX_LISTS
from searchport.crawl.robots import Robots
from searchport.crawl.scope import Scope
from searchport.crawl.site_lists import Listed
from searchport.crawl.topic import Topic
from searchport.errors import BadInput
from searchport.pages.document import Document
from searchport.pages.fetch.guard import clean_url
from searchport.pages.fetch.visit import Hop
from searchport.util import urls
from searchport.util.markdown import MARKDOWN_LINK
from searchport.util.text import clip, one_line

_MAX_LABEL = 100
_MAX_SITEMAPS_CONSIDERED = 2_000
# In a longer line, most of the words have nothing to do with any one link.
_MAX_NEARBY_CHARS = 400
# An index links to each page many times over, and each address is judged once.
_ADDRESSES_REMEMBERED = 1024
# Other work gets the event loop after this many links. Against a very long robots.txt, each takes milliseconds.
_LINKS_AT_A_TIME = 10
# A site's author chose the pages in llms.txt. A sitemap has them all, so it comes after what links lead to directly.
_DEPTH_IN_LIST = {Role.LLMS_TXT: 1, Role.SITEMAP: 3}
_SITEMAP_ADDRESS = re.compile(r"site[-_]?map.*\.(?:xml|txt)(?:\.gz)?$", re.IGNORECASE)


@dataclass
class Found:
    links: list[Link] = field(default_factory=list)
    # Whether there were also links to the site that are out of scope, and ones that robots.txt forbids.
    outside: bool = False
    disallowed: bool = False
    # Whether there were more than are taken from one list.
    dropped: bool = False


class LinkFinder:
    def __init__(self, scope: Scope, robots: Robots, topic: Topic) -> None:
        self._scope = scope
        self._robots = robots
        self._topic = topic
        self._on_site = lru_cache(_ADDRESSES_REMEMBERED)(scope.on_site)
        self._covers = lru_cache(_ADDRESSES_REMEMBERED)(scope.covers)
        self._allows = lru_cache(_ADDRESSES_REMEMBERED)(robots.allows)

    async def in_page(self, document: Document, depth: int) -> Found:
        """A page's links, navigation included, except those marked `nofollow`."""
        nofollow = set(document.nofollow)
        listed = [Listed(url, document.link_labels.get(url, "")) for url in document.links if url not in nofollow]
        if self._topic.terms:
            # The text only adds to what is known of those links. It also has examples in code, which are no links.
            followed = {_page_of(each.url) for each in listed}
            listed += [each for each in _links_in_context(document.markdown) if _page_of(each.url) in followed]
        return await self._in_scope(listed, depth)

    async def in_site_list(self, listed: list[Listed], role: Role) -> Found:
        """The pages of a sitemap or of llms.txt. Of too many, it takes the likeliest, or else the first."""
        if self._topic.terms and len(listed) > MAX_LISTED:
            listed = await asyncio.to_thread(sorted, listed, key=self._term_count, reverse=True)
        return await self._in_scope(listed, _DEPTH_IN_LIST[role], limit=MAX_LISTED)

    def first_lists(self, start_url: str) -> list[Target]:
        """llms.txt and the sitemaps: the start if it is one, those that robots.txt names, and the usual places."""
        origin = self._scope.origin
        folders = dict.fromkeys([self._scope.folder, "/"])
        lists = [Target(f"{origin}{folder}llms.txt", Role.LLMS_TXT, guessed=True) for folder in folders]
        if _SITEMAP_ADDRESS.search(urlsplit(start_url).path):
            lists.insert(0, Target(start_url, Role.SITEMAP))
        named = self._sitemaps(self._robots.sitemaps)
        lists += named
        for folder in folders:
            if folder != "/" or not named:
                lists.append(Target(f"{origin}{folder}sitemap.xml", Role.SITEMAP, guessed=True))
        return lists

    def in_index(self, addresses: list[str], index_url: str) -> list[Target]:
        """The sitemaps that an index names on its own host or the site's. Only robots.txt may name another."""
        hosts = (urls.host(index_url), self._scope.host)
        return self._sitemaps(address for address in addresses if urls.host(address) in hosts)

    async def _in_scope(self, listed: list[Listed], depth: int, limit: int | None = None) -> Found:
        found = Found()
        pages: set[str] = set()
        for number, each in enumerate(listed, start=1):
            if number % _LINKS_AT_A_TIME == 0:
                await asyncio.sleep(0)
            url = self._on_site(each.url.partition("#")[0])
            if url is None:
                continue
            if not self._covers(url):
                found.outside = True
            elif not self._allows(url):
                found.disallowed = True
            elif len(pages) == limit and url not in pages:
                found.dropped = True
                break
            else:
                pages.add(url)
                found.links.append(self._link(url, each, depth))
        return found

    def _term_count(self, listed: Listed) -> int:
        return len(self._topic.terms_in_link(listed.url, listed.label))

    def _sitemaps(self, addresses: Iterable[str]) -> list[Target]:
        """The likeliest first, since only so many are read: those named after the folder, or for the question."""
        cleaned = []
        for address in islice(addresses, _MAX_SITEMAPS_CONSIDERED):
            with suppress(BadInput, ValueError):
                url = clean_url(urljoin(self._scope.origin, address))
                cleaned.append(Hop.of(url).url)
        folder_names = [name for name in self._scope.folder.split("/") if name]

        def promise(url: str) -> tuple[int, int]:
            return sum(name in url for name in folder_names), len(self._topic.terms_in_link(url, ""))

        # One more than can be read shows that some were left.
        likeliest = sorted(dict.fromkeys(cleaned), key=promise, reverse=True)[: MAX_LISTS + 1]
        return [Target(url, Role.SITEMAP) for url in likeliest]

    def _link(self, url: str, listed: Listed, depth: int) -> Link:
        terms = self._topic.terms_in_link(listed.url, listed.label)
        nearby = tuple(term for term in self._topic.terms_in(listed.description) if term not in terms)
        # The label of a link to a part of a page is no title for the page.
        label = ""
        if "#" not in listed.url:
            label = clip(one_line(listed.label), _MAX_LABEL)
        return Link(url, depth, label, terms, nearby)


def _page_of(link: str) -> str:
    """A link without its fragment, and without the escapes that Markdown adds."""
    return unquote(link.partition("#")[0])


def _links_in_context(markdown: str) -> list[Listed]:
    """The links in a page's text, each with the line that it stands in."""
    listed = []
    for line in markdown.splitlines():
        links = MARKDOWN_LINK.findall(line)
        if not links:
            continue
        words = MARKDOWN_LINK.sub(r"\2", line)
        if len(words) > _MAX_NEARBY_CHARS:
            continue
        listed += [Listed(target, label, words) for image_mark, label, target in links if not image_mark]
    return listed
