"""Each model's price, context and ways of failing."""

import asyncio

import httpx
import pytest

from searchport.passages.tokens import estimate_tokens
from searchport.util.clock import DAY
from tests.research.test_evidence import long_page
from tests.research.world import FAITHFUL, MODEL, QUESTION, model, queries, shown
from tests.support.product import notes
from tests.support.web import chat

LOCAL = {"SEARCH_OPENAI_MODEL": "small", "SEARCH_PRICES": "model_input=0,model_output=0"}


async def held(product, query):
    job = await product.json("deep_research", query=query, queries=["tides"], wait_seconds=1)
    services = await product.runtime.services()
    return (await services.jobs.worker.records.get(job["job_id"])).in_hand["micros"]


async def test_the_money_kept_in_hand_follows_the_models_own_price(start, web):
    web.delays["pages"] = 20
    cheap = await held(start("serper", "openrouter"), "Cheaply?")
    dear = await held(start("serper", "openrouter", OPENROUTER_MODEL="anthropic/claude-sonnet-4.5"), "Dearly?")
    # 4,000 tokens written at $15 a million, before any is read.
    assert dear > 60_000 > cheap > 0


@pytest.mark.parametrize(("status", "setting"), [(404, "OPENROUTER_MODEL"), (401, "OPENROUTER_API_KEY")])
async def test_a_wrong_model_or_key_ends_the_job_before_anything_is_paid(start, web, status, setting):
    web.on(MODEL, httpx.Response(status, json={"error": {"message": "No", "code": status}}))
    product = start("serper", "openrouter")
    # The second finds the model in its cooldown.
    for question in (QUESTION, "And spring tides?"):
        job = await product.job("deep_research", query=question)
        assert job["status"] == "failed" and setting in job["progress"] and "queries" in job["progress"]
    assert not queries(web) and not web.sent("pages")
    services = await product.runtime.services()
    assert not (await services.jobs.worker.records.get(job["job_id"])).in_hand


async def test_a_wrong_model_does_not_end_the_job_while_another_may_yet_answer(start, web):
    web.on(MODEL, httpx.Response(404))
    web.on("gemini.test", [httpx.Response(500), chat(FAITHFUL)])
    job = await start("serper", "openrouter", "gemini").job("deep_research", query=QUESTION)
    assert job["result"]["report"].startswith(FAITHFUL)


async def test_a_brief_becomes_a_report_for_no_second_search_once_the_model_works(start, web):
    web.on(MODEL, httpx.Response(404))
    product = start("serper", "openrouter")
    request = {"query": QUESTION, "queries": ["ocean tides"]}
    brief = await product.job("deep_research", **request)
    assert brief["status"] == "partial" and "OPENROUTER_MODEL" in notes(brief) and "follow_up" in notes(brief)

    await asyncio.sleep(3 * DAY)
    web.on(MODEL, model())
    pages_read = len(web.sent("pages"))
    job = await product.job("deep_research", **request, follow_up=brief["job_id"])
    assert job["result"]["report"].startswith(FAITHFUL)
    assert (queries(web), len(web.sent("pages"))) == (["ocean tides"], pages_read)


async def test_a_report_that_a_filter_stopped_is_partial_with_the_cause(start, web):
    stopped = chat(FAITHFUL)
    stopped["choices"][0]["finish_reason"] = "content_filter"
    web.on(MODEL, [model(), stopped])
    job = await start("serper", "openrouter").job("deep_research", query=QUESTION)
    cause = "a content filter stopped the model, so the report ends early"
    assert job["status"] == "partial" and cause in job["notes"] and cause in job["result"]["report"]


@pytest.mark.parametrize("after_a_larger_model", [False, True])
async def test_a_small_context_gets_the_evidence_that_fits_and_a_note_says_so(start, web, after_a_larger_model):
    web.on("pages", long_page)
    web.on(MODEL, httpx.Response(401))
    web.on("openai.test", chat(FAITHFUL, prompt_tokens=2500))
    providers = ("serper", "openrouter") if after_a_larger_model else ("serper",)
    product = start(*providers, **LOCAL, SEARCH_OPENAI_CONTEXT_TOKENS="4096")
    job = await product.job("deep_research", query=QUESTION, queries=["tides a", "tides b"])

    body = web.bodies("openai.test")[-1]
    written = body.get("max_tokens") or body["max_completion_tokens"]
    assert sum(estimate_tokens(message["content"]) for message in body["messages"]) + written <= 4096
    assert "context of 4,096 tokens" in notes(job) and "SEARCH_OPENAI_CONTEXT_TOKENS" in notes(job)
    seen = shown(web, "openai.test")["sources"]
    assert all(each["text"] in seen[0]["text"] for each in job["result"]["sources"][0]["passages"])


async def test_a_context_with_no_room_for_evidence_gives_a_brief_and_the_cause(start, web):
    product = start("serper", **LOCAL, SEARCH_OPENAI_CONTEXT_TOKENS="1024")
    job = await product.job("deep_research", query=QUESTION * 40, queries=["tides a"])
    assert job["status"] == "partial" and "no room for evidence" in notes(job) and not web.sent("openai.test")


async def test_a_server_that_drops_part_of_the_prompt_makes_the_report_partial(start, web):
    web.on("pages", long_page)
    web.on("openai.test", chat(FAITHFUL, prompt_tokens=300))
    job = await start("serper", **LOCAL).job("deep_research", query=QUESTION, queries=["tides a"])
    assert job["status"] == "partial" and "dropped part of the evidence" in job["result"]["report"]
