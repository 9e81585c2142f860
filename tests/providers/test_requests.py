"""Where providers differ: closed lists, limits, paging and waits."""

import httpx
import pytest

from searchport.errors import Failure, ProviderError
from searchport.providers.apis.parallel import ParallelReader
from searchport.providers.query import Query
from searchport.providers.results import EXCERPT_CHARS
from searchport.settings import Settings
from searchport.util.dates import Freshness
from searchport.util.locales import country_code, language
from tests.providers.contract import KEY, NOW, PAGE, answer, failure, fields, fixture, keyless, reader, search, searcher


def plan(name, text="tides", **query):
    return searcher(name).plan(Query(text, **query))


def sent(name, text="tides", **query):
    return fields(plan(name, text, **query).exchanges[0])


@pytest.mark.parametrize(
    ("name", "typed", "field", "value"),
    [
        ("tavily", "Pk", "country", "pakistan"),
        ("tavily", "UK", "country", "united kingdom"),
        ("tavily", "KR", "country", "south korea"),
        ("tavily", "TR", "country", "turkey"),
        ("brave", "Greece", "country", "GR"),
        ("brave", "uk", "country", "GB"),
        ("duckduckgo", "GB", "kl", "uk-en"),
        ("bing", "SG", "cc", "SG"),
    ],
)
def test_a_country_is_spelled_the_providers_way(name, typed, field, value):
    assert sent(name, country=country_code(typed))[field] == value
    assert "country" in plan(name, country=country_code(typed)).applied


@pytest.mark.parametrize(
    ("name", "country"),
    [("brave", "SG"), ("brave_html", "VN"), ("tavily", "HK"), ("duckduckgo", "KE"), ("searxng", "DE")],
)
def test_a_country_that_a_provider_cannot_take_is_neither_sent_nor_claimed(name, country):
    planned = plan(name, country=country)
    assert planned.exchanges[0].request == plan(name).exchanges[0].request
    assert "country" not in planned.applied


@pytest.mark.parametrize(
    ("name", "typed", "field", "value"),
    [
        ("brave", "ja", "search_lang", "jp"),
        ("brave", "zh", "search_lang", "zh-hans"),
        ("brave", "zh-TW", "search_lang", "zh-hant"),
        ("brave", "en_US", "search_lang", "en"),
        ("brave", "en-GB", "search_lang", "en-gb"),
        ("brave", "pt", "search_lang", "pt-br"),
        ("brave", "Greek", "search_lang", "el"),
        ("brave", "sw", "search_lang", None),
        ("duckduckgo", "zh-TW", "kl", "tw-tzh"),
        ("duckduckgo", "ja", "kl", "jp-jp"),
        ("duckduckgo", "uk", "kl", "ua-uk"),
        ("bing", "zh-TW", "mkt", "zh-TW"),
        ("searxng", "es-419", "language", "es"),
        ("serper", "zh", "hl", "zh-cn"),
    ],
)
def test_a_language_is_spelled_the_providers_way(name, typed, field, value):
    assert sent(name, search_lang=language(typed))[field] == value
    assert ("search_lang" in plan(name, search_lang=language(typed)).applied) == bool(value)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tavily", {"start_date": "2026-05-10", "end_date": "2026-05-17", "time_range": None}),
        ("brave", {"freshness": "2026-05-10to2026-05-17"}),
        ("exa", {"startPublishedDate": "2026-05-10T00:00:00Z", "endPublishedDate": "2026-05-17T23:59:59Z"}),
        ("firecrawl", {"tbs": "cdr:1,cd_min:05/10/2026,cd_max:05/17/2026"}),
        (
            "perplexity",
            {
                "search_after_date_filter": "05/10/2026",
                "search_before_date_filter": "05/17/2026",
                "search_recency_filter": None,
            },
        ),
        ("keenable", {"published_after": "2026-05-10", "published_before": "2026-05-17"}),
        ("openalex", {"filter": "from_publication_date:2026-05-10,to_publication_date:2026-05-17"}),
    ],
)
def test_a_range_of_dates_is_sent_in_one_form(name, expected):
    request = sent(name, freshness=Freshness.parse("2026-05-10..2026-05-17"))
    assert {field: request[field] for field in expected} == expected


