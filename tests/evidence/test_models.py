"""Embeddings and rerankers, as `lookup` uses them."""

import json

import httpx
import pytest

from searchport.passages.embeddings import MOST_UNITS, blend
from searchport.providers.exchange import Reply
from searchport.providers.rerank import BedrockReranker, RerankServer
from searchport.settings import Settings
from tests.support.product import notes
from tests.support.web import article, body_of, hang

pytestmark = pytest.mark.anyio

PUBLIC = "https://public.example/"
PRIVATE = "https://wiki.example/"
QUESTION = "How long can otters dive?"
ANSWER = "An otter stays under for some minutes."
DECOYS = [f"<h2>Part {n}</h2><p>Otters dive long in river{n}, lake{n} and sea{n}.</p>" for n in range(20)]
RERANKER = {"RERANK_SERVER_URL": "http://rerank.test"}
EMBEDDER = {"EMBEDDING_SERVER_URL": "http://embed.test"}


def rerank(request, high=0.999, low=0.001):
    texts = enumerate(body_of(request)["documents"])
    rows = [{"index": index, "relevance_score": high if "minutes" in text else low} for index, text in texts]
    return {"results": sorted(rows, key=lambda row: -row["relevance_score"])}


def embed(request):
    texts = body_of(request)["input"]
    return {"data": [{"embedding": [1, 0] if "minutes" in text or "?" in text else [0, 1]} for text in texts]}


@pytest.fixture(autouse=True)
def servers(web):
    web.on("public.example", article("Facts", *DECOYS, "<h2>Last</h2>", ANSWER))
    web.on("wiki.example", article("Internal", "Our secret otters dive long in the tank. " * 9))
    web.addresses["wiki.example"] = ["10.0.0.5"]
    web.on("rerank.test/v1/rerank", rerank)
    web.on("embed.test/v1/embeddings", embed)


async def ask(product, question=QUESTION, urls=(PUBLIC,), max_tokens=100):
    reply = await product.json("lookup", question=question, urls=urls, max_tokens=max_tokens)
    return reply, " ".join(each["text"] for source in reply["sources"] for each in source["passages"])


def best_text(reply):
    return max(reply["sources"][0]["passages"], key=lambda each: each["score"])["text"]


@pytest.mark.parametrize("scale", [(0.999, 0.001), (7.0, -7.0)])
async def test_a_reranker_lifts_what_words_miss_on_either_scale_and_is_paid_for(start, web, scale):
    web.on("rerank.test/v1/rerank", lambda request: rerank(request, *scale))
    assert best_text((await ask(start()))[0]) != ANSWER
    reply, _ = await ask(start("rerank_server", **RERANKER, RERANK_MODEL_NAME="small"))
    assert best_text(reply) == ANSWER
    assert reply["cost_usd"] == 0.0025
    [body] = web.bodies("rerank.test")
    assert (body["model"], body["query"]) == ("small", QUESTION)
    assert f"Last\n{ANSWER}" in body["documents"]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (httpx.Response(500), "unavailable"),
        (httpx.Response(404), "RERANK_MODEL_NAME"),
        ({"results": [{"index": 0, "relevance_score": 1}]}, "unreadable"),
        (hang, "timed out"),
    ],
)
async def test_a_rerankers_failure_costs_only_the_reranking(start, web, failure, cause):
    web.on("rerank.test/v1/rerank", failure)
    reply, text = await ask(start(**RERANKER), max_tokens=300)
    assert "Otters dive" in text
    assert "not reranked" in notes(reply)
    assert cause in notes(reply)


async def test_a_disabled_model_is_not_asked(start, web):
    await ask(start(**RERANKER, **EMBEDDER, SEARCH_DISABLED_ENGINES="rerank,embedding"))
    assert web.sent("rerank.test") == web.sent("embed.test") == []


