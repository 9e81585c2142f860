"""Real replies. The links expected are dug out of each file here, with none of the product's parsing."""

import base64
import html
import json
import re
from urllib.parse import unquote

import pytest

from searchport.errors import Failure, ProviderError
from searchport.util import urls
from tests.providers.contract import PAGE, answer, failure, reader, search
from tests.providers.test_models import COMPLETIONS, EMBEDDINGS, MODEL_FAILURES
from tests.support.reference import reference


def links(*path):
    """The field named last, from each row of the list that the other names lead to."""

    def dig(text):
        value = json.loads(text)
        for name in path[:-1]:
            value = value[name]
        return [row[path[-1]] for row in value]

    return dig


def matches(pattern, decode=lambda link: link):
    return lambda text: [decode(html.unescape(link)) for link in re.findall(pattern, text, re.DOTALL)]


def maps(text):
    return [f"https://maps.google.com/?cid={cid}" for cid in links("places", "cid")(text)]


def headings(text):
    """The attributes of the first link in each h3."""
    return re.findall(r"<h3\b(?:(?!</h3>).)*?<a\b([^>]*)>", text, re.DOTALL)


def attribute(tag, name):
    found = re.search(rf"""\b{name}\s*=\s*(["'])(.*?)\1""", tag)
    return found and found[2].replace("&amp;", "&")


def page_or_image(text):
    return [row["url"] or row["img_src"] for row in json.loads(text)["results"]]


def wikipedia(text):
    return [
        "https://en.wikipedia.org/wiki/" + title.replace(" ", "_") for title in links("query", "search", "title")(text)
    ]


def so360(text):
    """Without the cards that lead to another of its own searches."""
    found = [
        attribute(tag, "data-mdurl") or attribute(tag, "href")
        for row in text.split('class="res-list')[1:]
        for tag in headings(row)[:1]
    ]
    return [link for link in found if not re.search(r"news\.so\.com/ns\?|360kan\.com/s\?", link)]


def sogou(text):
    return [re.sub("^/", "https://www.sogou.com/", attribute(tag, "href")) for tag in headings(text)]


def old_baidu(text):
    """Five cards name their target, a video widget has none, and the four ordinary rows hide theirs."""
    shown = [attribute(tag, "href") for tag in headings(text)]
    cards = [
        "http://fanyi.baidu.com/#en/zh/hello",
        "https://baike.baidu.com/item/hello/38467",
        "http://tieba.baidu.com/f?kw=hello&fr=ala0&loc=rec",
        shown[3],
    ]
    return [*cards, *matches(r'mu="(http://image\.baidu\.com[^"]*)"')(text), shown[5], *shown[7:]]


def from_base64(data):
    return base64.urlsafe_b64decode(data + "=" * (-len(data) % 4)).decode()