@pytest.mark.parametrize("name", ["searxng", "duckduckgo", "so360", "sogou", "parallel", "bing"])
def test_a_provider_with_only_windows_does_not_claim_a_range(name):
    assert "freshness" not in plan(name, freshness=Freshness.parse("2026-05-10..2026-05-17")).applied


@pytest.mark.parametrize("name", ["tavily", "brave", "searxng", "duckduckgo", "brave_html", "so360", "sogou"])
def test_an_hour_becomes_a_day_with_a_note(name):
    assert sent(name, freshness=Freshness("hour")) == sent(name, freshness=Freshness("day"))
    assert "freshness was widened from an hour to a day" in plan(name, freshness=Freshness("hour")).notes


def test_brave_images_have_no_moderate_safe_search():
    planned = plan("brave", type="images", safesearch="moderate")
    assert fields(planned.exchanges[0])["safesearch"] == "strict"
    assert planned.notes


@pytest.mark.parametrize(
    ("name", "field", "limit"),
    [
        ("tavily", "query", 400),
        ("brave", "q", 400),
        ("firecrawl", "query", 500),
        ("agentcore", "searchQuery", 200),
        ("github", "q", 256),
    ],
)
def test_a_long_brief_stays_within_the_providers_limit(name, field, limit):
    text = sent(name, "considerations " * 60, exclude_domains=tuple(f"site{n}.example" for n in range(40)))[field]
    assert limit // 2 <= len(text) <= limit


@pytest.mark.parametrize(
    ("name", "type", "start", "count", "field", "values", "skip", "cut"),
    [
        ("serper", "web", 10, 20, "page", [2, 3], 0, False),
        ("serper", "images", 0, 50, "num", [100], 0, False),
        ("tavily", "web", 10, 10, "max_results", [20], 10, False),
        ("tavily", "web", 0, 50, "max_results", [20], 0, True),
        ("tavily", "web", 20, 10, "max_results", [], 20, True),
        ("agentcore", "web", 20, 10, "maxResults", [25], 20, True),
        ("brave", "web", 0, 20, "count", [20], 0, False),
        ("brave", "web", 0, 50, "offset", [None, 1, 2], 0, False),
        ("brave", "web", 110, 10, "offset", [5], 10, False),
        ("brave", "web", 200, 10, "offset", [], 0, True),
        ("brave", "news", 0, 100, "count", [50, 50], 0, False),
        ("brave", "images", 100, 100, "count", [200], 100, False),
        ("github", "web", 30, 30, "page", [2], 0, False),
        ("github", "web", 1000, 10, "page", [], 0, True),
        ("brave_html", "web", 30, 10, "offset", [1], 10, False),
        ("bing", "web", 0, 20, "first", [None], 0, True),
        ("bing", "web", 10, 10, "first", [], 10, True),
        ("perplexity", "web", 0, 50, "max_results", [20], 0, True),
        ("keenable", "web", 40, 10, "max_results", [50], 40, False),
        ("openalex", "scholar", 30, 30, "page", [2], 0, False),
        ("baidu", "web", 20, 10, "pn", [20], 0, False),
    ],
)
def test_the_fewest_requests_reach_the_results_wanted(name, type, start, count, field, values, skip, cut):
    planned = plan(name, type=type, start=start, count=count)
    assert ([fields(each)[field] for each in planned.exchanges], planned.skip) == (values, skip)
    assert any("can be reached" in note for note in planned.notes) == cut


def test_more_results_reserve_more():
    assert plan("exa", start=20, count=10).exchanges[0].units == {"exa": 1, "exa_page": 20}
    assert plan("firecrawl", start=20, count=10).exchanges[0].units == {"firecrawl": 6}
    assert reader("firecrawl").read("https://x.com/a", fresh=False).units == {"firecrawl": 30}
    assert plan("parallel", count=20).exchanges[0].units == {"parallel": 1, "parallel_page": 10}


def test_part_of_an_include_list_is_never_sent():
    planned = plan("agentcore", include_domains=tuple(f"site{n}.example" for n in range(101)))
    assert fields(planned.exchanges[0])["filters"] is None
    assert planned.notes


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("duckduckgo", "!g tides w! a!=b", '"!g" tides w a!=b'),
        ("duckduckgo", "\\tides", '"\\tides"'),
        ("brave_html", "css !important", 'css "!important"'),
        ("searxng", "!!g :fr <3 std::map", '"!!g" ":fr" "<3" std::map'),
    ],
)
def test_commands_in_a_query_are_only_words(name, text, expected):
    assert sent(name, text)["q"] == expected


