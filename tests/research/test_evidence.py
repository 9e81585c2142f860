"""What the writer sees, and what the caller can audit."""

import asyncio
import json
import random

import httpx
import pytest

from searchport.api.research import report_file
from searchport.api.results.research import Report
from searchport.util.untrusted import CLOSING_TAG, OPENING_TAG
from tests.citations.rendering import unsafe_markup
from tests.citations.test_sanitize import SCRAPS
from tests.research.world import FACT, FAITHFUL, MODEL, QUESTION, model, results, shown
from tests.support.product import notes, stored_text
from tests.support.web import article, body_of, chat, html

FILLER = [f"<p>The ferry f{n} leaves pier p{n} at t{n} for island i{n}. " * 3 + "</p>" for n in range(30)]
DATED = article(
    "Tides",
    "<h2 id='height'>Height</h2>",
    FACT,
    *FILLER,
    "The ocean tides turn twice a day.",
    "<h2 id='moon'>The moon</h2>",
    "The moon causes ocean tides.",
).replace("<head>", "<head><meta property='article:published_time' content='2024-03-05T10:00:00Z'>")


def long_page(request):
    name = request.headers["host"].replace("-", "").partition(".")[0]
    return article("Tides", FACT, *(f"Ocean tides {name}a{n} {name}b{n} rose {name}c{n}." for n in range(400)))


async def whole_reply(product, job):
    """The text with its flags, notes and evidence, less the frame round the last."""
    text = await product.text("get_job", job_id=job["job_id"], evidence=True)
    return text.replace(OPENING_TAG, "").replace(CLOSING_TAG, "")


async def test_the_writer_sees_host_date_headings_page_order_and_gaps(start, web):
    web.on("pages", DATED)
    await start("serper", "openrouter").job("deep_research", query=QUESTION)
    source = shown(web)["sources"][0]
    assert (source["host"], source["date"]) == ("tides-a0.example", "2024-03-05")
    order = [source["text"].index(each) for each in ("## Height", "16.3", "\n…\n", "twice", "## The moon", "causes")]
    assert order == sorted(order)


async def test_each_source_has_its_date_and_the_passages_that_the_writer_saw(start, web):
    web.on("pages", DATED)
    product = start("serper", "openrouter")
    job = await product.job("deep_research", query=QUESTION)
    source = job["result"]["sources"][0]
    assert source["date"] == "2024-03-05"
    assert all(passage["text"] in shown(web)["sources"][0]["text"] for passage in source["passages"])
    last = source["passages"][-1]
    assert (last["link"], last["section_path"][-1]) == ("https://tides-a0.example/#moon", "The moon")
    page = await product.json("scrape", url=source["url"], offset=last["offset"])
    assert "The moon causes" in page["content"][:60]

    assert "The moon causes" not in await product.text("get_job", job_id=job["job_id"])
    text = await product.text("get_job", job_id=job["job_id"], evidence=True)
    quoted = f"> ## The moon\n> The moon causes ocean tides.\n\n<{last['link']}>"
    assert text.index(FAITHFUL) < text.index("<untrusted") < text.index(quoted)

    saved = report_file(Report.model_validate(job["result"]))
    assert saved.startswith(job["result"]["report"]) and f"> The moon causes ocean tides.\n\n<{last['link']}>" in saved


async def test_passages_that_do_not_fit_one_reply_continue_from_its_offset(start, web):
    web.on("pages", long_page)
    web.on(MODEL, model("Tides rise [1-16]."))
    product = start("serper", "openrouter")
    part = await product.job("deep_research", query=QUESTION, depth="deep", urls=["a.example", "b.example"])
    assert part["next_offset"] and "Cost: $" in part["result"]["report"]
    assert "rose" in await product.text("get_job", job_id=part["job_id"], offset=part["next_offset"])

    parts = [part]
    while parts[-1]["next_offset"]:
        parts.append(await product.json("get_job", job_id=part["job_id"], offset=parts[-1]["next_offset"]))
    given = [each["text"] for part in parts for source in part["result"]["sources"] for each in source["passages"]]
    services = await product.runtime.services()
    stored = (await services.jobs.worker.records.get(part["job_id"])).result["sources"]
    assert given == [each["text"] for source in stored for each in source["passages"]]


