"""Arguments and settings that users bring from a similar server."""

import pytest

from tests.support.web import goto


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"language": "de"}, {"search_lang": "de"}),
        ({"search_num": 3}, {"num_results": 3}),
        ({"search_time": "week"}, {"freshness": "week"}),
        ({"engines": ["tavily"]}, {"provider": "tavily"}),
        ({"profile": "general"}, {"provider": "general"}),
        ({"summary": False, "open_now_only": "false"}, {}),
    ],
)
async def test_their_arguments_are_read_as_ours(start, theirs, ours):
    product = start("serper", "tavily")
    await product.json("search", query="x", **ours)
    assert await product.json("search", query="x", **theirs) == await product.json("search", query="x", **ours)


async def test_a_flag_that_asks_for_something_we_lack_still_gets_a_note(start):
    assert "summary" in (await start("serper").json("search", query="x", summary=True))["notes"][0]


async def test_a_resolve_wait_of_zero_is_one_try(start, web):
    web.on("serper.test/resolve", lambda request: {"organic": [{"link": goto("a")}], "retryAfter": 5})
    job = await start("serper", SERPER_RESOLVE_MAX_WAIT="0").job("resolve_links", links=[goto("a")])
    assert job["status"] == "failed" and len(web.sent("serper.test/resolve")) == 1


async def test_a_large_max_chars_is_taken_without_a_note(start, web):
    web.on("pages", "<p>The moon causes tides.</p>")
    assert (await start().json("scrape", url="https://a.example/", max_chars=200_000))["notes"] == []
