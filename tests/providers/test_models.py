"""Every registered model back end against its fixture, and the embedder."""

import json

import httpx
import pytest

from searchport.errors import Failure
from searchport.providers.embeddings import Embedder
from searchport.providers.exchange import Reply
from searchport.providers.models import Completion, Prompt
from searchport.providers.registry import MODELS, Registry
from searchport.settings import Settings
from searchport.store.codec import load
from tests.providers.contract import KEY, PROMPT, answer, chat, encoded, failure, fixture, model, play, read_reply
from tests.support.reference import reference

NAMES = [cls.name for cls in MODELS]
OLLAMA = {"SEARCH_OPENAI_MODEL": "qwen3:8b", "OPENAI_BASE_URL": "http://localhost:11434", "OPENAI_API_KEY": ""}

# File: the back end, how its text starts, and the tokens or the dollars that it is billed.
COMPLETIONS = {
    "recorded/llm/openrouter-chat.json": ("openrouter", "2 + 2 = 4", 0.000081),
    "recorded/llm/gemini-openai-compat-chat.json": ("gemini", "The current time", (66, 34)),
    "recorded/llm/bedrock-converse.json": ("bedrock", "2 + 2 equals", (53, 39)),
    "more-recordings/llm/openrouter-chat-b.json": ("openrouter", "I'm Grok", (687, 240)),
    "more-recordings/llm/bedrock-converse-b.json": ("bedrock", "Hello", (7, 30)),
    "more-recordings/anthropic/message.json": ("anthropic", "2 + 2", (16, 13)),
    "more-recordings/openai-compatible/openai-reasoning.json": ("openai", "Hello", (7, 87)),
    "more-recordings/openai-compatible/ollama-chat.json": ("openai", "The answer", (18, 295)),
}
# File: the back end, the status, and the failure with some of its words.
MODEL_FAILURES = {
    "recorded/llm/openrouter-401.json": ("openrouter", 401, Failure.BAD_KEY, "OPENROUTER_API_KEY"),
    "recorded/llm/openrouter-429.json": ("openrouter", 429, Failure.THROTTLED, ""),
    "recorded/llm/openrouter-200-stream-error.sse": ("openrouter", 200, Failure.MALFORMED, ""),
    "recorded/llm/gemini-bad-key.json": ("gemini", 400, Failure.BAD_KEY, "GEMINI_API_KEY"),
    "recorded/llm/gemini-429.json": ("gemini", 429, Failure.THROTTLED, ""),
    "recorded/llm/bedrock-bad-credentials.json": ("bedrock", 403, Failure.BAD_KEY, "credentials"),
    "more-recordings/llm/openrouter-400-context.json": ("openrouter", 400, Failure.REFUSED, "too long"),
    "more-recordings/llm/bedrock-bad-model.json": ("bedrock", 400, Failure.BAD_MODEL, "BEDROCK_MODEL"),
    "more-recordings/anthropic/error-401.json": ("anthropic", 401, Failure.BAD_KEY, "ANTHROPIC_API_KEY"),
    "more-recordings/anthropic/error-400-too-long.json": ("anthropic", 400, Failure.REFUSED, "too long"),
    "more-recordings/anthropic/error-400-effort.json": ("anthropic", 400, Failure.REFUSED, ""),
    "more-recordings/openai-compatible/openai-401.json": ("openai", 401, Failure.BAD_KEY, "OPENAI_API_KEY"),
    "more-recordings/openai-compatible/ollama-cloud-401.json": ("openai", 401, Failure.BAD_KEY, "OPENAI_API_KEY"),
}
EMBEDDINGS = ("more-recordings/llm/openrouter-embeddings-batch.json", "more-recordings/llm/gemini-embeddings-404.json")


def complete(name, body, status=200, prompt=PROMPT, **variables):
    backend = model(name, **variables)
    return answer(backend, backend.complete(prompt), body, status)


def usd(backend, sent=1_000_000, written=0):
    return backend.cost(sent, written)["usd"]


@pytest.mark.real_time
@pytest.mark.parametrize("name", NAMES)
async def test_a_prompt_is_sent_and_its_reply_read_as_the_fixture_says(name):
    expected = fixture(name)
    exchange = model(name).complete(PROMPT)
    reply = await play(exchange, expected.target, expected.sent, expected.reply, expected.headers)
    assert read_reply(model(name), exchange, reply) == Completion("4")


