"""Inputs made to be slow, by name: the largest size that the product lets through, and how to run one of a size."""

import json
from contextlib import suppress

from searchport.api.requests.base import read_request
from searchport.api.requests.jobs import ResolveRequest
from searchport.api.requests.search import SearchRequest
from searchport.errors import SearchportError
from searchport.pages.fetch.guard import carries_secret, clean_url
from searchport.pages.formats import table
from searchport.providers.fields import extract
from searchport.providers.results import Result
from searchport.research.prompts import queries_in
from searchport.search.fusion import fuse
from searchport.util import urls
from searchport.util.dates import Freshness, iso_date
from searchport.util.locales import country_code, language
from searchport.util.markdown import from_markdown
from searchport.util.text import from_html, one_line, word_count
from searchport.util.untrusted import framed
from tests.support import documents

MB = 1_000_000
URL = "https://a.example/"
_PIECES = (
    " ",
    "\n",
    " \n",
    "a",
    "1",
    "[",
    "[a](",
    "[](a",
    "](",
    "(",
    "'",
    "<",
    "*",
    "**a",
    "`",
    "-",
    "|",
    "a.",
    "a_",
    "&",
    "# ",
)
_URL_PIECES = (*_PIECES, "%", "/", "?a&", "@", "潮", "潮.", "youtube.com/watch?", "www.google.com/url?q=https://")


def _repeated(read, pieces=_PIECES, before=""):
    """Reads a long run of each piece."""

    def run(size):
        for piece in pieces:
            with suppress(SearchportError, ValueError):
                read(f"{before}{piece * (size // len(piece))}x!")

    return run


def _unknown_arguments(count):
    read_request(SearchRequest, {"query": "tides"} | dict.fromkeys(map(str, range(count)), 1))


def _argument(name, before="", model=SearchRequest):
    return _repeated(lambda text: read_request(model, {name: text}), before=before)


def _namesakes(size):
    fuse([[Result("Home", f"https://a.example/{side}/{n}", f"{side} {n}") for n in range(size)] for side in range(2)])


def _document(extension, build):
    return lambda size: table.extract(build(size), "", f"{URL}file.{extension}")


def _csv(size):
    return b"Port,Range,Note\n" + b'Brest,7.5,"wide, very"\n' * (size // 24 + 1)


def _feed(size):
    entry = "<item><title>High water</title><link>/1</link><description>&lt;p&gt;At six.</description></item>"
    return f"<rss><channel><title>Tides</title>{entry * (size // len(entry) - 1 or 1)}</channel></rss>".encode()


def _notebook(size):
    cell = {"cell_type": "code", "source": "tide()", "outputs": [{"output_type": "stream", "text": "7.5"}]}
    return json.dumps({"cells": [cell] * (size // 101 + 1), "metadata": {}, "nbformat": 4}).encode()


def _workbook(rows):
    return documents.xlsx(Ports=[["Brest", 7.5]] * rows)


def _word_file(paragraphs):
    return documents.docx(*[documents.word_run("10") + documents.word_run("6", "superscript")] * paragraphs)


PARSERS = {
    "a CSV file": (10 * MB, _document("csv", _csv)),
    "a feed": (10 * MB, _document("xml", _feed)),
    "a notebook": (24 * MB, _document("ipynb", _notebook)),
    "a workbook": (250_000, _document("xlsx", _workbook)),
    "a Word file": (50_000, _document("docx", _word_file)),
    "a query": (MB, _argument("query")),
    "a number": (MB, _argument("page")),
    "a flag": (MB, _argument("force_refresh")),
    "providers": (MB, _argument("provider")),
    "a list of domains": (MB, _argument("include_domains")),
    "a list in brackets": (MB, _argument("include_domains", "[")),
    "a list of links": (MB, _argument("links", model=ResolveRequest)),
    "unknown arguments": (80_000, _unknown_arguments),
    "tidying a path": (7900, _repeated(urls.tidy, _URL_PIECES, URL)),
    "tidying a host": (7900, _repeated(urls.tidy, _URL_PIECES, "https://")),
    "a canonical URL": (7900, _repeated(urls.canonical, _URL_PIECES, URL)),
    "a video's id": (7900, _repeated(urls.video_id, _URL_PIECES, "https://youtube.com/")),
    "a domain": (2000, _repeated(urls.domain, _URL_PIECES)),
    "a URL to read": (7900, _repeated(lambda text: clean_url(text + ")"), (*_URL_PIECES, '](a "'), "[")),
    "a secret in a URL": (7900, _repeated(carries_secret, (*_URL_PIECES, "_", "key"), f"{URL}key")),
    "dates": (500, _repeated(lambda text: (iso_date(text, 0), Freshness.parse(text)))),
    "countries": (500, _repeated(country_code)),
    "languages": (500, _repeated(language)),
    "plain text": (
        MB // 5,
        _repeated(lambda text: (one_line(text), from_html(text), word_count(text), framed(text))),
    ),
    "Markdown as text": (MB // 5, _repeated(from_markdown)),
    "a snippet": (3000, _repeated(extract)),
    "a model's plan": (20_000, _repeated(queries_in)),
    "fusing results with one title": (200, _namesakes),
}
