"""Research that commit 0751c8a stored can be followed up."""

from tests.research.world import FACT, MODEL, now
from tests.store.format_1 import load
from tests.support.web import chat


async def test_a_follow_up_quotes_the_earlier_jobs_pages_without_reading_them_again(start, web, tmp_path):
    manifest = load.read("manifest")
    written = manifest["sqlite"]
    load.into_sqlite(tmp_path)
    days_later = manifest["written_at"] + 3 * 86_400 - now()
    product = start("serper", "openrouter", seams={"clock": lambda: days_later + now()})
    product.caller = await product.runtime.keys.caller(written["key"])
    web.on(MODEL, [chat("[]"), chat("They rise 16.3 metres [1].")])

    job = await product.job("deep_research", query="How high?", follow_up=written["jobs"]["finished"]["job_id"])
    [source] = job["result"]["sources"]
    assert (job["status"], job["result"]["flagged"]) == ("completed", []) and FACT in source["passages"][0]["text"]
    assert source["url"] == written["finished_result"]["sources"][0]["url"]
    assert web.requests == web.sent(MODEL)
