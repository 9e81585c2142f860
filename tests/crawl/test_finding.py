"""Which pages a crawl finds, reads and reports."""

import asyncio
import gzip
import json

import httpx
import pytest

from searchport.crawl import site_lists
from searchport.passages.tokens import estimate_tokens
from tests.crawl.sites import SITE, Site, errors, moved, numbered, page, paths, plain, sitemap
from tests.support.product import notes
from tests.support.web import hang, html

SHELL = '<title>App</title><div id="root">Loading…</div><script src="/app.js"></script>'


async def test_a_crawl_reads_its_folder_and_scrape_then_needs_no_request(start, web):
    links = [
        "a",
        "b/c.html",
        "/blog/x",
        "/docs-old/y",
        "https://other.example/docs/z",
        "logo.png",
        "mailto:a@b.example",
    ]
    site = Site(
        web,
        {"/docs": moved("/docs/"), "/docs/": page("Home", *links), "/docs/a": page("A"), "/docs/b/c.html": page("C")},
    )
    job = await start().job("crawl", url="site.example/docs")
    assert job["status"] == "completed"
    assert job["result"] == {
        "pages": [
            {"url": f"{SITE}/docs/", "title": "Home"},
            {"url": f"{SITE}/docs/a", "title": "A"},
            {"url": f"{SITE}/docs/b/c.html", "title": "C"},
        ],
        "more": False,
        "sources": [],
    }
    assert site.pages_asked == ["/docs", "/docs/", "/docs/a", "/docs/b/c.html"]
    for each in job["result"]["pages"]:
        assert (await start().json("scrape", url=each["url"]))["cached"]


@pytest.mark.parametrize("first", ["/docs", "/docs/intro.html", "/go"])
async def test_the_folder_is_that_of_the_address_after_its_redirects(start, web, first):
    intro = page("Intro", "/docs/next", "/about")
    pages = {"/docs": moved("/docs/intro"), "/go": moved("/docs/intro.html"), "/about": page("About")}
    Site(web, pages | {"/docs/intro": intro, "/docs/intro.html": intro, "/docs/next": page("Next")})
    assert paths(await start().job("crawl", url=SITE + first))[1:] == ["/docs/next"]


async def test_a_site_that_redirects_to_one_of_its_folders_is_read_in_that_folder(start, web):
    Site(web, {"/": moved("/en"), "/en": page("Home", "/en/a", "/de/a")}, page)
    assert paths(await start().job("crawl", url=SITE)) == ["/en", "/en/a"]


async def test_a_short_session_number_is_a_page_of_its_own(start, web):
    links = ["/talk?session=1", "/talk?session=2", f"/talk?session=2&sid={'ab12' * 8}"]
    Site(web, {"/": page("Home", *links)}, page)
    assert paths(await start().job("crawl", url=SITE)) == ["/", *links[:2]]


async def test_a_start_may_redirect_to_another_host_whose_own_robots_txt_applies(start, web):
    Site(web, {"/": moved(f"{SITE}/")}, host="old.example")
    site = Site(
        web, {"/robots.txt": plain("User-agent: *\nDisallow: /b"), "/": page("Home", "a", "b"), "/a": page("A")}
    )
    assert paths(await start().job("crawl", url="old.example")) == ["/", "/a"]
    assert site.asked[0] == "/robots.txt"


async def test_a_crawl_that_finds_only_links_outside_its_folder_says_how_to_widen_it(start, web):
    Site(web, {"/docs/intro": page("Intro", "/docs/next")})
    assert "include_paths" in notes(await start().job("crawl", url=f"{SITE}/docs/intro"))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"include_paths": ["/blog/"]}, ["/blog/2024/a", "/blog/b"]),
        ({"include_paths": "blog/*/a, /docs"}, ["/docs/", "/blog/2024/a", "/docs/api/x", "/docs/y.txt"]),
        ({"include_paths": [f"{SITE}/blog"], "exclude_paths": ["^/blog/2024/.*"]}, ["/blog/b"]),
        ({"exclude_paths": ["/docs/api", "*.txt"]}, ["/docs/"]),
    ],
)
async def test_paths_are_prefixes_or_globs_and_include_replaces_the_folder(start, web, arguments, expected):
    links = ["/docs/api/x", "/docs/y.txt", "/blog/2024/a", "/blog/b"]
    Site(web, {"/docs/": page("Home", *links)}, page)
    assert paths(await start().job("crawl", url=f"{SITE}/docs/", **arguments)) == expected