def test_duckduckgo_goes_on_by_the_pages_own_form_and_never_back():
    def page(*offsets):
        forms = (
            f"<form><input type=hidden name=s value={s}><input type=hidden name=vqd value=4-1></form>" for s in offsets
        )
        return fixture("duckduckgo").searches[0].reply + "".join(forms)

    provider = searcher("duckduckgo")
    second = answer(provider, provider.plan(Query("tides", safesearch="strict")).exchanges[0], page(10)).more
    assert fields(second) == {"q": "tides", "kl": "wt-wt", "kp": "1", "s": "10", "vqd": "4-1"}
    assert fields(answer(provider, second, page(0, 25)).more)["s"] == "25"
    assert answer(provider, second, page(0)).more is None


def test_searxng_goes_on_until_a_page_is_empty():
    second = search("searxng", fixture("searxng").searches[0].reply).more
    assert fields(second)["pageno"] == 2
    assert (
        answer(searcher("searxng"), second, {"results": [], "unresponsive_engines": [["one", "timeout"]]}).more is None
    )


def test_searxng_says_how_to_turn_json_on():
    with pytest.raises(ProviderError, match=r"search\.formats"):
        search("searxng", "Forbidden", 403)


def test_serper_reviews_go_on_by_their_token():
    reply = {"reviews": [{"rating": 5}], "nextPageToken": "next"}
    assert fields(search("serper", reply, type="reviews").more)["nextPageToken"] == "next"


def test_a_misshapen_side_block_does_not_cost_the_results():
    reply = {"organic": [{"title": "Tides", "link": PAGE, "sitelinks": "x"}], "answerBox": ["x"], "peopleAlsoAsk": 7}
    assert [each.url for each in search("serper", reply).results] == [PAGE]


def test_serper_counts_only_links_that_were_resolved():
    links = [f"https://www.google.com/goto?url=CAES{n}" for n in range(2)]
    reply = {"organic": [{"link": PAGE}, {"link": links[1]}], "retryAfter": 30}
    assert answer(searcher("serper"), searcher("serper").resolve(links), reply) == ({links[0]: PAGE}, 30)


def test_bings_doubtful_pages_come_out_with_a_note():
    page = fixture("bing").searches[0].reply
    assert not search("bing", page, text="low waters").notes
    unrelated = search("bing", page, text="quantum chess")
    assert unrelated.results and "unrelated" in unrelated.notes[0]
    assert "blocked" in search("bing", fixture("bing").empty).notes[0]


@pytest.mark.parametrize("domains", [{"include_domains": ("a.example",)}, {"exclude_domains": ("github.com",)}])
def test_github_is_not_asked_when_its_domain_is_ruled_out(domains):
    planned = plan("github", **domains)
    assert not planned.exchanges and planned.notes


def test_github_needs_no_token():
    [exchange] = type(searcher("github"))(searcher("exa").settings, lambda: NOW).plan(Query("tides")).exchanges
    assert "Authorization" not in exchange.request.headers


