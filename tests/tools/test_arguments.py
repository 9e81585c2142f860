import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchport.api.requests.base import read_request, specs
from searchport.api.requests.search import SearchManyRequest, SearchRequest
from searchport.errors import BadInput
from searchport.tools.catalog import TOOLS
from tests.support.product import links, notes


def read(**raw):
    return read_request(SearchRequest, {"query": "x"} | raw)


@pytest.mark.parametrize(
    ("clean", "spellings"),
    [
        ({"num_results": 5}, [{"num_results": "5"}, {"num_results": 5.0}, {"limit": " 5 "}, {"maxResults": 5}]),
        ({"max_chars": 2000}, [{"max_chars": "2,000"}]),
        ({"force_refresh": True}, [{"force_refresh": "True"}, {"force_refresh": 1}, {"forceRefresh": "yes"}]),
        ({"type": "images"}, [{"type": "Image"}, {"type": " IMAGES "}]),
        ({"country": "PK"}, [{"country": each} for each in ("Pk", "pk", "Pakistan", "PAK", "ur-PK")]),
        ({"country": "GB"}, [{"country": each} for each in ("UK", "U.K.", "the United Kingdom", "en_GB")]),
        ({"search_lang": "zh-TW"}, [{"search_lang": each} for each in ("zh_tw", "zh-Hant", "Traditional Chinese")]),
        ({"search_lang": "ja"}, [{"search_lang": each} for each in ("JA", "jp", "japanese", "jpn")]),
        ({"freshness": "week"}, [{"freshness": each} for each in ("pw", "Past Week", "qdr:w", "7d", "past_week")]),
        ({"freshness": "2026-01-01..2026-03-31"}, [{"freshness": "2026-1-1 to 2026-03-31"}]),
        (
            {"include_domains": ["a.example"]},
            [
                {"include_domains": each}
                for each in (
                    '["a.example"]',
                    "['a.example']",
                    "a.example",
                    ["https://www.A.example/", ""],
                    "*.a.example",
                )
            ],
        ),
        ({"include_domains": ["a.example", "b.example"]}, [{"include_domains": "a.example, b.example"}]),
        ({"include_domains": ["xn--bcher-kva.example"]}, [{"include_domains": "Bücher.example"}]),
        (
            {},
            [{"freshness": "", "num_results": 0, "country": None, "exclude_domains": [], "page": "0", "type": "null"}],
        ),
        ({}, [{"toolCallId": "c1", "sessionId": "s", "chatInput": "hi"}, {"country": 0, "include_domains": [""]}]),
    ],
)
def test_arguments_as_models_send_them_read_as_the_clean_ones_do(clean, spellings):
    for spelled in spellings:
        assert read(**spelled) == read(**clean), spelled


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        ("search", {"q": "x", "num": 2, "gl": "de"}, {"query": "x", "num_results": 2, "country": "DE"}),
        ("search", {"q": "x", "count": 2, "lang": "de"}, {"query": "x", "num_results": 2, "search_lang": "de"}),
        ("lookup", {"q": "x", "allowed_domains": "a.example"}, {"question": "x", "include_domains": "a.example"}),
        ("lookup", {"q": "x", "blocked_domains": "a.example"}, {"question": "x", "exclude_domains": "a.example"}),
        ("search_many", {"queries": [{"query": "a"}, {"query": "b"}]}, {"queries": ["a", "b"]}),
        ("refine", {"id": "s1", "query": "x"}, {"search_id": "s1", "keyword": "x"}),
        ("scrape", {"link": "x", "max_length": 600, "start_index": 9}, {"url": "x", "max_chars": 600, "offset": 9}),
        ("scrape", {"url": "x", "pages": "2-3"}, {"url": "x", "pdf_pages": "2-3"}),
        ("scrape", {"url": "x", "pdf_pages": "All"}, {"url": "x"}),
        ("scrape", {"url": "x", "find": "[1]"}, {"url": "x", "find": ["[1]"]}),
        ("crawl", {"url": "x", "limit": 3}, {"url": "x", "max_pages": 3}),
        ("deep_research", {"question": "x", "depth": "quick"}, {"query": "x", "depth": "basic"}),
        ("get_job", {"id": "j1"}, {"job_id": "j1"}),
        ("fetch", {"url": "x"}, {"id": "x"}),
    ],
)
def test_the_names_and_shapes_that_models_know_from_other_tools_are_understood(tool, sent, meant):
    assert read_request(TOOLS[tool].request, sent) == read_request(TOOLS[tool].request, meant)


@pytest.mark.parametrize("tool", ["search", "scrape", "lookup"])
async def test_a_missing_argument_is_named_with_the_unknown_one_that_was_given(start, tool):
    error = await start("serper").error(tool, input="x")
    assert error.endswith("is required and cannot be blank; unknown arguments were ignored: input.")


