"""What is booked against a cap, beside what each vendor's contract bills, through the real send path."""

import asyncio
from contextlib import suppress

import pytest

from searchport.access.budget import Budget
from searchport.call import OWNER, Call
from searchport.errors import ProviderError
from searchport.providers.embeddings import Embedder
from searchport.providers.exchange import Reply
from searchport.providers.registry import MODELS, READERS, SEARCHERS, Registry
from searchport.providers.rerank import BedrockReranker, RerankServer
from searchport.routing.sender import Sender
from searchport.store.sqlite import SqliteStore
from searchport.util.text import tokens
from tests.providers.contract import (
    NOW,
    PAGE,
    PROMPT,
    build,
    encoded,
    every_filter,
    fixture,
    keyless,
    model,
    reader,
    searcher,
)


class Vendor:
    """Stands in for the transport, for HTTP and AWS alike. With no status it never answers."""

    def __init__(self, status, body):
        self.status = status
        self.body = body

    async def send(self, request, timeout):
        if self.status is None:
            await asyncio.Event().wait()
        return Reply(self.status, encoded(self.body), at=NOW)


@pytest.fixture
async def booked(tmp_path):
    """The dollars that one request adds to the day's spend in the store."""
    store = SqliteStore(tmp_path, lambda: NOW)
    budget = Budget(store, lambda: NOW, 25)

    async def booked(provider, exchange, status, body=None):
        before = (await budget.standing(OWNER)).spent
        call = Call.start(OWNER)
        sender = Sender(Vendor(status, body or {}), budget, Registry(provider.settings, lambda: NOW).prices)
        with suppress(ProviderError):
            await sender.send(call, provider, exchange, timeout=5)
        await call.finish()
        assert (await budget.standing(OWNER)).spent - before == call.spent
        # A booking is rounded up to a millionth of a dollar.
        return pytest.approx(call.spent / 1e6, abs=1e-6)

    yield booked
    store.close()


async def outcomes(booked, provider, exchange, reply):
    """What is booked for a success, a refusal, an outage and a timeout."""
    return [await booked(provider, exchange, *each) for each in [(200, reply), (429,), (500,), (None,)]]


def first_search(provider):
    expected = fixture(provider.name)
    [exchange] = provider.plan(every_filter(expected.searches[0].type, **expected.changes)).exchanges
    return exchange


@pytest.mark.parametrize("name", [cls.name for cls in SEARCHERS])
async def test_a_search_is_booked_as_it_is_billed(booked, name):
    bill = fixture(name).bill
    provider = searcher(name)
    got = await outcomes(booked, provider, first_search(provider), fixture(name).searches[0].reply)
    assert got == [bill.success, 0, bill.outage, bill.timeout]
    thorough = searcher(name, SEARCH_DEPTH="thorough")
    assert await booked(thorough, first_search(thorough), None) == (bill.thorough or bill.timeout)


@pytest.mark.parametrize("name", [cls.name for cls in SEARCHERS if fixture(cls.name).keyless])
async def test_a_search_without_a_key_books_nothing(booked, name):
    provider = keyless(name)
    assert await outcomes(booked, provider, first_search(provider), fixture(name).searches[0].reply) == [0] * 4


@pytest.mark.parametrize("name", [cls.name for cls in READERS])
async def test_a_read_is_booked_as_it_is_billed(booked, name):
    expected = fixture(name).read
    bill = expected.bill
    got = await outcomes(booked, reader(name), reader(name).read(PAGE, fresh=True), expected.reply)
    assert got == [bill.success, 0, bill.outage, bill.timeout]
    thorough = reader(name, SEARCH_DEPTH="thorough")
    assert await booked(thorough, thorough.read(PAGE, fresh=True), None) == (bill.thorough or bill.timeout)


@pytest.mark.parametrize("name", [cls.name for cls in READERS])
async def test_a_page_that_a_reader_could_not_fetch_books_nothing(booked, name):
    for status, body in fixture(name).read.failed:
        # Serper bills for a page that it did fetch, however little text it held.
        if (name, status) != ("serper", 200):
            assert await booked(reader(name), reader(name).read(PAGE, fresh=False), status, body) == 0


@pytest.mark.parametrize(("metadata", "credits"), [({}, 1), ({"numPages": 3}, 4), ({"statusCode": 404}, 1)])
async def test_firecrawl_is_booked_by_its_price_list_when_its_reply_gives_no_credits(booked, metadata, credits):
    reply = {"success": True, "data": {"markdown": "Tides", "metadata": metadata}}
    provider = reader("firecrawl")
    assert await booked(provider, provider.read(PAGE, fresh=False), 200, reply) == credits * 0.004


@pytest.mark.parametrize("name", [cls.name for cls in MODELS])
async def test_a_completion_is_booked_at_its_models_own_price(booked, name):
    for_input, for_output = fixture(name).rates
    used = (1000 * for_input + 200 * for_output) / 1e6
    most = (tokens(PROMPT.system + PROMPT.user) * for_input + PROMPT.max_tokens * for_output) / 1e6
    assert await outcomes(booked, model(name), model(name).complete(PROMPT), fixture(name).reply) == [used, 0, 0, most]


async def test_embeddings_are_booked_by_the_token(booked):
    embedder = build(Embedder, EMBEDDING_SERVER_URL="http://e.test")
    text = "high water " * 1000
    reply = {"data": [{"embedding": [1]}], "usage": {"total_tokens": 2000}}
    most = tokens(text) * 0.15 / 1e6
    assert await outcomes(booked, embedder, embedder.embed([text]), reply) == [0.0003, 0, most, most]


@pytest.mark.parametrize(("cls", "price", "outage"), [(RerankServer, 0.0025, 0.0025), (BedrockReranker, 0.002, 0)])
async def test_reranking_is_booked_by_the_question(booked, cls, price, outage):
    reranker = build(cls, RERANK_SERVER_URL="http://r.test", BEDROCK_RERANK_MODEL="cohere.rerank-v3-5:0")
    scores = {"results": [{"index": 0, "relevance_score": 1}]}
    reply = scores | {"body": encoded(scores).decode()}
    assert await outcomes(booked, reranker, reranker.rerank("why?", ["a"]), reply) == [price, 0, outage, price]
