import asyncio

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.providers.results import Result
from searchport.search.fusion import fuse, identity
from tests.support.product import links, notes
from tests.support.web import goto, hang, serper_reply

TEXT = "Reciprocal rank fusion combines several rankings into one without tuning"
OTHER = "A quite different summary that shares none of those particular terms"


def found(url, title="Rank fusion explained in depth", snippet=TEXT, provider="a", **more):
    return Result(title, url, snippet, providers=(provider,), **more)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (found("https://www.a.example/p/"), found("http://a.example/p#top", "Another title", OTHER)),
        (found("https://a.example/p?b=2&a=1"), found("https://a.example/p?a=1&b=2&utm_source=x")),
        (found("https://a.example/p"), found("https://a.example/p/amp", snippet=OTHER)),
        (found("https://a.example/p?id=1"), found("https://a.example/p?id=1&ref=feed", snippet=OTHER)),
        (found("https://a.example/p"), found("https://mirror.example/x", "Rank Fusion, Explained in Depth | Mirror")),
        (found(goto("x"), host="www.a.example"), found("https://a.example/p", snippet=OTHER)),
        (found(goto("x")), found("https://a.example/p")),
        (found("https://youtu.be/abcdefghijk"), found("https://www.youtube.com/watch?v=abcdefghijk")),
    ],
)
def test_one_page_under_two_links_is_one_result_with_a_real_link(first, second):
    (fused,) = fuse([[first], [Result(**vars(second) | {"providers": ("b",)})]])
    assert fused.providers == ("a", "b")
    assert "goto" not in fused.url


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (found("https://a.example/", "Installation"), found("https://b.example/", "Installation", OTHER)),
        (found("https://a.example/v1/intro"), found("https://a.example/v2/intro")),
        (found("https://a.example/item?id=1"), found("https://a.example/item?id=2", snippet=f"{TEXT} too")),
        (found("https://a.example/P"), found("https://a.example/p", "Other")),
        (found("https://a.example/#/one"), found("https://a.example/#/two", snippet=f"{TEXT} too")),
        (found("https://a.example/", snippet=""), found("https://b.example/", snippet="")),
        (found("https://a.example/", "C++ guide"), found("https://b.example/", "C# guide")),
        (found(goto("x"), host="a.example"), found("https://b.example/p", snippet=f"{TEXT} too")),
        (found(goto("x")), found("https://a.example/p", snippet=OTHER)),
        (found(goto("x"), "Home", host="a.example"), found("https://a.example/p", "Home", OTHER)),
    ],
)
def test_different_pages_that_share_a_title_stay_apart(first, second):
    assert len(fuse([[first], [second]])) == 2


rankings = st.lists(st.lists(st.integers(0, 25), max_size=12), min_size=1, max_size=4)


@given(rankings)
def test_fusion_keeps_each_page_once_names_its_providers_and_ranks_by_reciprocal_rank(lists):
    lists = [list(dict.fromkeys(each)) for each in lists]
    fused = fuse(
        [[found(f"https://s{n}.example/", f"T{n}", "", str(at)) for n in each] for at, each in enumerate(lists)]
    )
    pages = [int(result.title[1:]) for result in fused]
    assert sorted(pages) == sorted({n for each in lists for n in each})
    assert len(set(map(identity, fused))) == len(fused)
    for page, result in zip(pages, fused, strict=True):
        assert set(result.providers) == {str(at) for at, each in enumerate(lists) if page in each}
    scores = [round(sum(1 / (61 + each.index(page)) for each in lists if page in each), 12) for page in pages]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("provider", ["all", "general", "Serper, TAVILY", ["serper", "tavily"], '["serper","tavily"]'])
async def test_providers_run_in_parallel_and_what_both_found_comes_first(start, provider):
    reply = await start("serper", "tavily").json("search", query="x", provider=provider)
    assert reply["results"][0]["providers"] == reply["providers"] == ["serper", "tavily"]
    assert asyncio.get_running_loop().time() < 0.09


