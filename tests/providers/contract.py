"""The shape of a provider's fixture, and the means to play one."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any
from urllib.parse import parse_qsl

import httpx
import pytest
from botocore.stub import Stubber

from searchport.errors import ProviderError
from searchport.providers.exchange import AwsCall, Reply
from searchport.providers.models import Prompt
from searchport.providers.query import Query
from searchport.providers.registry import MODELS, READERS, SEARCHERS
from searchport.routing.sender import read_reply
from searchport.routing.transport import Transport
from searchport.settings import Settings
from searchport.util.aws import Aws
from searchport.util.dates import Freshness
from searchport.util.locales import Language

# 2027-01-15 08:00 UTC.
NOW = 1_800_000_000.0
KEY = "canary-7f3a"
PAGE = "https://a.example/page"
SITES = "tide tables site:a.example -site:b.example"
PROMPT = Prompt("Be brief.", "2 + 2?", 400)
MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "2 + 2?"}]
EVERY_FILTER = Query(
    "tide tables",
    country="DE",
    search_lang=Language("de"),
    ui_lang=Language("fr"),
    location="Kiel",
    freshness=Freshness("week"),
    include_domains=("a.example",),
    exclude_domains=("b.example",),
    safesearch="strict",
    autocorrect=False,
    place_id="place-1",
    cid="42",
    fid="0x1:0x2",
    ll="@54.3,10.1,12z",
    sort_by="newest",
    image_url="https://a.example/tide.png",
    size="large",
    orientation="square",
    color="blue",
)


@dataclass(frozen=True)
class Bill:
    """The dollars that the vendor's contract charges for the fixture's first request, worked out by hand.

    No vendor bills a 4xx. Where a contract is silent on a 5xx, and wherever no reply comes, the work may have been
    done, so the most that it could cost is booked.
    """

    success: float = 0
    outage: float = 0
    timeout: float = 0
    # The most that the same request costs under SEARCH_DEPTH=thorough, where the vendor has a better mode.
    thorough: float | None = None


@dataclass(frozen=True)
class Search:
    """`EVERY_FILTER` as a search of this type: what is sent, a reply, and what must be made of it."""

    type: str
    # The method and the URL without its query, or an AWS service and operation.
    target: str
    # The query string, form or JSON body, whole.
    sent: dict
    reply: Any
    # Each result's fields that have a value, `extras` aside.
    results: list[dict]
    applied: str
    reserved: dict = field(default_factory=dict)
    billed: dict | None = None


@dataclass(frozen=True)
class Read:
    """A fresh read of `PAGE`. The reply's title is "Tides" and its text "# Tides"."""

    target: str
    sent: dict
    reply: Any
    reserved: dict
    billed: dict
    # Status and body of replies about the page: one that the reader could not fetch, and a 404 if it tells them apart.
    failed: list[tuple[int, Any]]
    missing: Any = None
    bill: Bill = Bill()


@dataclass(frozen=True)
class Completing:
    """`PROMPT` at a model back end. The reply's text is "4", for 1,000 tokens in and 200 out."""

    variables: dict
    target: str
    sent: dict
    reply: Any
    # The model's dollars for a million tokens in, and for a million out.
    rates: tuple[float, float]
    # Replies that stop early, by the value of `Stop` that each means.
    stops: dict
    # Status, body and the `Failure` that they mean.
    errors: list[tuple]
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Fixture:
    searches: list[Search] = field(default_factory=list)
    # A reply that honestly says "no results".
    empty: Any = None
    # Status, body and the `Failure` that they mean.
    errors: list[tuple] = field(default_factory=list)
    headers: dict = field(default_factory=dict)
    bill: Bill = Bill()
    # For a vendor's own keyless offer: the target, and every header that it asks for.
    keyless: tuple[str, dict] | None = None
    # Where its searches differ from `EVERY_FILTER`.
    changes: dict = field(default_factory=dict)
    read: Read | None = None
    # Target, reply and the words made of it.
    balance: tuple | None = None


def fixture(name):
    return import_module(f"tests.providers.fixtures.{name}").FIXTURE


def build(cls, **variables):
    keyed = {cls.key_variable: KEY, "SEARXNG_BASE_URL": "https://searx.example"}
    return cls(Settings.read(keyed | variables), lambda: NOW)


def searcher(name, **variables):
    return build({cls.name: cls for cls in SEARCHERS}[name], **variables)


def keyless(name, **variables):
    return searcher(name, **{searcher(name).key_variable: ""} | variables)


def reader(name, **variables):
    return build({cls.name: cls for cls in READERS}[name], **variables)


def model(name, **variables):
    return build({cls.name: cls for cls in MODELS}[name], **fixture(name).variables | variables)


def every_filter(type, **changes):
    return replace(EVERY_FILTER, type=type, **changes)


def encoded(body):
    if isinstance(body, bytes):
        return body
    return (body if isinstance(body, str) else json.dumps(body, default=str)).encode()


def answer(provider, exchange, body, status=200, headers=None):
    return read_reply(provider, exchange, Reply(status, encoded(body), headers or {}, NOW))


def search(name, body, status=200, headers=None, type="web", text="tide tables"):
    provider = searcher(name)
    return answer(provider, provider.plan(Query(text, type)).exchanges[0], body, status, headers)


def fields(exchange):
    """What a request carries, wherever it carries it. A field that is not sent is None."""
    request = exchange.request
    return defaultdict(lambda: None, request.params or request.json or request.form)


def hit(**more):
    """The result that most fixtures' replies hold."""
    return {"title": "Tides", "url": PAGE, "snippet": "High & low water", **more}


def chat(finish_reason="stop", content="4", **usage):
    """A reply in the chat completions protocol."""
    choice = {"finish_reason": finish_reason, "message": {"content": content}}
    return {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 200} | usage}


def failure(run, *args, **kwargs):
    with pytest.raises(ProviderError) as caught:
        run(*args, **kwargs)
    return caught.value


class Arrived(list):
    """A transport's handler that keeps the requests and gives each the same reply."""

    def __init__(self, body):
        super().__init__()
        self.body = encoded(body)

    def __call__(self, request):
        self.append(request)
        return httpx.Response(200, stream=httpx.ByteStream(self.body))


async def play(exchange, target, sent, body, headers):
    """Sends the exchange through the real transport, checks what arrived, and gives the reply."""
    aws = Aws()
    arrived = Arrived(body)
    transport = Transport(aws, lambda: NOW, httpx.MockTransport(arrived))
    try:
        if isinstance(exchange.request, AwsCall):
            service, operation = target.split()
            with Stubber(aws.client(service, timeout=1)) as stub:
                stub.add_response(operation, body, sent)
                return await transport.send(exchange.request, 1)
        reply = await transport.send(exchange.request, 1)
    finally:
        await transport.aclose()
        aws.close()
    [request] = arrived
    assert f"{request.method} {request.url.copy_with(query=None)}" == target
    assert carried(request) == sent
    assert headers.items() <= dict(request.headers).items()
    assert KEY not in f"{request.url} {request.content} {exchange!r}"
    return reply


def carried(request):
    if request.headers.get("content-type") == "application/json":
        return json.loads(request.content)
    return dict(parse_qsl((request.content or request.url.query).decode(), keep_blank_values=True))