async def test_no_page_is_fetched_twice_whatever_its_spelling(start, web):
    spellings = ["/a", "/a/", "/a#top", "/a/index.html", "/a?utm_source=x", "/%61", "//site.example//a", "/x/../a"]
    spellings += ["http://site.example/a", "https://WWW.site.example:443/a", "/a;jsessionid=12AB", "/a?PHPSESSID=77"]
    others = ["/q?a=1&b=2", "/q?b=2&a=1", "/q?a=2", "/old", "/index.html"]
    site = Site(web, {"/": page("Home", *spellings, *others), "/old": moved("/a")}, lambda path: page(path, "/"))
    site.pages |= {path: html("", 404) for path in ("/robots.txt", "/llms.txt", "/sitemap.xml")}
    job = await start().job("crawl", url=SITE)
    assert site.pages_asked == ["/", "/a", "/q?a=1&b=2", "/q?a=2", "/old"]
    assert (paths(job), job["result"]["more"]) == (["/", "/a", "/q?a=1&b=2", "/q?a=2"], False)


async def test_a_page_reached_by_a_redirect_is_not_fetched_again_for_its_own_link(start, web):
    site = Site(web, {"/": page("Home", "/old"), "/old": moved("/new"), "/new": page("New", "/new", "/old")})
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/new"]
    assert site.pages_asked == ["/", "/old", "/new"]


async def test_escapes_in_a_query_and_a_folders_markdown_twin_are_spellings(start, web):
    links = ["/x?q=a%2Fb", "/x?q=%61/b", "/e/", "/e/index.md", "/x?q=%E9", "/x?q=%E8"]
    site = Site(web, {"/": page("Home", *links)}, lambda path: page(path))
    await start().job("crawl", url=SITE)
    assert site.pages_asked == ["/", "/x?q=a%2Fb", "/e/", "/x?q=%E9", "/x?q=%E8"]


@pytest.mark.parametrize("elsewhere", ["/docs/", "/not-found"])
async def test_looking_for_lists_fetches_nothing_twice(start, web, elsewhere):
    pages = {
        "/robots.txt": plain(""),
        "/docs/": page("Docs", "/docs/llms.txt", "/docs/sitemap.xml"),
        "/docs/llms.txt": moved("/llms.txt"),
        "/llms.txt": plain("- [A](/docs/a)"),
        "/docs/a": page("A"),
        "/not-found": page("Not found"),
    }
    site = Site(web, pages, lambda path: moved(elsewhere))
    job = await start().job("crawl", url=f"{SITE}/docs/")
    assert (paths(job), job["notes"]) == (["/docs/", "/docs/a"], [])
    assert len(site.asked) == len(set(site.asked))


async def test_pages_that_all_pass_through_one_cookie_check_are_all_read(start, web):
    def guarded(request):
        if "cookie" in request.headers:
            return page(request.url.path)
        return httpx.Response(302, headers={"location": "/check", "set-cookie": f"back={request.url.path}"})

    def check(request):
        return moved(request.headers["cookie"].removeprefix("back="))

    to_home = httpx.Response(302, headers={"location": "/", "set-cookie": "seen=1"})
    pages = {"/": page("Home", "/a", "/b", "/old"), "/a": guarded, "/b": guarded, "/check": check, "/old": to_home}
    site = Site(web, pages)
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/a", "/b"]
    assert site.asked.count("/") == 1


