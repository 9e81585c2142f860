"""A crawl as a guest: robots.txt, its pace, and when it stops."""

import asyncio
from itertools import pairwise

import httpx
import pytest

from tests.crawl.sites import SITE, Site, errors, moved, numbered, page, paths, plain, sitemap
from tests.support.product import notes
from tests.support.web import PUBLIC_ADDRESS, hang, html


def gaps(site):
    return [later - earlier for earlier, later in pairwise(site.times)]


async def test_robots_txt_is_obeyed_for_pages_lists_and_redirects(start, web):
    rules = (
        "\ufeffUser-agent: searchport\nDisallow: /p\nAllow: /p/open\nDisallow: /*.txt$\n\nUser-agent: *\nDisallow: /"
    )
    pages = {"/robots.txt": moved("/rules"), "/rules": plain(rules), "/go": moved("/p/3"), "/p/open": page("Open")}
    home = page("Home", "/p/1", "/%70/4", "/p/open", "/p/open/../5", f"{SITE}/p/open/%2e%2e/6", "/go")
    site = Site(web, pages | {"/": home, "/sitemap.xml": plain(sitemap("/p/2", "/p/open/../7"))})
    job = await start().job("crawl", url=SITE)
    assert site.asked == ["/robots.txt", "/rules", "/", "/sitemap.xml", "/p/open", "/go"]
    assert "robots.txt" in notes(job) and "robots.txt" in errors(job)["/go"]


@pytest.mark.parametrize(
    "rules",
    [
        "User-agent: search\nAllow: /\n\nUser-agent: *\nDisallow: /p1",
        "User-agent: searchport-news\nAllow: /\n\nUser-agent: *\nDisallow: /p1",
        "User-agent: *\rDisallow: /\rUSER-AGENT: SearchPort/2.0 # that one\rDisallow: /p1",
        "User-agent: searchport\nDisallow: /x\n\nUser-agent: other\nUser-agent: searchport\nDisallow: /p1",
    ],
)
async def test_a_group_is_ours_by_our_whole_name_with_or_without_a_version(start, web, rules):
    site = Site(web, {"/robots.txt": plain(rules)}, numbered(3))
    await start().job("crawl", url=SITE)
    assert site.pages_asked == ["/", "/p2"]


@pytest.mark.parametrize(
    "answer", [plain("", 500), plain("", 503), plain("", 429), hang, plain("User-agent: *\nDisallow: /")]
)
async def test_nothing_is_fetched_when_robots_txt_forbids_it_or_cannot_be_reached(start, web, answer):
    site = Site(web, {"/robots.txt": answer}, numbered(3))
    await start().text("scrape", url=SITE)
    job = await start().job("crawl", url=SITE)
    assert (job["status"], site.asked) == ("failed", ["/", "/robots.txt"])
    assert "robots.txt" in job["progress"]


@pytest.mark.parametrize("answer", [plain("", 404), plain("", 401), plain("", 403), page("Not found")])
async def test_a_robots_txt_that_is_absent_or_withheld_allows_everything(start, web, answer):
    Site(web, {"/robots.txt": answer}, numbered(2))
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/p1"]


async def test_the_start_of_an_endless_robots_txt_is_obeyed(start, web):
    Site(web, {"/robots.txt": plain("User-agent: *\nDisallow: /p1\n" + "# filler\n" * 100_000)}, numbered(3))
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/p2"]


@pytest.mark.parametrize("question", ["", "hidden"])
async def test_nofollow_is_obeyed_on_a_link_in_a_page_and_in_a_header(start, web, question):
    text = 'See <a href="/no1" rel="ugc nofollow">the hidden one</a> for the rest of what there is to say.'
    pages = {
        "/": page("Home", "/meta", "/header", text=text),
        "/meta": page("Meta", "/no2").replace("<head>", '<head><meta name="robots" content="noindex, nofollow">'),
        "/header": httpx.Response(200, html=page("Header", "/no3"), headers={"x-robots-tag": "noarchive, nofollow"}),
    }
    site = Site(web, pages)
    await start().job("crawl", url=SITE, question=question)
    assert sorted(site.pages_asked) == ["/", "/header", "/meta"]