@pytest.mark.parametrize(
    ("name", "status", "headers", "seconds"),
    [
        ("github", 403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": f"{NOW + 42:.0f}"}, 42),
        ("github", 403, {"retry-after": "60"}, 60),
        ("brave", 429, {"x-ratelimit-reset": "1, 1419704"}, 1),
        ("brave", 429, {"x-ratelimit-reset": "1419704"}, None),
        ("firecrawl", 429, {"retry-after": "7"}, 7),
    ],
)
def test_throttling_says_how_long_to_wait(name, status, headers, seconds):
    with pytest.raises(ProviderError) as caught:
        search(name, {}, status, headers)
    assert (caught.value.kind, caught.value.retry_after) == (Failure.THROTTLED, seconds)


@pytest.mark.parametrize(
    ("name", "base", "path"),
    [("brave", "/res/v1", "/web/search"), ("firecrawl", "/v2", "/search"), ("searxng", "/search", "")],
)
def test_a_base_url_may_be_given_with_the_apis_own_path(name, base, path):
    provider = searcher(name, **{f"{name.upper()}_BASE_URL": f"http://127.0.0.1:9{base}"})
    assert provider.plan(Query("tides")).exchanges[0].request.url == f"http://127.0.0.1:9{base}{path}"


def test_a_tag_in_code_is_text_and_any_other_is_markup():
    reply = {"results": [{"url": PAGE, "content": "<b>Use</b> `<b>` when 2 * 3 * 4 [...] Intro. # Bold"}]}
    assert search("tavily", reply).results[0].snippet == "Use <b> when 2 * 3 * 4 … Intro. Bold"


def test_brave_is_sent_several_sites_without_parentheses():
    domains = {"include_domains": ("a.example", "b.example/docs/")}
    assert sent("brave", **domains)["q"] == "tides site:a.example OR site:b.example"
    assert sent("brave_html", **domains)["q"] == "tides site:a.example OR site:b.example"
    assert sent("serper", **domains)["q"] == "tides (site:a.example OR site:b.example/docs/)"


def source_policy(**query):
    return sent("parallel", **query)["advanced_settings"].get("source_policy")


def test_a_bare_suffix_is_spelled_each_vendors_way_or_held_back():
    gov = {"include_domains": ("gov",)}
    assert source_policy(**gov) == {"include_domains": [".gov"]}
    assert sent("perplexity", **gov)["search_domain_filter"] == [".gov"]
    assert sent("tavily", **gov)["include_domains"] == ["*.gov"]
    assert (sent("firecrawl", **gov)["query"], sent("firecrawl", **gov)["includeDomains"]) == ("tides site:gov", None)
    for name in ("exa", "agentcore", "keenable"):
        assert plan(name, **gov).exchanges[0].request == plan(name).exchanges[0].request
        assert "applied to the results" in plan(name, **gov).notes[0]


def test_an_included_path_is_widened_to_its_host_where_a_vendor_takes_none():
    guide = {"include_domains": ("docs.example/guide/", "docs.example/api/")}
    assert sent("tavily", **guide)["include_domains"] == ["docs.example"]
    assert sent("keenable", **guide)["site"] == "docs.example"
    assert source_policy(**guide) == {"include_domains": list(guide["include_domains"])}
    assert plan("github", include_domains=("github.com/python/",)).exchanges


@pytest.mark.parametrize("name", ["serper", "tavily", "brave", "exa", "firecrawl", "parallel", "perplexity", "github"])
def test_an_excluded_path_never_costs_the_rest_of_its_site(name):
    planned = plan(name, exclude_domains=("github.com/topics/",))
    assert planned.exchanges[0].request == plan(name).exchanges[0].request


def test_perplexity_marks_excluded_domains_and_uses_its_cheap_mode_only_without_filters():
    assert sent("perplexity", exclude_domains=("b.example",))["search_domain_filter"] == ["-b.example"]
    [plain] = plan("perplexity").exchanges
    assert (fields(plain)["search_type"], plain.units) == ("fast", {"perplexity_fast": 1})


@pytest.mark.parametrize(
    ("name", "field", "standard", "thorough"),
    [
        ("tavily", "search_depth", "basic", "advanced"),
        ("exa", "type", "auto", "deep"),
        ("parallel", "mode", "fast", "advanced"),
        ("perplexity", "search_type", "fast", "web"),
    ],
)
def test_thorough_asks_for_the_better_mode(name, field, standard, thorough):
    [exchange] = searcher(name, SEARCH_DEPTH="thorough").plan(Query("tides")).exchanges
    assert (sent(name)[field], fields(exchange)[field]) == (standard, thorough)


def test_parallel_gets_a_long_question_whole_as_its_objective():
    question = "why do " + "very " * 60 + "high tides happen"
    request = sent("parallel", question)
    assert request["objective"] == question and len(request["search_queries"][0]) <= 200


@pytest.mark.parametrize("warnings", [[f"category {KEY} is legacy"], [{"message": f"category {KEY} is legacy"}]])
@pytest.mark.parametrize("name", ["exa", "parallel"])
def test_a_vendors_warning_becomes_a_note_without_the_key(name, warnings):
    assert search(name, {"results": [], "warnings": warnings}).notes == ('it warned "category … is legacy"',)


def test_long_excerpts_are_kept_whole_and_apart_while_the_snippet_stays_short():
    passages = ["## Spring tides\n" + "They come at full moon. " * 20, "Neap tides\x1b are weak. " * 20]
    [found] = search("tavily", {"results": [{"url": PAGE, "content": " [...] ".join(passages)}]}).results
    assert found.excerpts == (passages[0].strip(), passages[1].replace("\x1b", "").strip())
    assert len(found.snippet) <= 300
    [huge] = search("parallel", {"results": [{"url": PAGE, "excerpts": passages * 500}]}).results
    assert EXCERPT_CHARS - 300 <= sum(map(len, huge.excerpts)) <= EXCERPT_CHARS


CONTEXT = {
    "grounding": {"generic": [{"url": PAGE, "title": "Tides", "snippets": ["High water. " * 30, "Low water."]}]},
    "sources": {PAGE: {"age": ["Monday, March 2, 2026", "2026-03-02", "319 days ago"]}},
}


def test_brave_serves_evidence_from_llm_context_at_the_same_price():
    [exchange] = plan("brave", for_evidence=True, country="DE").exchanges
    assert exchange.request.url.endswith("/res/v1/llm/context") and exchange.units == {"brave": 1}
    assert fields(exchange) == {"q": "tides", "country": "DE", "count": 10, "maximum_number_of_urls": 10}
    [found] = answer(searcher("brave"), exchange, CONTEXT).results
    assert (found.date, found.excerpts[1]) == ("2026-03-02", "Low water.")
    assert answer(searcher("brave"), exchange, {"grounding": {"generic": []}, "sources": {}}).results == []
    assert failure(answer, searcher("brave"), exchange, {"web": {}}).kind is Failure.MALFORMED


@pytest.mark.parametrize("query", [{"safesearch": "strict"}, {"type": "news"}, {"start": 10}])
def test_brave_serves_evidence_as_a_plain_search_where_llm_context_could_not(query):
    assert plan("brave", for_evidence=True, **query).exchanges[0].request == plan("brave", **query).exchanges[0].request


def test_tavilys_keyless_refusal_says_how_long_to_stay_away():
    provider = keyless("tavily")
    body = {"error": {"code": "hourly_cap_reached", "window": "hour", "retry_after_seconds": 1800}}
    error = failure(answer, provider, provider.plan(Query("tides")).exchanges[0], body, 429)
    assert (error.kind, error.retry_after) == (Failure.THROTTLED, 1800)


def test_openalex_tells_a_spent_allowance_from_a_busy_second():
    assert failure(search, "openalex", {}, 429, {"retry-after": "30000"}).kind is Failure.NO_CREDIT
    assert failure(search, "openalex", {}, 429, {"retry-after": "1"}).kind is Failure.THROTTLED


def test_openalex_is_sent_no_stray_syntax():
    assert sent("openalex", 'do "neap tides (matter? c*')["search"] == "do neap tides matter c"
    assert not plan("openalex", "??").exchanges


@pytest.mark.parametrize(
    ("query", "host"),
    [
        ({"search_lang": language("nb")}, "no.wikipedia.org"),
        ({"search_lang": language("aa")}, "en.wikipedia.org"),
        ({"include_domains": ("fr.wikipedia.org",)}, "fr.wikipedia.org"),
    ],
)
def test_wikipedias_host_comes_only_from_a_known_language(query, host):
    assert plan("wikipedia", **query).exchanges[0].request.url == f"https://{host}/w/api.php"


def test_wikipedia_is_given_the_contact_and_its_refusal_names_the_setting():
    [exchange] = searcher("wikipedia", SEARCH_CONTACT="me@a.example").plan(Query("tides")).exchanges
    assert exchange.request.headers["User-Agent"].endswith("(me@a.example)")
    assert "SEARCH_CONTACT" in str(failure(search, "wikipedia", "Please respect our robot policy", 403))


def test_the_knowledge_graph_keeps_its_rating():
    reply = {"organic": [], "knowledgeGraph": {"title": "Pier", "rating": 4.5, "ratingCount": 12}}
    assert search("serper", reply).blocks["knowledge_graph"] == {"title": "Pier", "rating": 4.5, "rating_count": 12}


def test_a_place_without_coordinates_still_has_directions():
    [place] = search("serper", {"places": [{"title": "Pier & Co", "address": "1 Quay"}]}, type="places").results
    assert place.details["directions_url"].endswith("destination=Pier+%26+Co+1+Quay")


@pytest.mark.parametrize(
    ("name", "filter", "value", "status", "words"),
    [
        ("tavily", "safesearch", "strict", 403, "Safe search is not part of this plan"),
        ("parallel", "country", "KE", 422, "advanced_settings.location is not supported"),
    ],
)
async def test_a_filter_that_a_vendor_refuses_is_dropped_with_a_note_and_billed_once(
    start, web, name, filter, value, status, words
):
    expected = fixture(name)
    web.on(f"{name}.test", [httpx.Response(status, json={"detail": words}), expected.searches[0].reply])
    reply = await start(name).json("search", query="tides", **{filter: value})
    assert reply["results"] and reply["cost_usd"] == expected.bill.success
    assert f"{name}: it refused {filter}, so the search was made without it" in reply["notes"]


def invalid_domains(field):
    return httpx.Response(400, json={"detail": {"error": f"All domains in {field} are invalid: ['nhs.uk']."}})


@pytest.mark.parametrize(("field", "resent"), [("include_domains", ["*.nhs.uk"]), ("exclude_domains", None)])
async def test_a_public_suffix_that_tavily_refuses_does_not_fail_the_search(start, web, field, resent):
    found = [{"title": "Flu", "url": f"https://{host}/flu"} for host in ("www.nhs.uk", "a.example")]
    web.on("tavily.test", [invalid_domains(field), {"results": found}])
    reply = await start("tavily").json("search", query="flu", **{field: ["nhs.uk"]})
    assert [body.get(field) for body in web.bodies("tavily.test")] == [["nhs.uk"], resent]
    assert [each["url"] for each in reply["results"]] == [found[0 if resent else 1]["url"]]
    assert reply["cost_usd"] == 0.008


async def scholar_results(start, web, works, query="tides", **arguments):
    web.on("openalex.test", {"results": works})
    reply = await start().json("search", query=query, type="scholar", provider="openalex", **arguments)
    return reply["results"]


@pytest.mark.parametrize(
    ("arguments", "links"),
    [
        ({}, ["https://doi.org/10.1/x"]),
        ({"include_domains": ["journal.example"]}, ["https://journal.example/x.pdf"]),
        ({"query": "tides site:preprints.example"}, ["https://preprints.example/abs/1"]),
        ({"include_domains": ["other.example"]}, []),
        ({"exclude_domains": ["journal.example"]}, []),
        ({"exclude_domains": ["preprints.example"]}, ["https://doi.org/10.1/x"]),
    ],
)
async def test_a_doi_does_not_hide_a_works_site_from_the_domain_lists(start, web, arguments, links):
    work = {
        "title": "Tides",
        "doi": "https://doi.org/10.1/x",
        "primary_location": {"landing_page_url": "https://doi.org/10.1/x", "pdf_url": "https://journal.example/x.pdf"},
        "best_oa_location": {"landing_page_url": "https://preprints.example/abs/1"},
    }
    assert [each["url"] for each in await scholar_results(start, web, [work], **arguments)] == links
    assert web.bodies("openalex.test")[0]["search"] == "tides"


async def test_a_publishers_entities_and_escaped_tags_are_read_as_text(start, web):
    words = ["&lt;p&gt;Ebb", "at", "p", "&lt;", "0.05.&lt;/p&gt;&lt;p&gt;Flow.&lt;/p&gt;"]
    index = {word: [place] for place, word in enumerate(words)}
    work = {"title": "Law&amp;regulation of &lt;i&gt;Zostera&lt;/i&gt;", "doi": PAGE, "abstract_inverted_index": index}
    [found] = await scholar_results(start, web, [work])
    assert (found["title"], found["snippet"]) == ("Law&regulation of Zostera", "Ebb at p < 0.05. Flow.")


async def test_site_in_a_query_picks_wikipedias_edition_and_is_not_searched_for(start, web):
    web.on("wikipedia.test", {"query": {"search": [{"title": "Gezeiten"}]}})
    reply = await start().json("search", query="Gezeiten site:de.wikipedia.org", provider="wikipedia")
    assert web.bodies("wikipedia.test")[0]["srsearch"] == "Gezeiten"
    assert reply["results"][0]["url"] == "https://de.wikipedia.org/wiki/Gezeiten"


def test_parallels_reader_never_takes_a_copy_older_than_an_hour():
    reader = ParallelReader(Settings.read({"PARALLEL_API_KEY": "k"}), lambda: 0.0)
    policy = reader.read("https://a.example/", fresh=False).request.json["advanced_settings"]["fetch_policy"]
    assert (policy["max_age_seconds"], policy["disable_cache_fallback"]) == (3600, True)