ORGANIC, RESULTS, BRAVE_WEB = links("organic", "link"), links("results", "url"), links("web", "results", "url")
# File: the search type, how many results it holds, and their links.
ANSWERS = {
    "recorded/serper/search-1.json": ("web", 6, ORGANIC),
    "recorded/serper/search-2.json": ("web", 10, ORGANIC),
    "recorded/serper/search-3.json": ("web", 3, ORGANIC),
    "recorded/serper/search-4.json": ("web", 9, ORGANIC),
    "recorded/serper/batch-1.json": ("web", 8, links(0, "organic", "link")),
    "recorded/serper/images-1.json": ("images", 10, links("images", "link")),
    "recorded/serper/videos-1.json": ("videos", 10, links("videos", "link")),
    "recorded/serper/news-1.json": ("news", 10, links("news", "link")),
    "recorded/serper/news-2.json": ("news", 1, links("news", "link")),
    "recorded/serper/shopping-1.json": ("shopping", 40, links("shopping", "link")),
    "recorded/serper/shopping-2.json": ("shopping", 31, links("shopping", "link")),
    "recorded/serper/places-1.json": ("places", 10, maps),
    "recorded/serper/maps-1.json": ("maps", 1, maps),
    "recorded/serper/maps-2.json": ("maps", 3, maps),
    "recorded/serper/reviews-1.json": ("reviews", 2, links("reviews", "link")),
    "recorded/serper/lens-1.json": ("lens", 0, ORGANIC),
    "recorded/serper/scholar-1.json": ("scholar", 3, ORGANIC),
    "recorded/serper/patents-1.json": ("patents", 3, ORGANIC),
    "recorded/serper/autocomplete-1.json": ("autocomplete", 10, lambda text: [""] * text.count('"value"')),
    "recorded/tavily/search-basic.json": ("web", 5, RESULTS),
    "recorded/tavily/search-bound-params.json": ("web", 2, RESULTS),
    "recorded/brave/web-2025.json": ("web", 20, BRAVE_WEB),
    "recorded/brave/web-2026.json": ("web", 5, BRAVE_WEB),
    "recorded/brave/web-mixed-2023.json": ("web", 15, BRAVE_WEB),
    "recorded/brave/news-2025.json": ("news", 20, RESULTS),
    "recorded/brave/images-2025.json": ("images", 20, RESULTS),
    "recorded/brave/videos-2025.json": ("videos", 20, RESULTS),
    "recorded/exa/search-ruby-programming.json": ("web", 10, RESULTS),
    "recorded/exa/search-fast-type.json": ("web", 10, RESULTS),
    "recorded/exa/search-with-highlights.json": ("web", 3, RESULTS),
    "recorded/exa/search-with-domain-filters.json": ("web", 5, RESULTS),
    "recorded/exa/search-returns-highlights-by-default-2026.json": ("web", 2, RESULTS),
    "recorded/firecrawl/search.json": ("web", 5, links("data", "web", "url")),
    "recorded/searxng/search-engines-blocked.json": ("web", 6, RESULTS),
    "recorded/searxng/news.json": ("news", 10, RESULTS),
    "recorded/searxng/videos.json": ("videos", 48, RESULTS),
    "recorded/github/search-repos.json": ("web", 30, links("items", "html_url")),
    "recorded/github/search-repos-empty.json": ("web", 0, links("items", "html_url")),
    "recorded/html-engines/duckduckgo-results-uddg.html": (
        "web",
        10,
        matches(r'class="result__a" href="[^"]*uddg=([^&]*)', unquote),
    ),
    "recorded/html-engines/duckduckgo-results-direct.html": ("web", 10, matches(r'class="result__a" href="([^"]*)"')),
    "recorded/html-engines/duckduckgo-lite.html": ("web", 10, matches(r'href="([^"]*)" class=.result-link')),
    "recorded/html-engines/bing-results.html": ("web", 10, matches(r"<h2[^>]*><a[^>]*u=a1([\w-]+)", from_base64)),
    "recorded/html-engines/bing-results-direct-links.html": ("web", 10, matches(r'<h2[^>]*><a[^>]*href="(http[^"]*)"')),
    "recorded/html-engines/bing-no-results.html": ("web", 0, lambda text: []),
    "recorded/html-engines/brave-results.html": ("web", 20, matches(r'data-type="web".*?href="([^"]*)"')),
    "recorded/html-engines/baidu-results-urls-blanked.html": ("web", 8, lambda text: ["http://test.test"] * 8),
    "recorded/html-engines/baidu-results-link-url.html": ("web", 9, old_baidu),
    "recorded/html-engines/baidu-news.html": ("news", 10, matches(r'tpl="news-normal"\s+mu="([^"]*)"')),
    "recorded/html-engines/so360-results.html": ("web", 7, so360),
    "recorded/html-engines/so360-no-results.html": ("web", 0, lambda text: []),
    "recorded/html-engines/sogou-results.html": ("web", 10, sogou),
    "recorded/html-engines/sogou-results-link-url.html": ("web", 10, sogou),
    "more-recordings/serper/search-1.json": ("web", 10, ORGANIC),
    "more-recordings/serper/search-2.json": ("web", 3, ORGANIC),
    "more-recordings/serper/search-3.json": ("web", 9, ORGANIC),
    "more-recordings/serper/search-4.json": ("web", 10, ORGANIC),
    "more-recordings/serper/batch-1.json": ("web", 5, links(0, "organic", "link")),
    "more-recordings/serper/news-1.json": ("news", 3, links("news", "link")),
    "more-recordings/serper/shopping-1.json": ("shopping", 30, links("shopping", "link")),
    "more-recordings/serper/shopping-2.json": ("shopping", 33, links("shopping", "link")),
    "more-recordings/serper/places-1.json": ("places", 3, maps),
    "more-recordings/serper/maps-1.json": ("maps", 3, maps),
    "more-recordings/serper/patents-1.json": ("patents", 2, ORGANIC),
    "more-recordings/tavily/search-2026.json": ("web", 5, RESULTS),
    "more-recordings/tavily/search-include-domains.json": ("web", 5, RESULTS),
    "more-recordings/brave/web-b.json": ("web", 20, BRAVE_WEB),
    "more-recordings/brave/web-recipe.json": ("web", 1, BRAVE_WEB),
    "more-recordings/brave/images-b.json": ("images", 50, RESULTS),
    "more-recordings/brave/videos-b.json": ("videos", 20, RESULTS),
    "more-recordings/exa/search-with-date-filters.json": ("web", 10, RESULTS),
    "more-recordings/exa/search-with-text-content-2026.json": ("web", 1, RESULTS),
    "more-recordings/exa/search-with-text-extraction.json": ("web", 10, RESULTS),
    "more-recordings/firecrawl/search-sdk-dump.json": ("web", 3, links("data", "web", "url")),
    "more-recordings/searxng/search.json": ("web", 20, RESULTS),
    "more-recordings/searxng/images.json": ("images", 40, page_or_image),
    "more-recordings/github/search-repos-b.json": ("web", 30, links("items", "html_url")),
    "more-recordings/openalex/search-title.json": ("scholar", 1, links("results", "doi")),
    "more-recordings/wikipedia/search.json": ("web", 2, wikipedia),
    "more-recordings/html-engines/duckduckgo-results-b.html": (
        "web",
        10,
        matches(r'class="result__a" href="[^"]*uddg=([^&]*)', unquote),
    ),
    "more-recordings/html-engines/bing-results-b.html": (
        "web",
        10,
        matches(r"<h2[^>]*><a[^>]*u=a1([\w-]+)", from_base64),
    ),
    "more-recordings/html-engines/brave-results-b.html": ("web", 18, matches(r'data-type="web".*?href="([^"]*)"')),
    "more-recordings/html-engines/baidu-news-b.html": ("news", 10, matches(r'tpl="news-normal"\s+mu="([^"]*)"')),
    "more-recordings/html-engines/baidu-no-results.html": ("web", 0, lambda text: []),
    "more-recordings/html-engines/so360-results-b.html": ("web", 9, so360),
    "more-recordings/html-engines/sogou-results-b.html": ("web", 10, sogou),
    "more-recordings/html-engines/sogou-results-zhihu.html": ("web", 10, sogou),
}
FAILURES = {
    "more-recordings/github/error-403-rate-limit-anonymous.json": (403, Failure.THROTTLED),
    "more-recordings/html-engines/bing-block-empty-shell.html": (200, Failure.BLOCKED),
    "recorded/serper/error-1.json": (403, Failure.BAD_KEY),
    "recorded/serper/error-2.json": (403, Failure.BAD_KEY),
    "recorded/serper/error-3.json": (400, Failure.NO_CREDIT),
    "recorded/tavily/error-401.json": (401, Failure.BAD_KEY),
    "recorded/brave/error-422-bad-key.json": (422, Failure.BAD_KEY),
    "recorded/exa/error-bad-key-websets.json": (400, Failure.BAD_KEY),
    "recorded/github/error-401.json": (401, Failure.BAD_KEY),
    "recorded/github/error-403-rate-limit.json": (403, Failure.THROTTLED),
    "recorded/html-engines/duckduckgo-block.html": (200, Failure.BLOCKED),
    "recorded/html-engines/bing-block-captcha.html": (200, Failure.BLOCKED),
    "recorded/html-engines/baidu-block-captcha.html": (200, Failure.BLOCKED),
    "recorded/html-engines/baidu-block-js-redirect.html": (200, Failure.BLOCKED),
    "recorded/html-engines/sogou-block.html": (200, Failure.BLOCKED),
}
# File: where its title and its text are.
PAGES = {
    "more-recordings/exa/get-contents-llama-paper.json": lambda body: (
        body["results"][0]["title"],
        body["results"][0]["text"],
    ),
    "recorded/serper/scrape-1.json": lambda body: (body["metadata"]["title"], body["markdown"]),
    "recorded/firecrawl/scrape.json": lambda body: (body["data"]["metadata"]["title"], body["data"]["markdown"]),
    "recorded/exa/get-contents-2026.json": lambda body: (body["results"][0]["title"], body["results"][0]["text"]),
    "recorded/exa/get-contents-with-options.json": lambda body: (
        body["results"][0]["title"],
        body["results"][0]["text"],
    ),
}


