"""Each limit in docs/crawl.md, at its value and just over it."""

import gzip

import pytest

from searchport.crawl.frontier import Frontier
from searchport.crawl.journal import Link
from searchport.crawl.topic import Topic
from tests.crawl.sites import SITE, Site, numbered, page, paths, plain, sitemap
from tests.support.product import notes

AT_AND_OVER = pytest.mark.parametrize("over", [0, 1])


async def listing(start, web, pages, **arguments):
    Site(web, {"/": page("Home"), **pages})
    return await start().job("crawl", url=SITE, list_only=True, max_pages=1, **arguments)


@AT_AND_OVER
async def test_a_crawl_tries_max_pages_and_says_whether_any_were_left(start, web, over):
    site = Site(web, {}, numbered(25 + over))
    job = await start().job("crawl", url=SITE)
    assert (job["status"], len(site.pages_asked), job["result"]["more"]) == ("completed", 25, bool(over))


@AT_AND_OVER
async def test_5000_pages_are_listed(start, web, over):
    job = await listing(start, web, {"/sitemap.xml": plain(sitemap(*(f"/{n}" for n in range(4999 + over))))})
    assert (job["progress"], job["result"]["more"]) == ("listed 5000 pages", bool(over))


async def test_a_page_that_a_list_repeats_counts_once_towards_its_5000(start, web):
    sections = [f"/manual#part{n}" for n in range(5000)]
    job = await listing(start, web, {"/sitemap.xml": plain(sitemap(*sections, "/last"))})
    assert (paths(job), job["result"]["more"]) == (["/", "/last", "/manual"], False)


def test_10000_pages_are_remembered_and_20000_that_match_the_question():
    frontier = Frontier(Topic("tides"))
    for terms, limit in (((), 10_000), (("tide",), 20_000)):
        for number in range(len(frontier), limit + 1):
            link = Link(f"{SITE}/{number}", 1, terms=terms)
            if frontier.has_room_for(link):
                frontier.add(link)
        assert len(frontier) == limit


@AT_AND_OVER
async def test_30_lists_are_read(start, web, over):
    # The look for llms.txt is one of them.
    maps = {f"/{n}.xml": plain(sitemap(f"/{n}")) for n in range(29 + over)}
    job = await listing(start, web, {"/robots.txt": plain("".join(f"Sitemap: {name}\n" for name in maps)), **maps})
    assert (len(paths(job)), job["result"]["more"], "more sitemaps" in notes(job)) == (30, bool(over), bool(over))


@AT_AND_OVER
@pytest.mark.parametrize("pack", [bytes, lambda body: gzip.compress(body, 1)], ids=["plain", "gzip"])
async def test_20_megabytes_of_a_sitemap_are_read(start, web, pack, over):
    body = b"<urlset>" + sitemap("/last").encode().rjust(20_000_000 - 8 + over)
    job = await listing(start, web, {"/sitemap.xml": plain(pack(body))})
    assert (paths(job), "only its start" in notes(job)) == (["/", "/last"], bool(over))


@AT_AND_OVER
async def test_50000_entries_of_a_sitemap_are_read(start, web, over):
    job = await listing(start, web, {"/sitemap.xml": plain(sitemap(*["/a"] * (49_999 + over), "/last"))})
    assert ("/last" in paths(job), "only its start" in notes(job)) == (not over, bool(over))


@AT_AND_OVER
@pytest.mark.parametrize(
    ("filler", "count"), [("\n", 1_000_000 - 21), ("[", 29_999)], ids=["a megabyte", "30,000 brackets"]
)
async def test_llms_txt_is_read_up_to_its_limit(start, web, filler, count, over):
    text = f"```\n{filler * (count + over)}\n```\n[End](/last)"
    job = await listing(start, web, {"/llms.txt": plain(text)})
    assert ("/last" in paths(job), "only its start" in notes(job)) == (not over, bool(over))


@AT_AND_OVER
async def test_a_link_may_have_2048_characters(start, web, over):
    job = await listing(start, web, {"/": page("Home", f"{SITE}/".ljust(2048 + over, "a"))})
    assert len(paths(job)) == 2 - over


@AT_AND_OVER
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
async def test_the_whole_lines_in_500_kib_of_robots_txt_are_obeyed(start, web, newline, over):
    opening = f"User-agent: *{newline}Disallow: /p1{newline}"
    last_rule = f"{newline}Disallow: /p2"
    rules = opening.ljust(500 * 1024 - len(last_rule) + over, "#") + last_rule
    Site(web, {"/robots.txt": plain(rules)}, numbered(4))
    assert paths(await start().job("crawl", url=SITE)) == (["/", "/p2", "/p3"] if over else ["/", "/p3"])


@AT_AND_OVER
async def test_a_robots_txt_with_over_20000_wildcards_closes_the_site(start, web, over):
    rules = "User-agent: *\n" + "".join(f"Disallow: /*old{n}\n" for n in range(19_999 + over))
    Site(web, {"/robots.txt": plain(rules)}, numbered(2))
    job = await start().job("crawl", url=SITE)
    assert (job["status"], "20,000 wildcards" in str(job)) == ("failed" if over else "completed", bool(over))