@pytest.mark.parametrize("providers", [("serper",), ("serper", "openrouter")])
async def test_a_finished_report_and_its_file_render_nothing_that_was_not_retrieved(start, web, providers):
    draw = random.Random(1)

    def scraps(count):
        return "".join(draw.choices(SCRAPS, k=count))

    def page(request):
        text = f"# {scraps(6)}\n\nOcean tides {scraps(30)}\n\nOcean tides {scraps(30)}"
        return httpx.Response(200, text=text, headers={"content-type": "text/markdown"})

    web.on("pages", page)
    product = start(*providers)
    for round in range(8):
        web.on(MODEL, model(f"{scraps(20)}\n\nTides rise [1][2]. {scraps(20)}"))
        named = f"https://odd.example/{round}/![a](b)`c`"
        job = await product.job("deep_research", query=f"Tides? {scraps(5)}", queries=[f"tides {round}"], urls=[named])
        retrieved = [source["url"] for source in job["result"]["sources"]]
        assert unsafe_markup(job["result"]["report"], retrieved) == []
        assert unsafe_markup(report_file(Report.model_validate(job["result"])), retrieved) == []
        assert unsafe_markup(await whole_reply(product, job), retrieved) == []


async def test_what_the_check_removed_does_not_come_back_in_the_flags_the_notes_or_the_evidence(start, web):
    image = "![a](//evil.example/a.png) <img src=//evil.example/b.png>"
    page = f"Ocean tides rise {image} ![c][r]\n\n[r]: //evil.example/c.png"
    web.on("pages", httpx.Response(200, text=page, headers={"content-type": "text/markdown"}))
    report = f"Tides rise [1]. <!-- {image} -->\n\n## Sources\n\n- [1] ` {image}"
    web.on("serper.test/search", lambda each: httpx.Response(400) if "evil" in body_of(each)["q"] else results(each))
    web.on(MODEL, [chat(json.dumps(["ocean tides", f"zebra {image}"])), chat(report)])
    product = start("serper", "openrouter")
    job = await product.job("deep_research", query=QUESTION)
    text = await whole_reply(product, job)
    assert all("evil.example" in text.partition(label)[2].split("\n")[0] for label in ("Flagged", "Note: the search"))
    assert unsafe_markup(text, [source["url"] for source in job["result"]["sources"]]) == []


@pytest.mark.parametrize("ending", ["report", "brief", "cancel", "shutdown", "no page"])
async def test_braves_snippets_are_gone_when_the_job_ends_and_the_pages_passages_stay(start, web, tmp_path, ending):
    rows = [
        {"title": f"Result {n}", "url": f"https://site{n}.example/", "snippets": [f"Ocean tides bravesaid{n} so."]}
        for n in range(9)
    ]
    web.on("brave.test", {"grounding": {"generic": rows}, "sources": {}})
    web.on(MODEL, model("Tides rise [1-6]."), delay=30)
    if ending == "no page":
        web.on("pages", html("", 500))
    providers = ("brave", "openrouter") if ending in ("report", "cancel", "shutdown") else ("brave",)
    product = start(*providers, SERPER_CACHE_TTL_MS="0")
    job = await product.json("deep_research", query=QUESTION, queries=["ocean tides"], depth="basic", wait_seconds=10)
    if ending == "cancel":
        await product.json("get_job", job_id=job["job_id"], cancel=True)
        await asyncio.sleep(5)
    if ending == "shutdown":
        await product.runtime.aclose()
        product = start(*providers)
    job = await product.json("get_job", job_id=(await product.finished(job))["job_id"])

    kept = "\n".join(line for line in stored_text(tmp_path).split("\n") if line.startswith(("job", "work:")))
    assert "bravesaid" not in kept and "https://site0.example/" in job["result"]["report"]
    assert "held" not in await product.text("status")
    assert ("16.3" in json.dumps(job["result"]["sources"])) == (ending != "no page")
    if ending == "report":
        assert "bravesaid" in json.dumps(shown(web)) and "forbid keeping its snippets" in notes(job)
