import json

import pytest
from botocore.stub import Stubber

from searchport.errors import Failure, ProviderError
from searchport.providers.embeddings import Embedder
from searchport.providers.exchange import Reply
from searchport.providers.models import Bedrock, Gemini, OpenRouter, Prompt
from searchport.routing.sender import read_reply
from searchport.routing.transport import Transport
from searchport.settings import Settings
from searchport.util.aws import Aws
from tests.support.reference import reference

PROMPT = Prompt("Be brief.", "2 + 2?", 100)
SETTINGS = Settings.read({"OPENROUTER_API_KEY": "k1", "GEMINI_API_KEY": "k2", "BEDROCK_MODEL": "us.model-v1:0"})


def replay(kind, name, status):
    model, reply = kind(SETTINGS, float), Reply(status, reference(f"recorded/llm/{name}").read_bytes())
    exchange = model.complete(PROMPT)
    return read_reply(model, exchange, reply).text, exchange.billed(reply)


@pytest.mark.parametrize(
    ("kind", "name", "start", "billed"),
    [
        (OpenRouter, "openrouter-chat.json", "2 + 2 = 4", {"usd": 0.000081}),
        (Gemini, "gemini-openai-compat-chat.json", "The current time", {"model_input": 66e-6, "model_output": 34e-6}),
        (Bedrock, "bedrock-converse.json", "2 + 2 equals", {"model_input": 53e-6, "model_output": 39e-6}),
    ],
)
def test_a_real_reply_gives_its_text_and_what_it_cost(kind, name, start, billed):
    text, units = replay(kind, name, 200)
    assert text.startswith(start) and units == pytest.approx(billed)


@pytest.mark.parametrize(
    ("kind", "name", "status", "failure", "wait"),
    [
        (OpenRouter, "openrouter-401.json", 401, Failure.BAD_KEY, None),
        (OpenRouter, "openrouter-429.json", 429, Failure.THROTTLED, None),
        (OpenRouter, "openrouter-200-stream-error.sse", 200, Failure.MALFORMED, None),
        (Gemini, "gemini-bad-key.json", 400, Failure.BAD_KEY, None),
        (Gemini, "gemini-429.json", 429, Failure.THROTTLED, 48),
        (Bedrock, "bedrock-bad-credentials.json", 403, Failure.BAD_KEY, None),
    ],
)
def test_a_real_error_gives_its_kind(kind, name, status, failure, wait):
    with pytest.raises(ProviderError) as caught:
        replay(kind, name, status)
    assert (caught.value.kind, caught.value.retry_after) == (failure, wait)


@pytest.mark.parametrize(("kind", "limit"), [(OpenRouter, "max_completion_tokens"), (Gemini, "max_tokens")])
def test_a_chat_request_bounds_its_cost_and_keeps_the_key_in_a_header(kind, limit):
    model = kind(SETTINGS, float)
    request = model.complete(PROMPT).request
    assert request.json[limit] == 100 and [message["role"] for message in request.json["messages"]] == [
        "system",
        "user",
    ]
    assert request.headers == {"Authorization": f"Bearer {model.key}"} and request.url.endswith("/chat/completions")


async def test_bedrock_is_called_as_its_service_model_requires():
    aws, model = Aws(), Bedrock(SETTINGS, float)
    exchange = model.complete(PROMPT)
    message = {"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": "hm"}}}, {"text": "4"}]}
    usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    with Stubber(aws.client("bedrock-runtime", timeout=5)) as stub:
        stub.add_response(
            "converse",
            {"output": {"message": message}, "stopReason": "max_tokens", "usage": usage, "metrics": {"latencyMs": 1}},
        )
        stub.add_client_error("converse", "ThrottlingException", http_status_code=429)
        completion = read_reply(model, exchange, await Transport(aws, float).send(exchange.request, 5))
        with pytest.raises(ProviderError, match="rate limited"):
            read_reply(model, exchange, await Transport(aws, float).send(exchange.request, 5))
    assert (completion.text, completion.cut_short) == ("4", True)
    aws.close()


@pytest.mark.parametrize("address", ["http://e.test", "http://e.test/v1/", "http://e.test/v1/embeddings"])
def test_embeddings_come_in_order_at_length_one_from_any_spelling_of_the_address(address):
    embedder = Embedder(Settings.read({"EMBEDDING_SERVER_URL": address}), float)
    exchange = embedder.embed(["a", "b"])
    body = {"data": [{"embedding": [3, 4]}, {"index": 1, "embedding": [0, 2]}]}
    assert exchange.request.url == "http://e.test/v1/embeddings"
    assert read_reply(embedder, exchange, Reply(200, json.dumps(body).encode())) == [[0.6, 0.8], [0, 1]]
    with pytest.raises(ProviderError, match="unreadable"):
        read_reply(embedder, embedder.embed(["a"]), Reply(200, json.dumps(body).encode()))
