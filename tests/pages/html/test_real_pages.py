"""Other people's pages: the labelled ones beside the checkout, and the manuals that Debian installs."""

import pytest

from searchport.errors import PageError
from searchport.pages.formats.table import extract
from tests.support.extraction_scores import MANUALS, labelled_pages, lost_headings, scores, stated_shares
from tests.support.reference import reference


def test_the_labelled_pages_keep_their_text_code_rows_dates_and_authors():
    bench = reference("bench")
    markdown, replies = {}, {}
    for page_id, url, html in labelled_pages(bench):
        try:
            page = extract(html, "text/html; charset=utf-8", url)
        except PageError:
            markdown[page_id] = replies[page_id] = ""
            continue
        markdown[page_id] = page.markdown
        replies[page_id] = f"{page.metadata.published} {page.metadata.modified} {page.metadata.author} {page.markdown}"

    found = scores(bench, markdown) | stated_shares(bench, replies)
    targets = {"f1": 0.85, "code": 0.95, "rows": 0.95, "date": 0.8, "author": 0.77}
    assert {name: found[name] for name in targets if found[name] < targets[name]} == {}


@pytest.mark.parametrize("manual", MANUALS, ids=lambda manual: manual.package)
def test_a_manual_loses_no_heading(manual):
    """The benchmark reads every file; this reads about fifteen of each."""
    files = manual.files()
    if not files:
        pytest.skip(f"needs Debian's {manual.package}")
    for file in files[:: max(1, len(files) // 15)]:
        assert lost_headings(manual, file)[0] == [], file
