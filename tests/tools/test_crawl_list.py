from searchport.api.audience import Audience
from searchport.api.requests.crawl import CrawlRequest
from searchport.api.results.crawl import CrawlResult, SitePage
from searchport.api.results.jobs import JobResult
from searchport.tools.render.job import render_job


def listed_titles(*titles):
    pages = [SitePage(url=f"https://a.example/{number}", title=title) for number, title in enumerate(titles)]
    result = CrawlResult(pages=pages, more=False, sources=[])
    job = JobResult(job_id="j1", status="completed", progress="", result=result, notes=[])
    lines = render_job(job, CrawlRequest(url="https://a.example/"), Audience()).split("\n")
    return [line.partition(" ")[2] for line in lines if line.startswith("https:")]


def test_a_site_name_that_ends_most_titles_is_shown_once():
    titles = listed_titles("Guide — Tides 2.0", "Moon — Part II — Tides 2.0", "Sun — Tides 2.0", "Charts - PDF", "")
    assert titles == ["Guide — Tides 2.0", "Moon — Part II", "Sun", "Charts - PDF", ""]


def test_an_ending_that_tells_pages_apart_stays():
    titles = ["Moon - Part I", "Sun - Part I", "Sea - Part I", "Moon - Part II", "Sun - Part II", "Sea - Part II"]
    assert listed_titles(*titles) == titles
