"""Calls on the largest pages and sites, by name: the largest size that is let through, and how to set up one of a size.

A set-up scripts the web and gives the tool and its arguments.
"""

import gzip
import json

import httpx

from tests.support.pdfs import pdf
from tests.support.web import article, body_of, chat

MB = 1_000_000
URL = "https://a.example/"
_QUESTION = "How high are the tides?"
_PROSE = "The moon pulls the tides up twice a day, all round the world. "
_SECTION = f"## Station {{}}\n\n{_PROSE * 4}See [the table](https://a.example/{{}}) for 1,{{}} m.\n\n"
_CLAIMS = [f'The tides rise 17.{n} m, or "as high as a house of {n} floors", in March 199{n}.' for n in range(10)]
_PIECE_BYTES = 100_000
_MARKDOWN = "text/markdown"


def _response(body, kind="text/plain", **headers):
    return httpx.Response(200, content=body, headers={"content-type": kind, **headers})


def _filled(piece, size, before=""):
    """About `size` bytes of a piece, with a running number in place of each `{}`."""
    count = max(1, (size - len(before)) // len(piece.replace("{}", "12345").encode()))
    if "{}" not in piece:
        return (before + piece * count).encode()
    return (before + "".join(piece.replace("{}", str(n)) for n in range(count))).encode()[:size]


def _page(piece, kind="text/html", before="", **arguments):
    def prepare(web, size):
        web.on("pages", _response(_filled(piece, size, before), kind))
        return "scrape", {"url": URL, "provider": "direct"} | arguments

    return prepare


def _late_part(piece, **arguments):
    def prepare(web, size):
        tool, given = _page(piece, _MARKDOWN, **arguments)(web, size)
        return tool, given | {"offset": size // 2}

    return prepare


def _pages(tool, piece=_SECTION, **arguments):
    """Every page is as large, and each has its own text."""

    def prepare(web, size):
        body = _filled(piece, size - 100)
        web.on("pages", lambda request: _response(f"# {request.headers['host']}\n\n".encode() + body, _MARKDOWN))
        return tool, arguments

    return prepare


def _large_files(web, size):
    """Twenty PDFs with little text, each arriving in pieces of its own, as from a socket."""
    head, mark, tail = pdf(_PROSE).rpartition(b"startxref")

    async def pieces():
        yield head
        for _ in range(size // _PIECE_BYTES - 1):
            yield b" " * _PIECE_BYTES
        yield mark + tail

    web.on("pages", lambda request: _response(pieces(), "application/pdf"))
    return "scrape", {"urls": _urls(20)}


def _urls(count):
    return [f"https://site{n}.example/" for n in range(count)]


def _read_by_a_reader(web, size):
    web.on("serper-scrape.test", {"markdown": f"[a]({URL}" * (size // 22)})
    return "scrape", {"url": URL, "provider": "serper"}


def _rows(tool, **arguments):
    """A provider that sends far more rows than it was asked for."""

    def prepare(web, size):
        web.on("serper.test", {"organic": [{"title": "Home", "link": f"{URL}{n}"} for n in range(size // 60)]})
        web.on("tavily.test", {"results": [{"title": "Home", "url": f"{URL}t{n}"} for n in range(size // 60)]})
        return tool, {"query": "tides"} | arguments

    return prepare


def _bomb(where, tool, arguments):
    def prepare(web, size):
        body = httpx.ByteStream(gzip.compress(bytes(size), 1))
        web.on(where, httpx.Response(200, stream=body, headers={"content-encoding": "gzip"}))
        return tool, arguments

    return prepare


def _report(web, size):
    def answer(request):
        writing = body_of(request)["messages"][0]["content"].startswith("You write")
        return chat('Tides rise 17 m, "a b c d" [1][99]. ' * (size // 36) if writing else json.dumps(["tides"]))

    web.on("pages", article("Tides", "The moon pulls the tides up twice a day, by 16 m in places."))
    web.on("openrouter.test", answer)
    return "deep_research", {"query": "tides", "depth": "basic"}


def _site(path, piece, kind="text/plain", before="", **arguments):
    """A site of which one file is large, and whose start links to 200 pages."""

    def prepare(web, size):
        links = "".join(f'<p><a href="/{"a" * 100}/{n}">Tide table {n}</a></p>' for n in range(200))
        web.on("pages", article("Tides", _PROSE * 5, links))
        web.on("a.example/robots.txt", httpx.Response(404))
        web.on(f"a.example{path}", _response(_filled(piece, size, before), kind))
        return "crawl", {"url": URL, "max_pages": 2, "list_only": True} | arguments

    return prepare


_SITEMAP_ENTRY = f"<url><loc>{URL}tides/{{}}</loc><lastmod>2026-01-01</lastmod></url>"
_ANY_AGENT = "User-agent: *\n"
_REPEATS = [character * 499 + "b" for character in "a-*"]

THROUGH_TOOLS = {
    "a page of prose with a question": (10 * MB, _page(f"<p>{_PROSE}</p>", questions=[_QUESTION])),
    "a page of tiny elements": (10 * MB, _page("<p>a")),
    "a page of nested elements": (10 * MB, _page("<div>a")),
    "a table": (10 * MB, _page("<tr><td>1<td>2", before="<table>")),
    "Chinese text with a question": (10 * MB, _page("月亮引起潮汐。", "text/plain", questions=["潮汐"])),
    "headings with a question": (5 * MB, _page("# a\n", _MARKDOWN, questions=[_QUESTION])),
    "a page of headings": (5 * MB, _page("# a\n", _MARKDOWN)),
    "a page as plain text": (5 * MB, _page("[a](b", "text/plain", include_markdown=False)),
    "find in prose": (5 * MB, _page(_SECTION, _MARKDOWN, find=["e", "moon", *(f"the sun {n}" for n in range(8))])),
    "find in a run of one letter": (5 * MB, _page("a", _MARKDOWN, find=_REPEATS)),
    "find in a run of marks": (5 * MB, _page("*", _MARKDOWN, before="a", find=["*~b", "* b", *_REPEATS])),
    "find in a run of words": (5 * MB, _page("a ", _MARKDOWN, find=["a " * 249 + "b"])),
    "find among terms": (5 * MB, _page("- **tide**\n", _MARKDOWN, find=["tide"])),
    "find among headings": (5 * MB, _page("# a{}\n", _MARKDOWN, find=list("a123456789"), max_passages=20)),
    "an outline": (5 * MB, _page(_SECTION, _MARKDOWN, outline=True)),
    "an outline of nothing but headings": (5 * MB, _page("# a\n", _MARKDOWN, outline=True)),
    "the outline of an ambiguous section": (5 * MB, _page(f"# a\n{_PROSE}\n", _MARKDOWN, outline=True, section="a")),
    "a section that is not there": (5 * MB, _page(_SECTION, _MARKDOWN, section="Harbours")),
    "a section by its path": (5 * MB, _page(f"# a\n## b\n{_PROSE}\n", _MARKDOWN, section="a > b")),
    "a section among terms": (5 * MB, _page("- **tide**\n", _MARKDOWN, section="tide")),
    "a section among long headings": (5 * MB, _page(f"# {_PROSE * 3}{{}}\n", _MARKDOWN, section=_PROSE * 2 + "x")),
    "a late part without links": (5 * MB, _late_part(_SECTION, inline_links=False)),
    "a late part as plain text": (5 * MB, _late_part("a\n\n", include_markdown=False, max_tokens=1000)),
    "claims against prose": (5 * MB, _page(_SECTION, _MARKDOWN, questions=_CLAIMS)),
    "claims against figures": (5 * MB, _page("{},1.5,", "text/plain", questions=_CLAIMS)),
    "twenty pages": (5 * MB, _pages("scrape", urls=_urls(20))),
    "twenty pages with a question": (5 * MB, _pages("scrape", urls=_urls(20), questions=_CLAIMS[:1])),
    "twenty pages with emoji": (5 * MB, _pages("scrape", f"🌊 {_PROSE * 20}\n\n", urls=_urls(20))),
    "twenty large files": (25 * MB, _large_files),
    "twenty outlines": (5 * MB, _pages("scrape", urls=_urls(20), outline=True)),
    "a lookup of ten pages": (5 * MB, _pages("lookup", question=_QUESTION, read=10)),
    "chunks of five pages": (5 * MB, _pages("search_rag_context", query=_QUESTION, read=5)),
    "chunks of five pages of headings": (5 * MB, _pages("search_rag_context", "# a\nb\n", query="b", read=5)),
    "REST: a whole page": (5 * MB, _page(_SECTION, _MARKDOWN)),
    "REST: a whole page without links": (5 * MB, _page(_SECTION, _MARKDOWN, inline_links=False)),
    "REST: a whole page as plain text": (5 * MB, _page(_SECTION, _MARKDOWN, include_markdown=False)),
    "REST: a page of quotation marks": (5 * MB, _page('"潮\\', "text/plain")),
    "REST: an outline": (5 * MB, _page("# a{}\n\n", _MARKDOWN, outline=True)),
    "REST: chunks of five pages": (5 * MB, _pages("search_rag_context", query=_QUESTION, read=5)),
    "a sitemap": (20 * MB, _site("/sitemap.xml", _SITEMAP_ENTRY, "text/xml", "<urlset>", question=_QUESTION)),
    "llms.txt": (MB, _site("/llms.txt", "- [Tides {}](/tides/{}): the moon\n", question=_QUESTION)),
    "llms.txt of brackets": (MB, _site("/llms.txt", "[a](![")),
    "robots.txt": (500_000, _site("/robots.txt", "Disallow: /members/*/private{}/\n", before=_ANY_AGENT)),
    "robots.txt of stars": (48_000, _site("/robots.txt", f"Disallow: /{'*a' * 40}{{}}b$\n", before=_ANY_AGENT)),
    "a start page of links": (5 * MB, _site("/", '<p><a href="/{}">Tides {}</a>', "text/html", question=_QUESTION)),
    "unclosed links from a reader": (MB, _read_by_a_reader),
    "too many results": (10 * MB, _rows("search")),
    "too many results to fuse": (10 * MB, _rows("search", provider="all")),
    "a compressed page": (100 * MB, _bomb("pages", "scrape", {"url": URL})),
    "a compressed reply": (100 * MB, _bomb("serper.test", "search", {"query": "tides"})),
    "a report ten times as long as was asked": (160_000, _report),
}