@pytest.mark.parametrize("name", NAMES)
def test_a_model_that_stops_early_says_why(name):
    for stop, body in fixture(name).stops.items():
        completion = complete(name, body)
        assert (completion.text, completion.cut_short, completion.stop) == ("4", True, stop)
    assert len({complete(name, body).cause for body in fixture(name).stops.values()}) == len(fixture(name).stops)


@pytest.mark.parametrize("name", NAMES)
def test_errors_are_told_apart_and_never_repeat_the_key(name):
    echo = {"error": {"message": f"Incorrect API key provided: {KEY}"}}
    for status, body, kind in [*fixture(name).errors, (401, echo, Failure.BAD_KEY), (500, echo, Failure.OUTAGE)]:
        error = failure(complete, name, body, status)
        assert error.kind is kind and KEY not in str(error)
        assert kind is not Failure.BAD_MODEL or model(name).model_variable in str(error)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("body", ["", "<html>", "null", "[]", "{}", '{"choices": [{}], "content": [7], "output": 1}'])
def test_garbage_is_an_unreadable_reply(name, body):
    assert failure(complete, name, body).kind is Failure.MALFORMED


def test_a_model_that_only_thought_wrote_nothing():
    assert complete("openai", chat(content="<think>hm</think> 4")).text == "4"
    assert "length limit" in str(failure(complete, "openai", chat("length", "<think>hm, and")))


def test_a_completion_stored_by_the_first_release_keeps_its_meaning():
    assert load(Completion, {"text": "4", "cut_short": True}).cause == "the model reached its length limit"
    assert load(Completion, {"text": "4", "cut_short": False}).cause == ""


@pytest.mark.parametrize("file", COMPLETIONS)
def test_a_real_reply_gives_its_text_and_what_it_cost(file):
    name, start, billed = COMPLETIONS[file]
    body = reference(file).read_bytes()
    if isinstance(billed, tuple):
        billed = sum(count * rate for count, rate in zip(billed, fixture(name).rates, strict=True)) / 1e6
    assert complete(name, body).text.startswith(start)
    assert model(name).complete(PROMPT).billed(Reply(200, body)) == {"usd": pytest.approx(billed)}


@pytest.mark.parametrize("file", MODEL_FAILURES)
def test_a_real_error_gives_its_cause(file):
    name, status, kind, words = MODEL_FAILURES[file]
    error = failure(complete, name, reference(file).read_bytes(), status)
    assert error.kind is kind and words in str(error)
    assert error.retry_after == (48 if "gemini-429" in file else None)


def test_openrouter_with_the_owners_upstream_key_books_the_upstream_cost_and_the_fee():
    def billed(**usage):
        return model("openrouter").complete(PROMPT).billed(Reply(200, encoded(chat(**usage))))["usd"]

    details = {"upstream_inference_cost": 0.02}
    assert billed(cost=0, is_byok=True, cost_details=details) == 0.02
    assert billed(cost=0.001, is_byok=True, cost_details=details) == pytest.approx(0.021)
    assert billed(cost=0.02, is_byok=False, cost_details=details) == 0.02
    assert billed(cost=0, cost_details=details) == 0.02
    assert billed(cost=0) == 0


def test_a_model_is_free_only_when_the_owner_says_so():
    assert usd(model("openai", SEARCH_OPENAI_MODEL="home-made")) == 15
    assert not model("openai", SEARCH_OPENAI_MODEL="home-made").price_is_known
    assert usd(model("openrouter", OPENROUTER_MODEL="google/gemini-2.0-flash-exp:free")) > 0
    free = {"SEARCH_PRICES": "openai_input=0, openai_output=0"}
    assert usd(model("openai", **OLLAMA, **free), written=1000) == 0
    assert usd(model("anthropic", **free), 1000) == pytest.approx(0.003)


def test_the_owners_price_for_one_back_end_comes_before_that_for_all_and_then_the_list():
    assert usd(model("gemini", SEARCH_PRICES="model_input=2")) == 2
    assert usd(model("gemini", SEARCH_PRICES="model_input=2,gemini_input=1")) == 1
    assert usd(model("gemini", SEARCH_PRICES="model_input=2"), 0, 1_000_000) == 2.5


def test_a_profiles_arn_is_priced_as_the_profile():
    arn = f"arn:aws:bedrock:us-east-1:111122223333:inference-profile/{model('bedrock').model_id}"
    assert usd(model("bedrock", BEDROCK_MODEL=arn), 1000) == pytest.approx(0.0033)