@pytest.mark.parametrize(
    ("header", "is_followed"),
    [
        ("max-image-preview:large, NOFOLLOW", False),
        ("unavailable_after: Friday, 25-Jun-30 15:00:00 GMT, nofollow", False),
        ("otherbot: noindex, searchport: none", False),
        ("noindex nofollow", False),
        ("max-image-preview: none", True),
        ("otherbot: noindex, nofollow", True),
    ],
)
async def test_a_robots_header_is_read_rule_by_rule(start, web, header, is_followed):
    site = Site(web, {"/": httpx.Response(200, html=page("Home", "/next"), headers={"x-robots-tag": header})})
    await start().job("crawl", url=SITE)
    assert ("/next" in site.asked) == is_followed


async def test_an_example_of_a_link_in_code_is_not_followed_for_a_question(start, web):
    site = Site(web, {"/": page("Home", text=f"Write a link as <code>[tides]({SITE}/example)</code> in your text.")})
    await start().job("crawl", url=SITE, question="tides")
    assert site.pages_asked == ["/"]


@pytest.mark.parametrize("delay", [0.01, 2])
async def test_all_crawls_together_send_five_a_second_and_four_at_once_and_take_turns(start, web, delay):
    def site_of(path):
        folder, _, rest = path[1:].partition("/")
        return page(path, *(f"/{folder}/{number}" for number in range(62))) if rest.isdecimal() or not rest else None

    site = Site(web, {"/robots.txt": plain("", 404)}, site_of, delay=delay)
    jobs = await asyncio.gather(*(start().job("crawl", url=f"{SITE}/{name}/", max_pages=62) for name in "ab"))
    assert [len(paths(job)) for job in jobs] == [62] * 2
    assert min(gaps(site)) > 0.2 and site.most_open == (4 if delay > 1 else 1)
    folders = [path[1] for path in site.pages_asked]
    assert folders.index("b") < len(folders) - 1 - folders[::-1].index("a")
    assert len(site.pages_asked) == len(set(site.pages_asked))


async def test_a_crawl_delay_and_a_pause_hold_for_all_crawls_together(start, web):
    def site_of(path):
        return None if "." in path else page(path, *(f"/{path[1]}/{number}" for number in range(6)))

    throttled = [plain("", 429, **{"retry-after": "90"}), page("Later")]
    site = Site(web, {"/robots.txt": plain("User-agent: *\nCrawl-delay: 3"), "/a/3": throttled}, site_of)
    jobs = await asyncio.gather(*(start().job("crawl", url=f"{SITE}/{name}/") for name in "abc"))
    assert [len(paths(job)) for job in jobs] == [7] * 3
    assert min(gaps(site)) >= 3 - 1e-6 and gaps(site)[site.asked.index("/a/3")] >= 90


@pytest.mark.parametrize("delay", [2, 30, 200])
async def test_crawl_delay_is_kept_between_all_requests_redirects_too(start, web, delay):
    robots = plain(f"User-agent: *\nCrawl-delay: {delay}")
    site = Site(web, {"/robots.txt": robots, "/": page("Home", "/a"), "/a": moved("/a/"), "/a/": page("A")})
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/a/"]
    assert min(gaps(site)) >= delay - 1e-6 and site.pages_asked == ["/", "/a", "/a/"]


@pytest.mark.parametrize(("delay", "at_least"), [(100, 10), (1000, 1)])
async def test_a_crawl_ends_partial_after_thirty_minutes_whatever_the_delay(start, web, delay, at_least):
    Site(web, {"/robots.txt": plain(f"User-agent: *\nCrawl-delay: {delay}")}, numbered(1000))
    job = await start().job("crawl", url=SITE, max_pages=1000)
    assert (job["status"], job["result"]["more"]) == ("partial", True)
    assert "30 minutes" in job["progress"] and len(paths(job)) >= at_least
    assert asyncio.get_running_loop().time() < 1810


async def test_a_delay_longer_than_a_crawl_ends_it_at_once(start, web):
    site = Site(web, {"/robots.txt": plain("User-agent: *\nCrawl-delay: 86400")}, numbered(3))
    job = await start().job("crawl", url=SITE)
    assert "86400 s" in job["progress"] and site.asked == ["/robots.txt"]
    assert asyncio.get_running_loop().time() < 5