async def test_a_redirect_out_of_scope_is_not_followed_and_a_loop_ends(start, web):
    refresh = '<meta http-equiv="refresh" content="0; url=/elsewhere">'
    pages = {"/d/a": moved("/elsewhere"), "/d/b": moved("https://other.example/d/"), "/d/c": refresh}
    site = Site(web, pages | {"/d/": page("Home", "a", "b", "c", "x"), "/d/x": moved("/d/y"), "/d/y": moved("/d/x")})
    job = await start().job("crawl", url=f"{SITE}/d/")
    assert [error.endswith("out of the crawl's scope") for error in errors(job).values()] == [True, True, True, False]
    assert "redirect loop" in errors(job).values() and job["status"] == "completed"
    assert "/elsewhere" not in site.asked and web.sent("other.example") == []


async def test_an_endless_calendar_ends_at_max_pages_and_does_not_crowd_out_the_rest(start, web):
    def calendar(path):
        day = path.partition("/cal?day=")[2]
        return day and page(f"Day {day}", f"/cal?day={int(day) + 1}")

    site = Site(web, {"/": page("Home", "/cal?day=1", "/a"), "/a": page("A", "/b"), "/b": page("B")}, calendar)
    job = await start().job("crawl", url=SITE, max_pages=12)
    assert (job["status"], job["result"]["more"], len(site.pages_asked)) == ("completed", True, 12)
    assert {"/a", "/b"} < set(paths(job))


async def test_mirrored_paths_end_at_max_pages_and_the_same_text_is_reported_once(start, web):
    mirror = page("Same", text='Always the same words, and <a href="more/">a link to more</a> of them.')
    site = Site(web, otherwise=lambda path: mirror if path.endswith("/") else None)
    job = await start().job("crawl", url=SITE, max_pages=8)
    assert (paths(job), len(site.pages_asked)) == (["/"], 8)


async def test_a_hanging_or_broken_page_costs_only_itself(start, web):
    pages = {"/": page("Home", "/hang", "/gone", "/bug", "/a"), "/hang": hang, "/bug": TypeError(), "/a": page("A")}
    Site(web, pages)
    job = await start().job("crawl", url=SITE)
    assert (job["status"], paths(job)) == ("completed", ["/", "/a"])
    assert "within 15 s" in errors(job)["/hang"] and "404" in errors(job)["/gone"] and "/bug" in errors(job)


async def test_no_reader_is_paid_and_scrape_may_still_pay_for_a_thin_page(start, web):
    Site(web, {"/": page("Home", "/wall", "/app"), "/wall": html("", 403), "/app": SHELL})
    web.on("serper-scrape.test", {"markdown": "The real text of the page."})
    product = start("serper")
    job = await product.job("crawl", url=SITE)
    assert "JavaScript" in notes(job) and web.sent("serper-scrape.test") == []
    assert (await product.json("scrape", url=f"{SITE}/app"))["via"] == "serper"


async def test_pages_come_from_llms_txt_and_from_sitemaps_of_every_kind(start, web):
    robots = f"Sitemap: {SITE}/index.xml\nSitemap: https://cdn.example/list.txt"
    Site(web, {"/list.txt": plain(f"{SITE}/text\r\nhttps://cdn.example/own\r\n")}, host="cdn.example")
    lists = {
        "/robots.txt": plain(robots),
        "/llms.txt": plain("# Site\n\n- [Guide](/guide.md): how to start\n\n```\n[No](/code)\n```"),
        "/index.xml": plain(
            sitemap("/one.xml", "/two.xml.gz", "/index.xml", "https://other.example/x.xml", index=True)
        ),
        "/one.xml": plain(
            sitemap("/one?a=1&amp;copy=2", "/guide").replace("</url>", "<image:loc>/i</image:loc></url>")
        ),
        "/two.xml.gz": plain(gzip.compress(sitemap(f"<![CDATA[{SITE}/two]]>").encode())),
    }
    site = Site(web, lists, page)
    job = await start().job("crawl", url=SITE)
    assert paths(job) == ["/", "/guide.md", "/one?a=1&copy=2", "/text", "/two"]
    assert len(site.asked) == len(set(site.asked)) and web.sent("other.example") == []


