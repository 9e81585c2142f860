"""Every registered provider against its fixture in tests/providers/fixtures."""

import re
from dataclasses import asdict

import pytest

from searchport.access.prices import Prices
from searchport.errors import Failure, ProviderError
from searchport.providers.engines.engine import Engine
from searchport.providers.fields import SNIPPET_CHARS
from searchport.providers.query import FILTERS, Query
from searchport.providers.registry import PRICES, READERS, SEARCHERS
from searchport.routing.sender import read_reply
from searchport.settings import Settings
from tests.providers.contract import (
    KEY,
    NOW,
    PAGE,
    answer,
    encoded,
    every_filter,
    failure,
    fixture,
    keyless,
    play,
    reader,
    search,
    searcher,
)

NAMES = [cls.name for cls in SEARCHERS]
TYPED = [(cls.name, type) for cls in SEARCHERS for type in sorted(cls.types)]
ENGINES = [cls.name for cls in SEARCHERS if issubclass(cls, Engine)]
READER_NAMES = [cls.name for cls in READERS]
GARBAGE = [
    b"",
    b"\xff\xfe\x00",
    "<html><body>Hello</body></html>",
    "null",
    "7",
    '"text"',
    "[]",
    "[[]]",
    "{}",
    '{"resu',
    "[" * 5000,
    {"error": "no"},
]
WRONG_TYPES = [None, True, -1, 1e308, "text", [], [None], [["x"]], {}, {"x": {}}]


def case(name, type):
    return next(each for each in fixture(name).searches if each.type == type)


def main(name):
    """The fixture's first search."""
    return fixture(name).searches[0]


def read(name, body, status=200):
    provider = reader(name)
    return answer(provider, provider.read(PAGE, fresh=False), body, status)


def mutations(value, replace):
    """The value with each of its parts in turn swapped for each of `replace(part)`."""
    yield from replace(value)
    if isinstance(value, dict):
        yield from (value | {name: each} for name in value for each in mutations(value[name], replace))
    elif isinstance(value, list):
        yield from ([each] for each in mutations(value[0], replace))


@pytest.mark.parametrize("cls", SEARCHERS)
def test_every_provider_has_a_fixture_for_each_of_its_types(cls):
    assert {each.type for each in fixture(cls.name).searches} == cls.types
    assert bool(fixture(cls.name).read) == (cls.name in READER_NAMES)
    assert bool(fixture(cls.name).balance) == bool(searcher(cls.name).balance())


@pytest.mark.real_time
@pytest.mark.parametrize(("name", "type"), TYPED)
async def test_a_search_is_sent_and_read_as_its_fixture_says(name, type):
    provider, expected = searcher(name), case(name, type)
    plan = provider.plan(every_filter(type, **fixture(name).changes))
    [exchange] = plan.exchanges
    reply = await play(exchange, expected.target, expected.sent, expected.reply, fixture(name).headers)
    results = read_reply(provider, exchange, reply).results
    assert [{k: v for k, v in asdict(each).items() if v and k != "extras"} for each in results] == expected.results
    assert plan.applied == set(expected.applied.split()) <= set(FILTERS)
    assert (exchange.units, exchange.billed(reply)) == (expected.reserved, expected.billed)
    assert Prices({}, PRICES).micros(exchange.units) >= Prices({}, PRICES).micros(expected.billed or {})


@pytest.mark.parametrize(("name", "type"), TYPED)
def test_a_filter_said_to_be_applied_changes_the_request(name, type):
    provider, changes = searcher(name), fixture(name).changes
    plan = provider.plan(every_filter(type, **changes))
    for filter in plan.applied:
        without = provider.plan(every_filter(type, **(changes | {filter: None})))
        assert without.exchanges[0].request != plan.exchanges[0].request or without.notes != plan.notes, filter


@pytest.mark.parametrize("name", [name for name in NAMES if fixture(name).keyless])
async def test_without_a_key_a_vendor_is_sent_what_it_asks_for_and_nothing_is_billed(name):
    provider = keyless(name, SEARCH_DEPTH="thorough")
    target, headers = fixture(name).keyless
    [exchange] = provider.plan(every_filter(main(name).type, **fixture(name).changes)).exchanges
    reply = await play(exchange, target, main(name).sent, main(name).reply, headers)
    assert {name.lower(): value for name, value in exchange.request.headers.items()} == headers
    assert read_reply(provider, exchange, reply).results
    assert not (exchange.units or exchange.billed(reply) or provider.balance())
    assert provider.rate <= 10


@pytest.mark.parametrize("name", [name for name in NAMES if fixture(name).keyless])
def test_without_a_key_a_refusal_blames_no_key_and_is_not_retried_at_once(name):
    provider = keyless(name)
    [exchange] = provider.plan(Query("tides", main(name).type)).exchanges
    for status, body in [(401, {}), (402, {}), (403, "<h1>Forbidden</h1>")]:
        assert failure(answer, provider, exchange, body, status).kind is Failure.BLOCKED
    limited = failure(answer, provider, exchange, {}, 429)
    assert (limited.kind, limited.retry_after) == (Failure.THROTTLED, 60)
    assert provider.key_variable in str(limited)


@pytest.mark.parametrize("cls", READERS)
def test_no_reader_is_usable_without_a_key(cls):
    assert not cls(Settings(), lambda: NOW).usable


@pytest.mark.parametrize("name", NAMES)
def test_an_honest_empty_reply_is_an_empty_result(name):
    assert search(name, fixture(name).empty).results == []