@pytest.mark.parametrize(
    ("refusal", "pause"),
    [
        (plain("", 429, **{"retry-after": "40"}), 40),
        (plain("", 503, **{"retry-after": "Fri, 15 Jan 2027 08:01:00 GMT"}), 55),
        (plain("", 503), 2),
    ],
)
async def test_a_throttled_page_is_tried_again_after_a_pause_for_the_whole_site(start, web, refusal, pause):
    site = Site(web, {"/p2": [refusal, page("Page 2")]}, numbered(6))
    job = await start().job("crawl", url=SITE)
    assert (job["status"], len(paths(job)), site.asked.count("/p2")) == ("completed", 6, 2)
    assert gaps(site)[site.asked.index("/p2")] >= pause


async def test_a_page_that_is_always_throttled_is_tried_three_times(start, web):
    site = Site(web, {"/p2": plain("", 503)}, numbered(4))
    job = await start().job("crawl", url=SITE)
    assert (job["status"], site.asked.count("/p2")) == ("completed", 3) and "503" in errors(job)["/p2"]


@pytest.mark.parametrize(("answer", "most"), [(html("", 403), 5), (html("", 429), 5), (hang, 14)])
async def test_a_crawl_stops_when_the_site_shuts_it_out(start, web, answer, most):
    links = [f"/p{number}" for number in range(50)]
    site = Site(web, {"/": page("Home", *links)} | dict.fromkeys(links, answer))
    job = await start().job("crawl", url=SITE)
    assert (job["status"], paths(job), job["result"]["more"]) == ("partial", ["/"], True)
    assert len(site.pages_asked) <= 1 + most


@pytest.mark.parametrize("delay", [0.05, 3])
@pytest.mark.parametrize("open_before", [0, 4, 8])
@pytest.mark.parametrize("folder", ["/members/", "/"])
async def test_a_closed_section_costs_only_its_own_pages(start, web, folder, open_before, delay):
    closed = [folder + name for name in ("ann", "bob", "cy", "di", "ed")]
    others = [f"/open{number}" for number in range(8)]
    home = page("Home", *others[:open_before], *closed, *others[open_before:])
    Site(web, {"/": home} | {path: page(path) for path in others} | dict.fromkeys(closed, html("", 403)), delay=delay)
    job = await start().job("crawl", url=SITE)
    assert (job["status"], paths(job), list(errors(job))) == ("completed", ["/", *others], closed)


@pytest.mark.parametrize("answer", [html("", 403), html("", 503), hang])
async def test_a_large_closed_section_is_left_until_last_and_then_given_up(start, web, answer):
    closed = [f"/members/{number}/card" for number in range(100)]
    others = [f"/open{number}" for number in range(8)]
    home = page("Home", *closed[:50], *others, *closed[50:])
    site = Site(web, {"/": home} | {path: page(path) for path in others} | dict.fromkeys(closed, answer))
    job = await start().job("crawl", url=SITE, max_pages=200)
    assert (job["status"], paths(job)) == ("partial", ["/", *others])
    assert len(set(site.asked) & set(closed)) <= 20


async def test_every_address_goes_through_the_guard(start, web):
    web.addresses = {"inside.example": ["10.0.0.5"], "wiki.example": ["10.0.0.6"]}
    robots = plain("Sitemap: http://inside.example/s.xml\nSitemap: http://wiki.example/s.xml\nSitemap: file:///s.xml")
    Site(web, {"/robots.txt": robots, "/": page("Home"), "/llms.txt": moved("http://inside.example/")})
    product = start(SEARCH_PRIVATE_HOSTS="wiki.example")
    job = await product.job("crawl", url=SITE)
    assert paths(job) == ["/"] and "not a public address" in notes(job)
    assert "not a public address" in (await product.job("crawl", url="inside.example"))["progress"]
    Site(web, {"/": moved("http://wiki.example/")}, host="out.example")
    assert "refused" in (await product.job("crawl", url="out.example"))["progress"]
    assert {request.url.host for request in web.requests} == {PUBLIC_ADDRESS}