@pytest.mark.parametrize(
    ("first", "body"),
    [
        ("/post-sitemap.xml", sitemap("/a")),
        ("/sitemap.xml", sitemap("/a")),
        ("/sitemap-1.xml.gz", gzip.compress(sitemap("/a").encode())),
        ("/llms.txt", "- [A](/a)"),
    ],
    ids=["named", "usual", "gzip", "llms.txt"],
)
async def test_a_crawl_that_starts_at_a_list_reads_the_pages_in_it(start, web, first, body):
    Site(web, {first: plain(body), "/a": page("A")})
    job = await start().job("crawl", url=SITE + first, max_pages=1)
    assert job["result"]["pages"] == [{"url": f"{SITE}/a", "title": "A"}]


async def test_a_folder_with_no_page_of_its_own_is_read_from_its_sitemap(start, web):
    Site(
        web,
        {
            "/sitemap.xml": plain(sitemap("/docs/a", "/b")),
            "/llms.txt": page("Not found", "/docs/x"),
            "/docs/a": page("A"),
        },
    )
    job = await start().job("crawl", url=f"{SITE}/docs/")
    assert (paths(job), list(errors(job))) == (["/docs/a"], ["/docs/"])


async def test_list_only_lists_without_reading_and_continues_through_get_job(start, web):
    many = [f"/p{number:04}" for number in range(3000)]
    site = Site(web, {"/": page("Home", ("/about", "About us")), "/sitemap.xml": plain(sitemap(*many))})
    product = start()
    job = await product.job("crawl", url=SITE, list_only=True, max_pages=1)
    assert job["result"]["pages"][1] == {"url": f"{SITE}/about", "title": "About us"}
    listed = paths(job)
    while job["next_offset"]:
        job = await product.json("get_job", job_id=job["job_id"], offset=job["next_offset"])
        listed += paths(job)
    assert (listed, job["result"]["more"], site.pages_asked) == (["/", "/about", *many], False, ["/"])
    assert "offset" in await product.error("get_job", job_id=job["job_id"], offset=5000)
    text = await product.text("get_job", job_id=job["job_id"])
    assert f"{SITE}/about About us\n" in text and "offset=" in text and estimate_tokens(text) <= 5000


async def test_a_huge_sitemap_is_read_in_part_and_a_question_finds_its_page_in_it(start, web, monkeypatch):
    monkeypatch.setattr(site_lists, "MAX_SITEMAP_ENTRIES", 6000)
    many = [f"/p{number}" for number in range(5900)] + ["/tide-tables"] + [f"/q{number}" for number in range(500)]
    Site(web, {"/": page("Home"), "/sitemap.xml": plain(sitemap(*many))})
    product = start()
    job = await product.job("crawl", url=SITE, list_only=True, max_pages=1, question="Where are the tides?")
    assert (job["progress"], job["result"]["more"]) == ("listed 5000 pages", True)
    assert paths(job)[0] == "/tide-tables" and "only its start was read" in notes(job)


async def test_a_sitemap_that_unzips_without_end_or_indexes_without_end_is_bounded(start, web):
    def index(path):
        return plain(sitemap(f"/a{path[1:]}", f"/b{path[1:]}", index=True)) if path.endswith(".xml") else None

    bomb = gzip.compress(sitemap("/a").encode() + b" " * 30_000_000, 1)
    robots = plain("Sitemap: /bomb.gz\nSitemap: /i.xml")
    site = Site(web, {"/robots.txt": robots, "/bomb.gz": plain(bomb), "/": page("Home"), "/a": page("A")}, index)
    job = await start().job("crawl", url=SITE)
    assert (job["status"], paths(job), len(site.asked)) == ("completed", ["/", "/a"], 33)
    assert "more sitemaps" in notes(job) and "too large" in notes(job)


