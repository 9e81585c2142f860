"""A caller's `max_tokens` bounds the whole text reply, and means the same through every interface."""

import pytest

from searchport.passages.tokens import estimate_tokens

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
