"""A crawl that is cancelled or breaks, and the text that it hands over."""

import asyncio
import json

from searchport.api import crawl as crawl_api
from searchport.errors import StoreError
from searchport.jobs.step import Step
from tests.crawl.sites import SITE, Site, numbered, page, paths, plain
from tests.support.product import notes


async def all_texts(product, job_id):
    batches = [await product.json("crawl_pages", job_id=job_id)]
    while not batches[-1]["caught_up"]:
        batches.append(await product.json("crawl_pages", job_id=job_id, cursor=batches[-1]["cursor"]))
    contents = {}
    for each in (each for batch in batches for each in batch["pages"]):
        contents[each["url"]] = contents.get(each["url"], "") + each["content"]
    return contents, [url for batch in batches for url in batch["missing"]]


async def test_a_cancel_from_another_instance_keeps_what_was_read_and_frees_the_host(start, web):
    site = Site(web, otherwise=numbered(200))
    job = await start().json("crawl", url=SITE, max_pages=200, question="page number 3", wait_seconds=5)
    assert job["progress"].startswith("read 1")
    job = json.loads((await start().call("get_job", job_id=job["job_id"], cancel=True, output_format="json")).text)
    assert (job["status"], job["result"]["more"]) == ("cancelled", True)
    assert len(paths(job)) >= len(site.pages_asked) - 1 > 15 and job["result"]["sources"]

    await asyncio.sleep(1.5)
    asked = len(site.asked)
    await asyncio.sleep(1)
    assert len(site.asked) == asked
    assert (await start().json("crawl", url=f"{SITE}/p199", wait_seconds=2))["status"] == "completed"


async def test_a_step_that_breaks_goes_on_from_its_journal_to_the_same_result(start, web, monkeypatch):
    site = Site(web, {"/p3": [plain("", 429), numbered(40)("/p3")]}, numbered(40))
    save = Step.save
    crashes = {2, 25}

    async def crashing(self, name, value):
        if getattr(value, "pages_tried", 0) in crashes:
            crashes.remove(value.pages_tried)
            await asyncio.sleep(1)
            raise StoreError("the store did not answer")
        await save(self, name, value)

    monkeypatch.setattr(Step, "save", crashing)
    job = await start().job("crawl", url=SITE, max_pages=40)
    assert set(paths(job)) == {"/", *(f"/p{number}" for number in range(1, 40))}
    assert (job["status"], crashes) == ("completed", set())
    assert len(site.asked) - len(set(site.asked)) == 1, "only the throttled page is asked for twice"


async def test_the_text_is_handed_over_in_parts_as_scrape_gives_it_with_no_request(start, web):
    site = Site(web, otherwise=numbered(3, words=crawl_api._TEXT_CHARS_FOR_A_MODEL // 3))
    product = start()
    job = await product.job("crawl", url=SITE)
    asked = len(site.asked)
    contents, missing = await all_texts(product, job["job_id"])
    assert (len(contents), missing) == (3, [])
    for url, content in contents.items():
        assert content == (await product.json("scrape", url=url))["content"]
    assert len(site.asked) == asked


async def test_a_page_that_has_changed_or_expired_in_the_cache_is_missing(start, web):
    site = Site(web, otherwise=numbered(2))
    product = start()
    job = await product.job("crawl", url=SITE)
    site.pages["/p1"] = page("Changed")
    await product.text("scrape", url=f"{SITE}/p1", force_refresh=True)
    assert (await all_texts(product, job["job_id"]))[1] == [f"{SITE}/p1"]
    await asyncio.sleep(3601)
    assert await all_texts(product, job["job_id"]) == ({}, [f"{SITE}/", f"{SITE}/p1"])


async def test_every_page_of_the_longest_crawl_can_still_be_saved_ten_minutes_after_it(start, web):
    site = Site(web, {"/robots.txt": plain("User-agent: *\nCrawl-delay: 60")}, numbered(100))
    product = start()
    await product.text("scrape", url=SITE)
    await asyncio.sleep(500)
    job = await product.job("crawl", url=SITE, max_pages=100)
    await asyncio.sleep(600)
    contents, missing = await all_texts(product, job["job_id"])
    assert "30 minutes" in job["progress"] and site.asked.count("/") == 1
    assert (len(contents), missing) == (len(paths(job)), [])


async def test_a_page_that_cannot_be_stored_is_noted(start, web, monkeypatch):
    async def no_room(self, call, size):
        return False

    monkeypatch.setattr("searchport.access.aws_meter.AwsMeter.admit_write", no_room)
    Site(web, otherwise=numbered(1))
    product = start()
    job = await product.job("crawl", url=SITE)
    assert "could not be stored" in notes(job)
    assert await all_texts(product, job["job_id"]) == ({}, [f"{SITE}/"])
    assert (await product.json("scrape", url=SITE))["title"] == "Page 0"
    assert not (await start().json("scrape", url=SITE))["cached"]


async def test_only_its_own_caller_gets_a_crawls_text(start, web):
    Site(web, otherwise=numbered(1))
    product = start()
    job = await product.job("crawl", url=SITE)
    await product.sign_in("other")
    assert "no such job" in await product.error("crawl_pages", job_id=job["job_id"])
