import gzip
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.errors import PageError, PageFailure
from searchport.pages.document import MAX_CHARACTERS, Document
from searchport.pages.formats.finishing import finished
from searchport.pages.formats.table import FORMATS, MAX_BYTES, MAX_FILE_BYTES, byte_limit, extract
from searchport.pages.formats.text import read_markdown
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
        "print({'html_to_markdown', 'pypdfium2', 'liteparse', 'anydoc', 'feedparser'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("each", FORMATS, ids=lambda each: each.name)
def test_every_format_names_a_reader_that_exists(each):
    assert callable(each.load())


@pytest.mark.parametrize(
    "header",
    [
        "text/html; charset*=utf-8''a; charset*0=b",
        'text/html; charset="',
        ";;;=",
        "text/html\n\x00",
        "é/é; charset=" * 9,
    ],
)
def test_a_malformed_header_does_not_stop_a_page(header):
    assert extract(article(f"<p>{PROSE}</p>").encode(), header, URL).markdown == PROSE
    assert byte_limit(header, URL) >= MAX_BYTES


@pytest.mark.parametrize("content_type", ["text/markdown", "text/plain", "application/json", ""])
@pytest.mark.parametrize("charset", ["iso-8859-1", "shift_jis", "utf-16"])
def test_text_that_only_mentions_a_meta_charset_is_not_decoded_by_it(content_type, charset):
    text = f"Écrivez `<meta charset={charset}>` – привет"
    if "json" in content_type:
        text = json.dumps({"tip": text}, ensure_ascii=False)
    assert extract(text.encode(), content_type, URL).markdown == text


def test_an_html_page_is_decoded_by_its_meta_charset():
    body = "<meta charset=iso-8859-15><p>9 €</p>".encode("iso-8859-15")
    assert extract(body, "text/html", URL).markdown == "9 €"


@pytest.mark.parametrize(
    ("content_type", "path", "limit"),
    [
        ("text/html", "a", MAX_BYTES),
        ("image/png", "a.png", MAX_BYTES),
        ("application/pdf", "a", MAX_FILE_BYTES),
        ("application/epub+zip", "a", MAX_FILE_BYTES),
        ("text/plain", "a.ipynb?raw=1", MAX_FILE_BYTES),
        ("", "a", MAX_FILE_BYTES),
    ],
)
def test_a_document_may_be_larger_than_a_page(content_type, path, limit):
    assert byte_limit(content_type, URL + path) == limit


def test_text_is_held_to_its_own_limit_whatever_it_was_sent_as():
    with pytest.raises(PageError, match="a text file may have 10 MB") as raised:
        extract(b"a" * (MAX_BYTES + 1), "application/pdf", URL)
    assert raised.value.kind is PageFailure.TOO_LARGE


@pytest.mark.parametrize(("path", "text"), [("a.py", "# Add them\nx = 1"), ("install", "#!/bin/sh\n# Fetch it\nls")])
def test_the_comments_of_a_source_file_are_not_headings(path, text):
    page = extract(text.encode(), "text/plain", URL + path)
    assert (page.title, page.markdown) == ("", f"```\n{text}\n```")


def test_a_log_loses_its_colour_codes():
    assert extract(b"\x1b[1;32mPASS\x1b[0m tides", "text/plain", URL).markdown == "PASS tides"


def test_markdown_lists_its_links_and_loses_its_base64_whether_fetched_or_bought():
    text = f"[Fares](../fares_(old)) [top](#top) ![Map](map.png) ![Chart](data:image/png;base64,{'A' * 900})"
    page = extract(text.encode(), "text/markdown", URL)
    assert page.markdown.endswith("![Chart](data:image/png;base64,…)")
    assert page.link_labels == {"https://example.com/fares_(old)": "Fares"}
    assert page.images == (f"{URL}map.png",)
    assert read_markdown(text, URL) == page


@given(st.lists(st.text("a \u200b\x1b\r\u2028\u202e", max_size=8), min_size=1, max_size=8))
def test_offsets_follow_their_lines_when_unsafe_text_is_removed(fillers):
    raw = "".join(f"Line {number}:{filler}\n" for number, filler in enumerate(fillers))
    anchors = {str(number): raw.index(f"Line {number}:") for number in range(len(fillers))}
    page = finished(Document("", raw, anchors=anchors))
    assert page.anchors == {name: page.markdown.index(f"Line {name}:") for name in anchors}


def test_offsets_past_the_cut_of_a_vast_page_are_dropped():
    page = finished(Document("", "a\n" * MAX_CHARACTERS, anchors={"top": 0, "end": MAX_CHARACTERS + 2}))
    assert page.anchors == {"top": 0}


def test_a_page_that_only_redirects_may_be_empty():
    assert finished(Document("", "", redirect=URL)).redirect == URL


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
