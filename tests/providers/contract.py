"""The shape of a provider's fixture, and the means to play one."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from searchport.providers.exchange import Reply
from searchport.providers.query import Query
from searchport.providers.registry import READERS, SEARCHERS
from searchport.routing.sender import read_reply
from searchport.settings import Settings
from searchport.util.dates import Freshness
from searchport.util.locales import Language

# 2027-01-15 08:00 UTC.
NOW = 1_800_000_000.0
KEY = "canary-7f3a"
PAGE = "https://a.example/page"
SITES = "tide tables site:a.example -site:b.example"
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


@dataclass(frozen=True)
class Fixture:
    searches: list[Search]
    # A reply that honestly says "no results".
    empty: Any
    # Status, body and the `Failure` that they mean.
    errors: list[tuple]
    headers: dict = field(default_factory=dict)
    # Where its searches differ from `EVERY_FILTER`.
    changes: dict = field(default_factory=dict)
    read: Read | None = None
    # Target, reply and the words made of it.
    balance: tuple | None = None


def fixture(name):
    return import_module(f"tests.providers.fixtures.{name}").FIXTURE


def build(cls, **variables):
    keyed = {cls.key_variable: KEY, "SEARXNG_BASE_URL": "https://searx.example"}
    return cls(Settings.read(keyed, variables), lambda: NOW)


def searcher(name, **variables):
    return build({cls.name: cls for cls in SEARCHERS}[name], **variables)


def reader(name):
    return build({cls.name: cls for cls in READERS}[name])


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