@pytest.mark.parametrize("name", NAMES)
def test_errors_are_told_apart(name):
    errors = [*fixture(name).errors, (500, {}, Failure.OUTAGE), (503, "<h1>Down</h1>", Failure.OUTAGE)]
    assert [failure(search, name, body, status).kind for status, body, _ in errors] == [kind for *_, kind in errors]


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("status", [202, 301, 302, 401, 403, 418, 429])
def test_a_keyless_engine_that_turns_us_away_has_blocked_us(name, status):
    assert failure(search, name, fixture(name).empty, status).kind is Failure.BLOCKED


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("status", [302, 400, 401, 403, 422, 429, 500])
def test_an_error_never_repeats_the_key(name, status):
    body = {"message": KEY, "error": KEY, "tag": KEY, "code": KEY, "detail": {"error": KEY}}
    assert KEY not in str(failure(search, name, body, status, {"location": f"https://{KEY}.example/?key={KEY}"}))


@pytest.mark.parametrize(("name", "type"), TYPED)
def test_garbage_is_a_failure_and_never_an_empty_result(name, type):
    kinds = {failure(search, name, body, type=type).kind for body in GARBAGE}
    assert kinds == {Failure.BLOCKED if name in ENGINES else Failure.MALFORMED}


@pytest.mark.parametrize(("name", "type"), [pair for pair in TYPED if pair[0] not in ENGINES])
def test_a_field_of_the_wrong_type_gives_results_or_an_unreadable_reply(name, type):
    # An empty list or section is how several APIs say "no results".
    for body in mutations(
        case(name, type).reply,
        lambda part: [
            each for each in WRONG_TYPES if each not in ([], {}, {"x": {}}) or not isinstance(part, each.__class__)
        ],
    ):
        try:
            results = search(name, body, type=type).results
        except ProviderError as error:
            assert error.kind is Failure.MALFORMED, body
        else:
            assert results, body
            assert all(isinstance(text, str) for each in results for text in (each.title, each.url, each.snippet))


@pytest.mark.parametrize("name", NAMES)
def test_a_long_snippet_comes_out_as_one_plain_line_of_the_usual_length(name):
    reply = encoded(main(name).reply)
    filler = b"water " + (b"\x1b\n" if name in ENGINES else rb"\u001b\n") + b"and more " * 400
    snippet = search(name, reply.replace(b"water", filler)).results[0].snippet
    assert SNIPPET_CHARS - 20 < len(snippet) <= SNIPPET_CHARS
    assert not re.search(r"[<>*#`\[\x1b\n]|&\w+;", snippet)


@pytest.mark.parametrize("name", NAMES)
def test_a_long_query_is_sent_whole_or_cut_with_a_note(name):
    text = " ".join(f"word{number}" for number in range(600))
    plan = searcher(name).plan(Query(text))
    assert (text in repr(plan.exchanges[0].request)) != any("was cut" in note for note in plan.notes)


@pytest.mark.parametrize("cls", SEARCHERS)
def test_nothing_is_on_until_its_switch_is_set(cls):
    bare = cls(Settings(), lambda: NOW)
    assert not bare.configured
    assert bare.usable == bare.keyless == cls.key_optional
    if cls.switch():
        value = "https://searx.example" if cls.switch().endswith("URL") else "true"
        assert cls(Settings.read({cls.switch(): value}), lambda: NOW).configured


@pytest.mark.parametrize("name", [name for name in NAMES if name != "agentcore"])
def test_a_base_url_redirects_the_request(name):
    provider = searcher(name, **{f"{name.upper()}_BASE_URL": "http://127.0.0.1:9/proxy/"})
    assert provider.plan(Query("tides")).exchanges[0].request.url.startswith("http://127.0.0.1:9/proxy/")


@pytest.mark.parametrize("name", [name for name in NAMES if searcher(name).balance()])
async def test_a_balance_is_free_and_in_words(name):
    target, body, words = fixture(name).balance
    exchange = searcher(name).balance()
    assert read_reply(searcher(name), exchange, await play(exchange, target, {}, body, fixture(name).headers)) == words
    assert not exchange.units


@pytest.mark.parametrize("name", READER_NAMES)
async def test_a_page_is_asked_for_and_read_as_its_fixture_says(name):
    provider, expected = reader(name), fixture(name).read
    exchange = provider.read(PAGE, fresh=True)
    reply = await play(exchange, expected.target, expected.sent, expected.reply, fixture(name).headers)
    article = read_reply(provider, exchange, reply)
    assert (article.url, article.title, article.markdown, article.status) == (PAGE, "Tides", "# Tides", 200)
    assert (exchange.units, exchange.billed(reply)) == (expected.reserved, expected.billed)
    passed_on = provider.read(PAGE, fresh=False).request != exchange.request
    assert passed_on != any("afresh" in note for note in article.notes)


@pytest.mark.parametrize("name", READER_NAMES)
def test_a_page_that_fails_is_not_the_readers_failure(name):
    expected = fixture(name).read
    assert {failure(read, name, body, status).kind for status, body in expected.failed} == {Failure.REFUSED}
    assert expected.missing is None or read(name, expected.missing).status == 404
    assert failure(read, name, {}, 401).kind is Failure.BAD_KEY
    assert failure(read, name, {}, 402).kind is Failure.NO_CREDIT
    assert KEY not in str(failure(read, name, {"message": KEY, "error": KEY, "name": KEY}, 400))


@pytest.mark.parametrize("name", READER_NAMES)
def test_a_readers_broken_reply_is_never_an_empty_page(name):
    assert {failure(read, name, body).kind for body in GARBAGE} == {Failure.MALFORMED}
    for body in mutations(fixture(name).read.reply, lambda part: WRONG_TYPES):
        try:
            article = read(name, body)
        except ProviderError as error:
            assert error.kind in (Failure.MALFORMED, Failure.REFUSED), body
        else:
            assert article.markdown.strip() and isinstance(article.title, str), body
