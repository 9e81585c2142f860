"""The lists of its own pages that a site publishes: sitemaps and llms.txt."""

import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import urljoin

from markdown_it import MarkdownIt

from searchport.errors import PageError, PageFailure
from searchport.pages.fetch.client import Fetched

MAX_SITEMAP_BYTES = 20_000_000
# The protocol's own limit.
MAX_SITEMAP_ENTRIES = 50_000
MAX_LLMS_BYTES = 1_000_000
# A link needs one opening bracket, and each is slow to parse.
MAX_LLMS_BRACKETS = 30_000

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# Patterns and not an XML parser: sitemaps are often cut short or ill-formed, and no entity is ever expanded.
_LOCATION = re.compile(rb"<(?!image:|video:)(?:\w{1,20}:)?loc>\s*+(?:<!\[CDATA\[\s*+)?([^<>]{1,4000}+)")
_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*+(https?://\S{1,4000}+)[ \t\r]*+$", re.MULTILINE)
_INDEX = re.compile(rb"<(?:\w{1,20}:)?sitemapindex\b")
# Only with its semicolon, or `&copy=1` in a query would become a sign.
_ENTITY = re.compile(r"&#?\w{1,8};")
_WEB_PAGE = re.compile(rb"\s*+<(?:!doctype html|html)", re.IGNORECASE)


@dataclass(frozen=True)
class Listed:
    url: str
    label: str = ""
    description: str = ""


@dataclass(frozen=True)
class SiteList:
    pages: list[Listed] = field(default_factory=list)
    # The further sitemaps that an index names.
    sitemaps: list[str] = field(default_factory=list)
    # Whether the file was longer than is read.
    truncated: bool = False


def parse_sitemap(fetched: Fetched) -> SiteList:
    """A sitemap or an index of them: XML or one address a line, gzipped or not."""
    body = fetched.body
    truncated = fetched.truncated
    if body.startswith(_GZIP_MAGIC):
        gunzip = zlib.decompressobj(_GZIP_WINDOW)
        try:
            body = gunzip.decompress(body, MAX_SITEMAP_BYTES)
        except zlib.error:
            raise PageError(PageFailure.UNREADABLE, "its compressed data is damaged") from None
        truncated = truncated or not gunzip.eof
    _refuse_web_page(body)

    addresses = list(islice(_addresses(body, truncated), MAX_SITEMAP_ENTRIES + 1))
    if len(addresses) > MAX_SITEMAP_ENTRIES:
        addresses.pop()
        truncated = True
    addresses = [_absolute(address, fetched.url) for address in addresses]
    if _INDEX.search(body[:4096]):
        return SiteList(sitemaps=addresses, truncated=truncated)
    return SiteList(pages=list(map(Listed, addresses)), truncated=truncated)


def parse_llms_txt(fetched: Fetched) -> SiteList:
    """Markdown whose links are the site's pages, each followed by what it is about."""
    _refuse_web_page(fetched.body)
    pieces = fetched.body.decode("utf-8-sig", errors="replace").split("[")
    text = "[".join(pieces[: MAX_LLMS_BRACKETS + 1])
    truncated = fetched.truncated or len(pieces) > MAX_LLMS_BRACKETS + 1

    pages = []
    for block in MarkdownIt().parse(text):
        links: list[tuple[str, list[str], list[str]]] = []
        words: list[str] = []
        for token in block.children or ():
            if token.type == "link_open":
                words = []
                links.append((str(token.attrs["href"]), words, []))
            elif token.type == "link_close":
                words = links[-1][2]
            else:
                words.append(token.content)
        for href, label, description in links:
            pages.append(Listed(_absolute(href, fetched.url), "".join(label), "".join(description)))
    return SiteList(pages=pages, truncated=truncated)


def _refuse_web_page(body: bytes) -> None:
    """Many sites answer every unknown address with a page of their own."""
    if _WEB_PAGE.match(body):
        raise PageError(PageFailure.MISSING, "it is a web page")


def _addresses(body: bytes, truncated: bool) -> Iterator[str]:
    pattern = _LINE
    if b"<" in body[:4096]:
        pattern = _LOCATION
    for match in pattern.finditer(body):
        if truncated and match.end() == len(body):
            return
        address = match[1].decode(errors="replace").strip().removesuffix("]]").strip()
        yield _ENTITY.sub(lambda entity: html.unescape(entity[0]), address)


def _absolute(address: str, base: str) -> str:
    if address.startswith(("http://", "https://")):
        return address
    try:
        return urljoin(base, address)
    except ValueError:
        return ""
