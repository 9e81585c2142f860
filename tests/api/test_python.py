"""The Python interface."""

import asyncio
import inspect
import subprocess
import sys

import pytest

import searchport
from searchport.tools.catalog import DEFAULT
from tests.support.web import article, hang, html


@pytest.fixture
def client(start):
    return start("serper").runtime


def test_there_is_one_method_a_tool():
    assert all(inspect.iscoroutinefunction(getattr(searchport.Searchport, tool.name)) for tool in DEFAULT)


def test_importing_the_package_loads_nothing_until_a_name_is_used():
    script = "import sys, searchport; print('pydantic' in sys.modules, searchport.BadInput.__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "BadInput"]


async def test_results_are_typed_and_whole(client, web):
    web.on("pages", article("Long", *(f"Paragraph {n} of a long page. " * 20 for n in range(200))))
    page = await client.scrape("https://a.example/")
    assert isinstance(page, searchport.PageResult) and len(page.content) == page.total_chars > 100_000
    assert isinstance(await client.scrape(["https://a.example/"]), searchport.PageResults)
    image = (await client.search("tides", type="images")).results[0]
    assert isinstance(image, searchport.SearchResult) and image.width == 800


async def test_failures_are_told_apart_by_type(client, web):
    web.on("pages", html("", 404))
    with pytest.raises(searchport.PageError) as missing:
        await client.scrape("https://a.example/")
    assert missing.value.kind is searchport.PageFailure.MISSING
    with pytest.raises(searchport.BadInput, match="country"):
        await client.search("x", country="Atlantis")
    with pytest.raises(searchport.NotFound):
        await client.get_job("j1")
    web.on("serper.test", html("", 401))
    with pytest.raises(searchport.NoAnswer):
        await client.search("x")


async def test_research_waits_past_a_calls_limit_unless_told_not_to(client, web):
    web.on("pages", article("Tides", "The moon causes tides."), delay=10)
    web.delays["serper.test"] = 20
    assert (await client.deep_research("moons", depth="basic", wait_seconds=0)).status == "working"
    job = await client.deep_research("tides", depth="basic", colour="red")
    assert job.result.sources and "colour" in job.notes[0] and asyncio.get_running_loop().time() > 25


async def test_giving_up_on_research_cancels_its_job(client, web):
    web.on("serper.test", hang)
    started = await client.deep_research("tides", wait_seconds=0)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(client.deep_research("tides"), 3)
    assert (await client.get_job(started.job_id)).status == "cancelled"


async def test_a_job_that_is_waited_for_keeps_the_notes_of_its_start_but_not_the_advice_to_wait(client, web):
    web.on("pages", article("Tides", "The moon causes tides."), delay=3)
    job = await client.deep_research("tides", depth="basic", colour="red")
    assert "colour" in job.notes[0] and not any("still working" in note for note in job.notes)


async def test_a_passing_failure_does_not_end_the_wait_for_a_job(client, web, monkeypatch):
    web.on("pages", article("Tides", "The moon causes tides."), delay=3)
    get_job = client.get_job
    failures = [searchport.StoreError("the store did not answer")] * 3

    async def failing_at_first(job_id):
        if failures:
            raise failures.pop()
        return await get_job(job_id)

    monkeypatch.setattr(client, "get_job", failing_at_first)
    assert (await client.deep_research("tides", depth="basic")).result.sources