@pytest.mark.parametrize("query", ['["a"]', "null", "none", "0", "{}", "[]"])
def test_a_query_is_never_decoded(query):
    assert read(query=query)[0].query == query


def test_a_query_with_commas_is_one_query():
    assert read_request(SearchManyRequest, {"queries": "Paris, France"})[0].queries == ("Paris, France",)
    assert read_request(SearchManyRequest, {"queries": ["wrapped\nquery"]})[0].queries == ("wrapped query",)


@pytest.mark.parametrize(("given", "used"), [(101, 100), (1.5, 2), ("1e3", 100)])
def test_a_count_out_of_bounds_is_clamped_with_a_note(given, used):
    args, said = read(num_results=given)
    assert args.num_results == used and f"num_results was read as {used}" in said[0]


def test_an_unknown_name_gets_a_note_without_its_value():
    assert read(summary="secret")[1] == ["unknown arguments were ignored: summary"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "  "},
        {"query": "\u200b\x00"},
        {"query": {"a": 1}},
        {"query": ["a", "b"]},
        {"query": "x" * 10_001},
        {"country": "Atlantis"},
        {"search_lang": "klingonese"},
        {"freshness": "soon"},
        {"freshness": "2026-05-17..2026-05-10"},
        {"freshness": "2026-02-30..2026-03-01"},
        {"num_results": "many"},
        {"num_results": -1},
        {"type": "podcasts"},
        {"include_domains": ["not a/host!"]},
        {"exclude_domains": "reddit"},
        {"force_refresh": "perhaps"},
        {"ll": "north"},
    ],
)
async def test_a_bad_argument_is_named_and_costs_nothing(start, web, arguments):
    error = await start("serper").error("search", **{"query": "x"} | arguments)
    assert error.startswith(next(iter(arguments)))
    assert web.requests == []


async def test_padded_arguments_share_a_cache_entry_with_the_bare_call(start, web):
    product = start("serper")
    await product.text("search", query="x")
    assert (await product.json("search", query="x", freshness="", num_results=0, country=None, autocorrect=True))[
        "cached"
    ]


async def test_domain_lists_are_sent_and_enforced(start, web):
    product = start("serper")
    reply = await product.json(
        "search", query="x", include_domains=["https://site1.example/", ""], site="site2.example"
    )
    assert web.bodies("serper.test")[0]["q"] == "x (site:site1.example OR site:site2.example)"
    assert [link.split("/")[2] for link in links(reply)] == ["site1.example", "site2.example"]
    assert len(links(await product.json("search", query="x", exclude_domains="site3.example"))) == 9


async def test_a_country_goes_to_a_provider_that_covers_it_or_is_said_to_be_dropped(start, web):
    web.on("brave.test", {"type": "search", "web": {"results": [{"title": "T", "url": "https://a.example/"}]}})
    both = start("serper", "brave", SEARCH_PROVIDER_ORDER="brave,serper")
    assert (await both.json("search", query="x", country="SG"))["providers"] == ["serper"]
    assert "could not apply country" in notes(await start("brave").json("search", query="x", country="SG"))
    assert "country" not in web.bodies("brave.test")[0]


async def test_a_query_too_long_for_a_provider_is_shortened_with_a_note(start, web):
    reply = await start("tavily").json("search", query="word " * 180)
    assert len(web.bodies("tavily.test")[0]["query"]) <= 400
    assert "cut" in notes(reply)


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=30),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@given(st.sampled_from(sorted(TOOLS)), st.data())
def test_any_json_is_read_or_refused_by_name(name, data):
    model = TOOLS[name].request
    raw = data.draw(st.dictionaries(st.sampled_from(sorted(specs(model))), anything, max_size=3))
    needed = {each: "x" for each, spec in specs(model).items() if spec.required}
    if name == "scrape" and "url" not in raw:
        needed["url"] = "x"
    if issubclass(model, SearchRequest):
        needed |= {"query": "x", "place_id": "x", "image_url": "https://a.example/"}
    try:
        args, _ = read_request(model, needed | raw)
    except BadInput as error:
        assert str(error).startswith(tuple(raw))
    else:
        for each, value in asdict(args).items():
            schema = specs(model)[each].schema
            assert value is None or "enum" not in schema or value in schema["enum"]
            assert value is None or "minimum" not in schema or schema["minimum"] <= value <= schema["maximum"]


@given(st.integers(1, 100), st.booleans(), st.lists(st.sampled_from(["a.example", "b.example"]), max_size=2))
def test_arguments_sent_as_json_text_read_as_the_values_do(count, refresh, domains):
    raw = {"num_results": count, "force_refresh": refresh, "exclude_domains": domains}
    assert read(**{name: json.dumps(value) for name, value in raw.items()}) == read(**raw)