READER_FAILURES = {"more-recordings/serper/error-1.json": (500, Failure.REFUSED)}
# Replies to requests that searchport never makes.
NEVER_REQUESTED = {
    "more-recordings/llm/gemini-chat-b.json": "Gemini's native API; we use its OpenAI-compatible one",
    "more-recordings/llm/bedrock-cohere-v3.json": "embeddings on Bedrock; ours come from an OpenAI-compatible server",
}


def recording(file):
    """The provider's name and the reply."""
    _, folder, name = file.split("/")
    provider = name.split("-")[0].replace("brave", "brave_html") if folder == "html-engines" else folder
    body = reference(file).read_bytes()
    if name == "search-sdk-dump.json":
        # The SDK kept only the inner object.
        body = b'{"success": true, "data": %s}' % body
    return provider, body


def untracked(link):
    return re.sub(r"[?&](?:utm_\w+|srsltid|msockid)=[^&#]*", "", link)


def test_every_recording_is_replayed():
    paths = [*reference("recorded").glob("*/*"), *reference("more-recordings").glob("*/*")]
    files = {"/".join(path.parts[-3:]) for path in paths}
    replies = {file for file in files if not re.search(r"^recorded/llm/|SOURCES\.md|index\.json", file)}
    replayed = {*ANSWERS, *FAILURES, *PAGES, *READER_FAILURES, *COMPLETIONS, *MODEL_FAILURES, *EMBEDDINGS}
    assert replies == {file for file in replayed if not file.startswith("recorded/llm/")} | NEVER_REQUESTED.keys()