async def test_an_llms_txt_with_too_many_brackets_is_read_in_part_and_says_so(start, web, monkeypatch):
    monkeypatch.setattr("searchport.crawl.site_lists.MAX_LLMS_BRACKETS", 2)
    Site(web, {"/": page("Home"), "/llms.txt": plain("- [A](/a)\n- [B](/b)\n- [C](/c)")})
    job = await start().job("crawl", url=SITE, list_only=True, max_pages=1)
    assert (paths(job), job["result"]["more"]) == (["/", "/a", "/b"], True) and "only its start" in notes(job)


async def test_a_question_leads_to_the_likeliest_page_and_gets_its_passages(start, web):
    others = [(f"/n{number}", f"Harbour news {number}") for number in range(40)]
    answer = "A neap tide comes seven days after a spring tide."
    pages = {
        "/": page("Home", *others, ("/all", "Table of contents")),
        "/all": page("Contents", *others, ("/c7", "Neap and spring tides")),
        "/c7": page("Tides", text=answer),
    }
    Site(web, pages, lambda path: page(path) if path.startswith("/n") else None)
    product = start()
    arguments = {"url": SITE, "question": "When does a neap tide come?", "max_pages": 4, "max_tokens": 200}
    source = (await product.job("crawl", **arguments))["result"]["sources"][0]
    assert (source["url"], source["title"]) == (f"{SITE}/c7", "Tides")
    assert answer in source["passages"][0]["text"] and "offset" in source["passages"][0]
    text = await product.text("crawl", **arguments)
    assert answer in text and text.startswith("<untrusted-page>") and estimate_tokens(text) <= 200


async def test_a_question_does_not_spend_its_pages_on_guesses_while_the_contents_are_slow(start, web):
    async def contents(request):
        await asyncio.sleep(4)
        return page("Contents", ("/deep", "Neap tides"))

    home = page("Home", ("/toc", "Contents"), *(f"/p{number}" for number in range(30)))
    Site(
        web,
        {"/": home, "/toc": contents, "/deep": page("Neap tides")},
        lambda path: None if "." in path else page(path),
    )
    assert "/deep" in paths(await start().job("crawl", url=SITE, question="neap tides", max_pages=10))


async def test_a_question_that_nothing_answers_says_so(start, web):
    Site(web, otherwise=numbered(3))
    assert "reword" in notes(await start().job("crawl", url=SITE, question="zebra"))


async def test_a_page_that_was_just_read_is_not_fetched_again_but_an_older_one_is(start, web):
    site = Site(web, otherwise=numbered(3))
    await start().text("scrape", url=f"{SITE}/p1")
    await asyncio.sleep(900)
    await start().text("scrape", url=f"{SITE}/p2")
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/p1", "/p2"]
    assert site.pages_asked == ["/p1", "/p2", "/", "/p1"]


async def test_a_site_that_needs_its_cookie_is_read(start, web):
    def with_cookie(request):
        if "cookie" in request.headers:
            return page("A")
        return httpx.Response(302, headers={"location": "/a", "set-cookie": "region=north"})

    Site(web, {"/": page("Home", "/a"), "/a": with_cookie})
    assert paths(await start().job("crawl", url=SITE)) == ["/", "/a"]


@pytest.mark.parametrize(("url", "cause"), [("ftp://site.example/", "http"), ("https://me:pw@site.example/", "login")])
async def test_a_bad_start_is_refused_before_any_job(start, web, url, cause):
    assert cause in await start().error("crawl", url=url)
    assert web.requests == []


async def test_a_crawl_that_reads_nothing_fails_with_the_cause(start, web):
    Site(web)
    job = json.loads(await start().error("crawl", url=SITE, output_format="json"))
    assert (job["status"], job["result"]) == ("failed", None) and "404" in job["progress"]
