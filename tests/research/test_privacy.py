"""What other services get to see of a page that is private, or whose address holds a secret."""

import json

import pytest

from tests.research.world import FACT, MODEL, QUESTION, model, queries, shown
from tests.support.web import article, html, organic

PRIVATE = {"SEARCH_PRIVATE_HOSTS": "wiki.corp.example,intranet.corp.com"}


def sent_to_providers(web):
    return "".join(request.content.decode() for request in web.requests if request.headers["host"].endswith(".test"))


@pytest.mark.parametrize("providers", [("serper",), ("serper", "openrouter")])
@pytest.mark.parametrize(
    "address",
    [
        "https://ann:hush@docs.example/plan",
        "https://docs.example/plan?token=hush",
        "https://docs.example/plan;jsessionid=hush",
        "docs.corp.com/plan?api_key=hush",
        "ftp://ann:hush@docs.example/plan",
        "https://wiki.corp.example/hush",
        "intranet.corp.com/hush",
    ],
)
async def test_no_provider_or_model_sees_a_secret_or_a_private_path(start, web, providers, address):
    for host in ("docs.corp.com", "intranet.corp.com"):
        web.on(host, article("Tides", FACT))
    product = start(*providers, **PRIVATE)
    question = f"Is {address} right about ocean tides?"
    job = await product.job("deep_research", query=question, instructions=f"Write as {address} does", depth="deep")
    await product.job("deep_research", query="And the moon?", follow_up=job["job_id"], urls=["docs.example/moon"])
    assert queries(web) and "hush" not in sent_to_providers(web)
    assert "hush" not in job["result"]["report"].partition("## Sources")[0]


async def test_the_login_of_a_page_that_failed_is_not_written_into_the_report(start, web):
    web.on("docs.example", html("", 404))
    job = await start("serper").job("deep_research", query=QUESTION, urls=["https://ann:hush@docs.example/plan"])
    assert "docs.example/plan… could not be read" in job["result"]["report"] and "hush" not in json.dumps(job)


async def test_a_private_pages_text_reaches_the_writer_but_not_the_step_that_plans_more_searches(start, web):
    web.on("wiki.corp.example", article("Plans", "Our ocean tides project is called Hushwater."))
    product = start("serper", "openrouter", **PRIVATE)
    await product.job("deep_research", query=QUESTION, urls=["https://wiki.corp.example/a"], depth="deep")
    assert ["Hushwater" in json.dumps(body) for body in web.bodies(MODEL)] == [False, False, True]
    assert shown(web)["sources"][0]["host"] == "wiki.corp.example"


async def test_a_report_that_tells_of_a_private_page_reaches_only_the_writer_of_each_follow_up(start, web):
    web.on("wiki.corp.example", article("Plans", "Our ocean tides project is called Hushwater."))
    web.on(MODEL, model("The project is Hushwater [1]."))
    product = start("serper", "openrouter", **PRIVATE)
    job = await product.job("deep_research", query=QUESTION, urls=["https://wiki.corp.example/a"])
    for question in ("And the moon?", "And the sun?"):
        job = await product.job("deep_research", query=question, follow_up=job["job_id"], depth="deep")
        assert ["Hushwater" in json.dumps(body) for body in web.bodies(MODEL)[-3:]] == [False, False, True]
        assert "Hushwater" in shown(web)["earlier"]["report"]


async def test_the_snippet_of_an_unread_private_result_does_not_reach_the_reranker(start, web):
    private = {"title": "Plans", "link": "https://wiki.corp.example/a", "snippet": "Ocean tides drive Hushwater."}
    web.on("serper.test/search", {"organic": [private, *organic(QUESTION, count=3)]})
    web.on("wiki.corp.example", html("", 500))
    web.on("pages", lambda request: article("Tides", f"{FACT} So says {request.headers['host']}."))
    product = start("serper", RERANK_SERVER_URL="http://rerank.test", **PRIVATE)
    await product.job("deep_research", query=QUESTION)
    assert web.sent("rerank.test") and "Hushwater" not in json.dumps(web.bodies("rerank.test"))