def test_awss_own_words_go_to_the_log_and_not_to_the_caller(caplog):
    message = "User: arn:aws:sts::111122223333:assumed-role/jobs is not authorized\n\nx-amz-security-token:secret"
    error = failure(complete, "bedrock", {"code": "AccessDeniedException", "message": message}, 403)
    assert "111122223333" in caplog.text and "111122223333" not in str(error)
    assert "secret" not in caplog.text


def test_a_missing_inference_profile_says_what_to_put():
    assert "before the id in BEDROCK_MODEL" in str(failure(complete, "bedrock", *fixture("bedrock").errors[0][1::-1]))


def test_a_key_that_other_programs_set_turns_nothing_on_and_is_not_judged():
    variables = {"OPENAI_API_KEY": "has a space", "OPENAI_BASE_URL": "localhost", "ANTHROPIC_API_KEY": KEY}
    assert Registry(Settings.read(variables), float).models.usable == []


def test_the_new_models_are_tried_after_the_others():
    variables = {"GEMINI_API_KEY": KEY} | OLLAMA | fixture("anthropic").variables
    models = Registry(Settings.read(variables), float).models.usable
    assert [each.name for each in models] == ["gemini", "openai", "anthropic"]


def test_ollama_gets_the_limit_that_it_knows_and_no_key():
    request = model("openai", **OLLAMA).complete(PROMPT).request
    assert request.url == "http://localhost:11434/v1/chat/completions"
    assert (request.json["max_tokens"], request.headers) == (400, {})


def test_openai_behind_a_proxy_is_asked_again_with_its_own_limit():
    exchange = model("openai", OPENAI_BASE_URL="http://proxy.test/v1").complete(PROMPT)
    refusal = Reply(400, b'{"error": {"message": "Use \'max_completion_tokens\' instead."}}')
    again = exchange.fallback(refusal).request.json
    assert again["max_completion_tokens"] == 400 and "max_tokens" not in again
    assert exchange.fallback(Reply(400, b"{}")) is None


def test_a_context_is_the_owners_figure_or_ollamas_default_or_the_listed_one():
    assert model("openai", **OLLAMA).context_tokens == 4096
    assert model("openai", **OLLAMA, SEARCH_OPENAI_CONTEXT_TOKENS="32768").context_tokens == 32768
    assert model("openai", SEARCH_OPENAI_MODEL="home-made").context_tokens is None
    assert model("bedrock").context_tokens == 200_000


@pytest.mark.parametrize(("counted", "was_cut"), [(4096, True), (9000, False), (0, False), (None, False)])
def test_a_server_that_cut_the_prompt_in_silence_is_found_out(counted, was_cut):
    prompt = Prompt("Be brief.", "high water " * 4000, 400)
    assert complete("openai", chat(prompt_tokens=counted), prompt=prompt).prompt_cut == was_cut


def embedder(address="http://e.test"):
    return Embedder(Settings.read({"EMBEDDING_SERVER_URL": address}), float)


@pytest.mark.parametrize("address", ["http://e.test", "http://e.test/v1/", "http://e.test/v1/embeddings"])
def test_embeddings_come_in_order_at_length_one_from_any_spelling_of_the_address(address):
    exchange = embedder(address).embed(["a", "b"])
    body = json.dumps({"data": [{"embedding": [3, 4]}, {"index": 1, "embedding": [0, 2]}]})
    assert exchange.request.url == "http://e.test/v1/embeddings"
    assert answer(embedder(), exchange, body) == [[0.6, 0.8], [0, 1]]
    assert failure(answer, embedder(), embedder().embed(["a"]), body).kind is Failure.MALFORMED


def test_real_embeddings_are_read_and_a_wrong_embedding_model_is_named():
    batch, wrong_model = (reference(file).read_bytes() for file in EMBEDDINGS)
    exchange = embedder().embed(["a", "b", "c"])
    assert [len(vector) for vector in answer(embedder(), exchange, batch)] == [768] * 3
    error = failure(answer, embedder(), exchange, wrong_model, 404)
    assert error.kind is Failure.BAD_MODEL and "EMBEDDING_MODEL_NAME" in str(error)


async def test_a_wrong_model_reaches_the_caller_and_status_and_a_corrected_one_is_used_at_once(start, web):
    web.on("gemini.test", httpx.Response(404, json=[{"error": {"status": "NOT_FOUND"}}]))
    product = start("serper", "gemini", GEMINI_MODEL="gemini-0")
    job = await product.job("deep_research", question="Why are there two tides a day?")
    assert "wrong model (HTTP 404; check GEMINI_MODEL)" in json.dumps(job)
    assert "gemini: wrong model" in await product.text("status")
    assert "gemini: not used yet" in await start("serper", "gemini").text("status")