async def test_private_text_is_quoted_but_goes_to_no_model(start, web):
    product = start(**RERANKER, **EMBEDDER, SEARCH_PRIVATE_HOSTS="wiki.example")
    await ask(product, urls=[PRIVATE])
    assert web.sent("rerank.test") == web.sent("embed.test") == []
    _, text = await ask(product, urls=[PRIVATE, PUBLIC], max_tokens=400)
    assert "secret" in text
    for sent in (str(web.bodies("rerank.test")), str(web.bodies("embed.test"))):
        assert ANSWER in sent
        assert "secret" not in sent
        assert "Internal" not in sent


async def test_the_snippet_of_a_private_page_that_was_not_read_goes_to_no_model(start, web):
    rows = [{"title": "Otters", "link": f"https://site{n}.example/", "snippet": f"Otters dive {n} m."} for n in (2, 3)]
    rows.append({"title": "Tank", "link": PRIVATE, "snippet": "Our secret otters dive long in the tank."})
    web.on("serper.test", {"organic": rows})
    product = start("serper", **RERANKER, **EMBEDDER, SEARCH_PRIVATE_HOSTS="wiki.example")
    assert "secret" in await product.text("lookup", question=QUESTION, read=0)
    for sent in (str(web.bodies("rerank.test")), str(web.bodies("embed.test"))):
        assert "Otters dive 2 m." in sent
        assert "secret" not in sent


async def test_embeddings_find_a_passage_with_none_of_the_words_and_are_cached(start, web):
    for _ in range(2):
        assert ANSWER in (await ask(start(**EMBEDDER), "Breath holding time?"))[1]
    assert [len(body["input"]) > 1 for body in web.bodies("embed.test")] == [True, False]


async def test_only_so_much_of_a_long_page_is_embedded(start, web):
    web.on("public.example", article("Book", *(f"<h2>Part {n}</h2><p>Text {n}.</p>" for n in range(700)), ANSWER))
    assert ANSWER in (await ask(start(**EMBEDDER)))[1]
    assert sum(len(body["input"]) for body in web.bodies("embed.test")) == MOST_UNITS + 1


async def test_a_wrong_embedding_model_is_named_and_words_still_rank(start, web):
    web.on("embed.test/v1/embeddings", httpx.Response(404))
    reply, text = await ask(start(**EMBEDDER), max_tokens=300)
    assert "Otters dive" in text
    assert "EMBEDDING_MODEL_NAME" in notes(reply)


def test_blending_gives_words_and_meaning_an_equal_say():
    assert blend({1: 100, 2: 200}, {0: 0.9, 1: 0.8, 2: 0.7}, 0.3) == pytest.approx({0: 0, 1: 0, 2: 0}, abs=1e-9)
    assert blend({1: 10}, {0: 0.1, 1: 0.2}, 0.3) == pytest.approx({1: 4})


@pytest.mark.parametrize("address", ["http://r.test", "http://r.test/v1/", "http://r.test/v1/rerank"])
def test_a_rerank_server_is_found_from_any_spelling_of_its_address(address):
    exchange = RerankServer(Settings.read({"RERANK_SERVER_URL": address}), float).rerank("why?", ["a"])
    assert exchange.request.url == "http://r.test/v1/rerank"
    assert exchange.request.json == {"query": "why?", "documents": ["a"]}


@pytest.mark.parametrize(("model", "version"), [("cohere.rerank-v3-5:0", 2), ("amazon.rerank-v1:0", None)])
def test_bedrock_is_asked_as_each_vendors_model_wants(model, version):
    exchange = BedrockReranker(Settings.read({"BEDROCK_RERANK_MODEL": model}), float).rerank("why?", ["a", "b"])
    assert exchange.request.params["modelId"] == model
    assert json.loads(exchange.request.params["body"]).get("api_version") == version
    rows = [{"index": 1, "relevance_score": 0.9}, {"index": 0, "relevance_score": 0.2}]
    assert exchange.parse(Reply(200, json.dumps({"body": json.dumps({"results": rows})}).encode())) == [0.2, 0.9]