@pytest.mark.parametrize(("answer", "cause"), [(hang, "too slow"), (httpx.Response(401), "key rejected")])
async def test_a_slow_or_failed_provider_does_not_hold_up_the_rest(start, web, answer, cause):
    web.on("tavily.test", answer)
    reply = await start("serper", "tavily").json("search", query="x", provider="all")
    assert len(reply["results"]) == 10
    assert f"left out tavily: {cause}" in notes(reply)
    assert asyncio.get_running_loop().time() < 2.3


async def test_ads_and_tracking_parameters_are_removed_and_the_rest_of_a_link_is_untouched(start, web):
    rows = [
        {"title": "Ad", "link": "https://www.googleadservices.com/pagead/aclk?x=1"},
        {"title": "Page", "link": "https://a.example/p?utm_source=g&q=a%2Bb+c&srsltid=1&e#part"},
    ]
    web.on("serper.test", {"organic": rows})
    assert links(await start("serper").json("search", query="x")) == ["https://a.example/p?q=a%2Bb+c&e#part"]


async def test_keyless_engines_are_used_beside_a_configured_provider_only_when_named(start, web):
    web.on("serper.test", httpx.Response(403))
    await start("serper").error("search", query="x", provider="all")
    assert web.sent("bing.test") == []
    await start("serper", SEARCH_PROVIDER_ORDER="serper, bing").error("search", query="x")
    assert web.sent("bing.test")


async def test_profiles_ask_their_members_and_a_disabled_one_is_named(start, web):
    product = start("serper", SEARCH_DISABLED_ENGINES="sogou")
    reply = await product.json("search", query="x", provider="chinese")
    assert {request.url.host for request in web.requests} == {"serper.test", "bing.test", "baidu.test", "so360.test"}
    assert {body["q"] for body in web.bodies("serper.test")} == {"x", "x site:zhihu.com"}
    assert "sogou is disabled" in notes(reply)
    await product.json("search", query="x", provider="code")
    assert web.sent("github.test")
    assert "disabled" in await product.error("search", query="x", provider="sogou")
    assert "EXA_API_KEY" in await product.error("search", query="x", provider="exa")
    assert "unknown name" in await product.error("search", query="x", provider="altavista")


async def test_deep_widens_with_related_queries_only_when_results_are_few(start, web):
    few = {"organic": [{"title": "Own", "link": "https://own.example/"}], "relatedSearches": [{"query": "near"}]}
    web.on("serper.test", [few, serper_reply("/search", {"q": "near"})])
    product = start("serper")
    reply = await product.json("search", query="x", provider="deep")
    assert links(reply)[0] == "https://own.example/" and len(links(reply)) == 10
    assert "widened with: near" in notes(reply)
    await product.text("search", query="y", provider="deep")
    assert len(web.requests) == 3


async def test_a_provider_gets_the_time_that_it_usually_needs(start, web):
    web.delays["tavily.test"] = 1.9
    product = start("serper", "tavily")
    for n in range(6):
        assert (await product.json("search", query=f"q{n}", provider="all"))["providers"] == ["serper", "tavily"]


async def test_a_provider_that_hangs_in_fused_searches_is_rested_and_a_profiles_first_is_replaced(start, web):
    web.on("tavily.test", hang)
    product = start("serper", "tavily")
    for n in range(6):
        await product.text("search", query=f"q{n}", provider="all")
    assert len(web.sent("tavily.test")) == 2
    web.on("github.test", {"items": [{"full_name": "a/b", "html_url": "https://github.com/a/b"}], "total_count": 1})
    product = start("serper", SEARCH_PROVIDER_ORDER="tavily,serper", TAVILY_API_KEY="other")
    assert (await product.json("search", query="x", provider="code"))["providers"] == ["serper", "github"]
