from concurrent.futures import ThreadPoolExecutor

import pytest

from searchport.errors import PageError
from searchport.pages.formats.pdf import MAX_PAGES
from searchport.pages.formats.table import extract
from tests.support.pdfs import pdf

URL = "https://example.com/paper"


@pytest.mark.parametrize("content_type", ["application/pdf", "text/plain", "text/html; charset=utf-8", ""])
def test_a_pdf_is_read_whatever_its_header_says(content_type):
    page = extract(pdf("High water\nat the café", "Low water", title="Tides"), content_type, URL)
    assert page.title == "Tides"
    assert page.markdown == "## Page 1\n\nHigh water\nat the café\n\n## Page 2\n\nLow water"


def test_stray_output_before_a_pdf_is_passed_over():
    assert extract(b"Notice: undefined index\n" + pdf("High water"), "text/html", URL).markdown == "High water"


def test_text_that_quotes_the_pdf_header_stays_text():
    text = "A PDF starts with:\n%PDF-1.7\nand then its objects."
    assert extract(text.encode(), "text/plain", URL).markdown == text


def test_a_word_split_across_lines_is_joined():
    assert "harbour master" in extract(pdf("ask the har-\nbour master"), "", URL).markdown


@pytest.mark.parametrize(
    ("body", "reason", "try_reader"),
    [
        (pdf("", ""), "scanned", True),
        (pdf("Secret", locked=True), "locked", False),
        (pdf("Cut")[:60], "damaged", False),
    ],
    ids=["scanned", "locked", "damaged"],
)
def test_a_pdf_without_text_gets_its_reason(body, reason, try_reader):
    with pytest.raises(PageError, match=reason) as raised:
        extract(body, "application/pdf", URL)
    assert raised.value.try_reader is try_reader


def test_pages_without_text_are_counted_in_a_note():
    assert extract(pdf("Cover", "", ""), "", URL).notes == ("No text on 2 of 3 PDF pages: blank or scanned.",)


def test_a_long_pdf_is_cut_with_a_note():
    page = extract(pdf(*(f"sheet{number}" for number in range(1, MAX_PAGES + 6))), "", URL)
    assert page.markdown.endswith(f"sheet{MAX_PAGES}")
    assert page.notes == (f"Only the first {MAX_PAGES} of {MAX_PAGES + 5} PDF pages were read.",)


def test_pdfs_can_be_read_from_several_threads():
    texts = [f"paper {number}" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: extract(pdf(text), "", URL).markdown, texts)) == texts
