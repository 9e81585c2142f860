import asyncio

import pytest

from searchport.links.recent import MOST_LINKS
from searchport.links.targets import LINKS_GROUP
from tests.support.product import links
from tests.support.web import body_of, goto, organic, serper_reply

ROWS = [*organic("x", count=3), {"title": "Hidden", "link": goto("hidden"), "snippet": "About tides."}]
REAL = "https://hidden.example/page"


@pytest.fixture
async def product(start, web):
    """An instance that has made the search."""
    web.on("serper.test/search", {"organic": ROWS})
    web.on("serper.test/resolve", lambda request: serper_reply("/resolve", body_of(request)))
    product = start("serper", SERPER_CACHE_TTL_MS="3600000")
    await product.json("search", query="x")
    return product


@pytest.fixture
def from_the_store(start, monkeypatch):
    async def search():
        """The hidden result's link as a new instance shows it, and whether that took a read of the stored links."""
        other = start("serper", SERPER_CACHE_TTL_MS="3600000")
        store = (await other.runtime.services()).store
        groups = []
        get_many = store.get_many
        with monkeypatch.context() as patch:
            patch.setattr(store, "get_many", lambda group, names: groups.append(group) or get_many(group, names))
            reply = await other.json("search", query="x")
        assert reply["cached"]
        return links(reply)[3], LINKS_GROUP in groups

    return search


async def test_a_stored_search_needs_no_second_read_for_its_links(product, from_the_store):
    assert await from_the_store() == (goto("hidden"), False)
    await product.job("resolve_links", links=[goto("hidden")])
    assert await from_the_store() == (REAL, False)


@pytest.mark.parametrize("over", [0, 1])
async def test_past_the_limit_the_links_are_looked_up(product, from_the_store, over):
    await product.job("resolve_links", links=[goto("hidden")])
    stored_links = (await product.runtime.services()).links
    await stored_links.remember({goto(f"other{n}"): REAL for n in range(MOST_LINKS - 1 + over)})
    assert await from_the_store() == (REAL, bool(over))


async def test_no_link_is_missed_when_two_are_resolved_at_once(product, from_the_store):
    stored_links = (await product.runtime.services()).links
    await asyncio.gather(*(stored_links.remember({goto(name): REAL}) for name in ("other", "hidden")))
    link, _ = await from_the_store()
    assert link == REAL


async def test_a_search_that_outlives_the_list_still_shows_its_links(product, from_the_store):
    await product.job("resolve_links", links=[goto("hidden")])
    await asyncio.sleep(20 * 60)
    assert await from_the_store() == (REAL, True)
    await product.job("resolve_links", links=[goto("other")])
    assert await from_the_store() == (REAL, True)