@pytest.mark.parametrize("file", ANSWERS)
def test_a_recording_gives_all_its_results_with_their_links(file):
    (type, count, expected), (name, body) = ANSWERS[file], recording(file)
    results = search(name, body, type=type).results
    assert len(results) == count
    assert [each.url for each in results] == [untracked(link) for link in expected(body.decode())]
    for each in results:
        assert each.title
        assert not re.search(r"</?(?:strong|b|em)>|&(?:amp|quot|#x27);|\*\*\w|## |\n", f"{each.title} {each.snippet}")
        assert bool(each.host) == urls.is_redirect(each.url) == ("/link?" in each.url)


@pytest.mark.parametrize(
    "file", [file for file in ANSWERS if re.search("duckduckgo|bing|brave-|sogou|baidu-news", file)]
)
def test_every_ordinary_row_of_a_results_page_has_its_snippet(file):
    assert all(len(each.snippet) > 10 for each in search(*recording(file)).results)


@pytest.mark.parametrize("file", FAILURES)
def test_a_recorded_failure_is_named_rightly(file):
    status, kind = FAILURES[file]
    with pytest.raises(ProviderError) as caught:
        search(*recording(file), status)
    assert caught.value.kind is kind


@pytest.mark.parametrize("file", PAGES)
def test_a_recorded_page_comes_out_whole(file):
    name, body = recording(file)
    article = answer(reader(name), reader(name).read(PAGE, fresh=False), body)
    assert (article.title, article.markdown, article.status) == (*PAGES[file](json.loads(body)), 200)


@pytest.mark.parametrize("file", READER_FAILURES)
def test_a_readers_recorded_failure_is_named_rightly(file):
    name, body = recording(file)
    status, kind = READER_FAILURES[file]
    assert failure(answer, reader(name), reader(name).read(PAGE, fresh=False), body, status).kind is kind


@pytest.mark.parametrize("file", [file for file in ANSWERS if re.search("baidu-news|sogou-results-zhihu", file)])
def test_every_date_that_a_chinese_engine_shows_is_read(file):
    results = search(*recording(file)).results
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\d", each.date) for each in results)


@pytest.mark.parametrize("file", [file for file, (type, *_) in ANSWERS.items() if type in ("images", "places", "maps")])
def test_recorded_images_and_places_always_show_their_facts(file):
    type = ANSWERS[file][0]
    facts = {"image_url", "source"} if type == "images" else {"latitude", "longitude", "directions_url"}
    if type == "images" and "searxng" not in file:
        facts.add("thumbnail")
    assert all(facts <= each.details.keys() for each in search(*recording(file), type=type).results)


def test_a_recorded_abstract_is_put_back_in_order():
    [work] = search(*recording("more-recordings/openalex/search-title.json"), type="scholar").results
    index = json.loads(recording("more-recordings/openalex/search-title.json")[1])["results"][0]
    words = work.excerpts[0].split()
    for word, places in index["abstract_inverted_index"].items():
        assert {words[place] for place in places} == {word.replace("&amp;lt;", "<")}
