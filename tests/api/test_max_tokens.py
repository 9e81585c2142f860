"""A caller's `max_tokens` bounds the whole text reply, and means the same through every interface."""

import pytest

from searchport.passages.tokens import estimate_tokens
from tests.support.web import article

QUERIES = [f"tides of bay {number}" for number in range(10)]


@pytest.fixture
def product(start):
    return start("serper")


@pytest.mark.parametrize("limit", [{"max_tokens": 150}, {"max_chars": 900}])
@pytest.mark.parametrize(
    ("tool", "arguments"), [("search", {"query": "tides"}), ("search_many", {"queries": QUERIES[:3]})]
)
async def test_python_gets_the_same_results_within_a_limit(product, tool, arguments, limit):
    whole = await product.json(tool, **arguments)
    cut = await product.json(tool, **arguments, **limit)
    result = await getattr(product.runtime, tool)(**arguments, **limit, output_format="json")
    assert result.model_dump(mode="json") == cut
    assert 0 < str(cut).count("'snippet'") < str(whole).count("'snippet'")


@pytest.mark.parametrize("max_tokens", [150, 250, 600])
async def test_searches_of_which_nothing_fits_share_one_note(product, max_tokens):
    text = await product.text("search_many", queries=QUERIES, max_tokens=max_tokens)
    shown = text.count("Query: ")
    assert estimate_tokens(text) <= max_tokens
    assert 0 < shown == text.count("\n1. ")
    assert f"Note: {10 - shown} searches did not fit" in text


@pytest.fixture
def long_pages(web):
    paragraphs = (f"Tides rise in bay {number} twice a day, and fall again. " * 3 for number in range(40))
    web.on("pages", article("Tides", "<h2>Bays</h2>", *paragraphs))
    return [f"https://site{number}.example/tides" for number in range(20)]


async def test_a_small_budget_goes_to_passages_before_it_lists_every_page_read(product, long_pages):
    text = await product.text("search", query="tides", read=5, max_tokens=280)
    assert "Tides rise" in text and estimate_tokens(text) <= 280


@pytest.mark.parametrize("max_tokens", [200, 600])
async def test_pages_that_are_not_quoted_share_one_line(product, long_pages, max_tokens):
    text = await product.text("scrape", urls=long_pages, questions="When do tides rise?", max_tokens=max_tokens)
    assert "Tides rise" in text and estimate_tokens(text) <= max_tokens
    assert f"No passage chosen from {20 - text.count('Title: ')} other pages." in text


async def test_a_budget_that_cannot_hold_the_pages_is_refused_with_what_they_need(product, long_pages):
    assert "raise it" in await product.error("scrape", urls=long_pages, max_tokens=300)
    text = await product.text("scrape", urls=long_pages, max_tokens=3000)
    assert text.count("Tides rise") >= 20 and text.count("outline=true") == 1 and estimate_tokens(text) <= 3000


async def test_passages_that_do_not_fit_are_not_taken_for_none(product, long_pages):
    pages = [f"{url}/{'a1-' * 30}" for url in long_pages[:2]]
    assert "raise max_tokens" in await product.text("scrape", urls=pages, questions="tides", max_tokens=100)
