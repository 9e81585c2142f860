import gzip
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.errors import PageError
from searchport.pages.document import MAX_CHARACTERS
from searchport.pages.formats.table import extract
from searchport.util.text import safe
from tests.support.html_pages import LANGUAGES, PROSE, article

URL = "https://example.com/docs/"
ENCODINGS = [
    ("Chinese", "gbk"),
    ("Japanese", "shift_jis"),
    ("Japanese", "euc-jp"),
    ("Russian", "windows-1251"),
    ("Russian", "koi8-r"),
    ("Arabic", "windows-1256"),
    ("Arabic", "utf-16"),
    ("Chinese", "utf-8-sig"),
]


@pytest.mark.parametrize(("language", "encoding"), ENCODINGS)
@pytest.mark.parametrize("header", ["text/html", "text/plain", "text/html; charset={}", 'text/plain; Charset="{}"'])
def test_common_encodings_are_read_declared_or_not(language, encoding, header):
    text = LANGUAGES[language]
    source = article(f"<p>{text}</p>") if "html" in header else text
    assert extract(source.encode(encoding), header.format(encoding), URL).markdown == text


def test_the_header_outranks_a_stale_meta_charset():
    body = article("<p>Прилив</p>", head="<meta charset=windows-1251>").encode()
    assert extract(body, "text/html; charset=utf-8", URL).markdown == "Прилив"


@pytest.mark.parametrize("charset", ["nonsense", "", "zlib", "\x00", "é"])
def test_an_unknown_charset_is_ignored(charset):
    assert extract("café".encode(), f"text/plain; charset={charset}", URL).markdown == "café"


def test_bytes_outside_the_stated_encoding_get_a_note():
    assert "encoding" in extract("café noir".encode("latin-1"), "text/plain; charset=utf-8", URL).notes[0]


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        ('{"html": "<p>tide</p>", "height": 7.20}', "application/json"),
        ('{"html": "<p>tide</p>"}', "text/html"),
        ("port,height\nBrest,7.2", "text/plain"),
        ('<?xml version="1.0"?>\n<ports><port height="7.2"/></ports>', "application/xml"),
        ("    indented\nif a <b and c> d", "text/plain"),
        ('<p align="center">Logo</p>\n\n## Usage', "text/plain"),
        ("one\ntwo", "text/html"),
    ],
)
def test_text_that_is_not_html_comes_back_as_it_is(text, content_type):
    assert extract(text.encode(), content_type, URL).markdown == text


def test_markdown_takes_its_title_from_its_first_heading():
    page = extract(b"# Tides\r\n\r\nTwice a day.\r\n", "text/markdown", URL)
    assert (page.title, page.markdown) == ("Tides", "# Tides\n\nTwice a day.")


@pytest.mark.parametrize("content_type", ["", "text/plain", "application/octet-stream", "application/pdf", "TEXT/HTML"])
@pytest.mark.parametrize("preamble", ["", '<?xml version="1.0"?>\n<!-- generated -->\n'])
def test_html_is_recognised_under_a_wrong_header(content_type, preamble):
    assert extract((preamble + article(f"<p>{PROSE}</p>")).encode(), content_type, URL).markdown == PROSE


@pytest.mark.parametrize("body", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", gzip.compress(PROSE.encode(), mtime=0)])
@pytest.mark.parametrize("content_type", ["image/png", "text/html", ""])
def test_a_binary_is_refused_and_not_worth_a_reader(body, content_type):
    with pytest.raises(PageError, match="binary") as raised:
        extract(body, content_type, URL)
    assert not raised.value.try_reader


@pytest.mark.parametrize("body", [b"", b" \n", b"<html><body></body></html>"])
def test_an_empty_page_is_an_error_and_not_worth_a_reader(body):
    with pytest.raises(PageError, match="empty") as raised:
        extract(body, "text/html", URL)
    assert not raised.value.try_reader


def test_terminal_controls_leave_the_title_and_the_text():
    page = extract(article("<p>high&#27;[2J\u202e water</p>", title="Ti\x1bdes\n today").encode(), "text/html", URL)
    assert (page.title, page.markdown) == ("Tides today", "high[2J water")


def test_a_vast_page_is_cut_with_a_note():
    page = extract(b"tide " * (MAX_CHARACTERS // 4), "text/plain", URL)
    assert (len(page.markdown), page.notes) == (MAX_CHARACTERS, ("Only the first 5,000,000 characters were kept.",))


def test_plain_text_loads_no_extractor():
    script = (
        "import sys; from searchport.pages.formats.table import extract; extract(b'tide', 'text/plain', '');"
        "print({'trafilatura', 'html_to_markdown', 'pypdfium2'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


TAGS = "p div main nav table tr td pre ul li a template noscript svg math frameset form base h1 select title"
ATTRIBUTES = ["", " hidden", " href='//['", " href", " id=B:1", " hidden id=S:1", " colspan=x", " class=menu"]
PIECES = [f"<{tag}{attribute}>" for tag in TAGS.split() for attribute in ATTRIBUTES]
PIECES += [f"</{tag}>" for tag in TAGS.split()] * 3 + [PROSE * 4, "ebb", "&#1;"] * 20


@given(st.binary() | st.lists(st.sampled_from(PIECES), min_size=5).map(lambda tags: "".join(tags).encode()), st.text())
def test_any_input_gives_safe_text_or_a_page_error(body, parameters):
    with suppress(PageError):
        markdown = extract(body, f"text/html;{parameters}", URL).markdown
        assert markdown.strip()
        assert markdown == safe(markdown)
