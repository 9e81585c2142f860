"""Real replies. The links expected are dug out of each file here, with none of the product's parsing."""

import base64
import html
import json
import re
from urllib.parse import unquote

import pytest

from searchport.errors import Failure, ProviderError
from searchport.util import urls
from tests.providers.contract import PAGE, answer, reader, search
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


def so360(text):
    return [
        attribute(tag, "data-mdurl") or attribute(tag, "href")
        for row in text.split('class="res-list')[1:]
        for tag in headings(row)[:1]
    ]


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
    "serper/search-1.json": ("web", 6, ORGANIC),
    "serper/search-2.json": ("web", 10, ORGANIC),
    "serper/search-3.json": ("web", 3, ORGANIC),
    "serper/search-4.json": ("web", 9, ORGANIC),
    "serper/batch-1.json": ("web", 8, links(0, "organic", "link")),
    "serper/images-1.json": ("images", 10, links("images", "link")),
    "serper/videos-1.json": ("videos", 10, links("videos", "link")),
    "serper/news-1.json": ("news", 10, links("news", "link")),
    "serper/news-2.json": ("news", 1, links("news", "link")),
    "serper/shopping-1.json": ("shopping", 40, links("shopping", "link")),
    "serper/shopping-2.json": ("shopping", 31, links("shopping", "link")),
    "serper/places-1.json": ("places", 10, maps),
    "serper/maps-1.json": ("maps", 1, maps),
    "serper/maps-2.json": ("maps", 3, maps),
    "serper/reviews-1.json": ("reviews", 2, links("reviews", "link")),
    "serper/lens-1.json": ("lens", 0, ORGANIC),
    "serper/scholar-1.json": ("scholar", 3, ORGANIC),
    "serper/patents-1.json": ("patents", 3, ORGANIC),
    "serper/autocomplete-1.json": ("autocomplete", 10, lambda text: [""] * text.count('"value"')),
    "tavily/search-basic.json": ("web", 5, RESULTS),
    "tavily/search-bound-params.json": ("web", 2, RESULTS),
    "brave/web-2025.json": ("web", 20, BRAVE_WEB),
    "brave/web-2026.json": ("web", 5, BRAVE_WEB),
    "brave/web-mixed-2023.json": ("web", 15, BRAVE_WEB),
    "brave/news-2025.json": ("news", 20, RESULTS),
    "brave/images-2025.json": ("images", 20, RESULTS),
    "brave/videos-2025.json": ("videos", 20, RESULTS),
    "exa/search-ruby-programming.json": ("web", 10, RESULTS),
    "exa/search-fast-type.json": ("web", 10, RESULTS),
    "exa/search-with-highlights.json": ("web", 3, RESULTS),
    "exa/search-with-domain-filters.json": ("web", 5, RESULTS),
    "exa/search-returns-highlights-by-default-2026.json": ("web", 2, RESULTS),
    "firecrawl/search.json": ("web", 5, links("data", "web", "url")),
    "searxng/search-engines-blocked.json": ("web", 6, RESULTS),
    "searxng/news.json": ("news", 10, RESULTS),
    "searxng/videos.json": ("videos", 48, RESULTS),
    "github/search-repos.json": ("web", 30, links("items", "html_url")),
    "github/search-repos-empty.json": ("web", 0, links("items", "html_url")),
    "html-engines/duckduckgo-results-uddg.html": (
        "web",
        10,
        matches(r'class="result__a" href="[^"]*uddg=([^&]*)', unquote),
    ),
    "html-engines/duckduckgo-results-direct.html": ("web", 10, matches(r'class="result__a" href="([^"]*)"')),
    "html-engines/duckduckgo-lite.html": ("web", 10, matches(r'href="([^"]*)" class=.result-link')),
    "html-engines/bing-results.html": ("web", 10, matches(r"<h2[^>]*><a[^>]*u=a1([\w-]+)", from_base64)),
    "html-engines/bing-results-direct-links.html": ("web", 10, matches(r'<h2[^>]*><a[^>]*href="(http[^"]*)"')),
    "html-engines/bing-no-results.html": ("web", 0, lambda text: []),
    "html-engines/brave-results.html": ("web", 20, matches(r'data-type="web".*?href="([^"]*)"')),
    "html-engines/baidu-results-urls-blanked.html": ("web", 8, lambda text: ["http://test.test"] * 8),
    "html-engines/baidu-results-link-url.html": ("web", 9, old_baidu),
    "html-engines/baidu-news.html": ("news", 10, matches(r'tpl="news-normal"\s+mu="([^"]*)"')),
    "html-engines/so360-results.html": ("web", 8, so360),
    "html-engines/so360-no-results.html": ("web", 0, lambda text: []),
    "html-engines/sogou-results.html": ("web", 10, sogou),
    "html-engines/sogou-results-link-url.html": ("web", 10, sogou),
}
FAILURES = {
    "serper/error-1.json": (403, Failure.BAD_KEY),
    "serper/error-2.json": (403, Failure.BAD_KEY),
    "serper/error-3.json": (400, Failure.NO_CREDIT),
    "tavily/error-401.json": (401, Failure.BAD_KEY),
    "brave/error-422-bad-key.json": (422, Failure.BAD_KEY),
    "exa/error-bad-key-websets.json": (400, Failure.BAD_KEY),
    "github/error-401.json": (401, Failure.BAD_KEY),
    "github/error-403-rate-limit.json": (403, Failure.THROTTLED),
    "html-engines/duckduckgo-block.html": (200, Failure.BLOCKED),
    "html-engines/bing-block-captcha.html": (200, Failure.BLOCKED),
    "html-engines/baidu-block-captcha.html": (200, Failure.BLOCKED),
    "html-engines/baidu-block-js-redirect.html": (200, Failure.BLOCKED),
    "html-engines/sogou-block.html": (200, Failure.BLOCKED),
}
# File: where its title and its text are.
PAGES = {
    "serper/scrape-1.json": lambda body: (body["metadata"]["title"], body["markdown"]),
    "firecrawl/scrape.json": lambda body: (body["data"]["metadata"]["title"], body["data"]["markdown"]),
    "exa/get-contents-2026.json": lambda body: (body["results"][0]["title"], body["results"][0]["text"]),
    "exa/get-contents-with-options.json": lambda body: (body["results"][0]["title"], body["results"][0]["text"]),
}


def recording(file):
    """The provider's name and the reply."""
    folder, name = file.split("/")
    provider = name.split("-")[0].replace("brave", "brave_html") if folder == "html-engines" else folder
    return provider, reference(f"recorded/{file}").read_bytes()


def untracked(link):
    return re.sub(r"[?&](?:utm_\w+|srsltid|msockid)=[^&#]*", "", link)


def test_every_recording_is_replayed():
    files = {f"{path.parent.name}/{path.name}" for path in reference("recorded").glob("*/*")}
    replies = {file for file in files if not re.search(r"^llm/|SOURCES\.md|index\.json", file)}
    assert replies == ANSWERS.keys() | FAILURES.keys() | PAGES.keys()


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
