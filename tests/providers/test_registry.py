"""Names are resolved once, for every role."""

from dataclasses import replace

import httpx
import pytest

from searchport.errors import BadInput
from searchport.providers.models import Prompt
from searchport.providers.models.chat import ChatModel
from searchport.providers.query import Query
from searchport.providers.registry import ADAPTERS, NAMES, PRICES, Registry, address_variables
from searchport.search.selection import ProviderSelector
from searchport.settings import Settings
from tests.providers.contract import fixture
from tests.support.web import keys

ROLES = ("searchers", "readers", "models", "embedders", "rerankers")
# Everything turned on. Nothing is sent with these.
EVERYTHING = {adapter.switch(): "http://x.test" if adapter.switch().endswith("URL") else "1" for adapter in ADAPTERS}


def registry(**variables):
    return Registry(Settings.read(variables), float)


def usable(registry):
    return {(role, each.name) for role in ROLES for each in getattr(registry, role).usable}


@pytest.mark.parametrize(
    ("typed", "name"), sorted({(typed, each.name) for each in ADAPTERS for typed in (each.name, *each.aliases)})
)
def test_a_name_or_an_alias_bars_a_vendor_in_every_role_and_nobody_else(typed, name):
    everyone = usable(registry(**EVERYTHING))
    assert len(everyone) == len(ADAPTERS)
    left = usable(registry(**EVERYTHING, SEARCH_DISABLED_ENGINES=typed.upper()))
    vendors_names = {"brave", "brave_html"} if name == "brave" else {name}
    assert everyone - left == {(role, each) for role, each in everyone if each in vendors_names}


async def test_disabling_google_stops_serpers_reader_and_disabling_a_model_stops_nothing_else(start, web):
    web.on("pages", httpx.Response(403))
    await start("serper", SEARCH_DISABLED_ENGINES="google").error("scrape", url="https://a.example/page")
    assert not web.sent("serper-scrape.test")
    assert await start("serper", "openrouter", SEARCH_DISABLED_ENGINES="openrouter").text("search", query="tides")


def test_a_rate_limit_takes_an_alias_or_the_name_of_any_role():
    assert registry(SEARCH_RATE_LIMITS="google=5,jina=1,gemini=2").rate_limits == {"serper": 5, "jina": 1, "gemini": 2}


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("SEARCH_DISABLED_ENGINES", "tavilly"),
        ("SEARCH_PROVIDER_ORDER", "serper,gemini"),
        ("SEARCH_RATE_LIMITS", "tavilly=1"),
        ("SEARCH_PRICES", "tavilly=1"),
    ],
)
def test_an_unknown_name_is_refused_with_the_names_that_there_are(setting, value):
    with pytest.raises(BadInput, match=f"{setting}: .* the names are serper, tavily"):
        registry(**{setting: value})


def test_no_two_vendors_share_a_name_an_alias_or_a_price():
    aliases = {(alias, adapter.name) for adapter in ADAPTERS for alias in adapter.aliases}
    assert len({*dict(aliases), *NAMES}) == len(aliases) + len(NAMES)
    assert all(PRICES[unit] == price for adapter in ADAPTERS for unit, price in adapter.prices.items())


def test_the_address_variables_redirect_every_provider_that_has_an_address():
    settings = Settings.read(EVERYTHING, dict.fromkeys(address_variables(), "http://x.test/v1"))
    assert {adapter(settings, float).base_url for adapter in ADAPTERS} <= {"", "http://x.test", "http://x.test/v1"}


def test_brave_without_a_key_points_to_brave_html_unless_that_is_disabled():
    with pytest.raises(BadInput, match=r"BRAVE_API_KEY.*brave_html"):
        ProviderSelector(registry()).choose("brave", "web")
    assert "brave_html" not in ProviderSelector(registry(SEARCH_DISABLED_ENGINES="brave-html")).unusable("brave")


def test_a_thorough_search_is_not_served_from_a_standard_ones_cache():
    standard, thorough = (registry(**keys("tavily"), SEARCH_DEPTH=depth) for depth in ("standard", "thorough"))
    assert ProviderSelector(standard).choose("auto", "web").key != ProviderSelector(thorough).choose("auto", "web").key


def test_a_search_for_evidence_is_a_plain_one_unless_brave_is_asked_first():
    query = Query("tides", for_evidence=True)
    selector = ProviderSelector(registry(**keys("serper", "brave")))
    assert selector.choose("auto", "web").normalised(query) == replace(query, for_evidence=False)
    assert selector.choose("brave", "web").normalised(query) == query


async def test_a_brave_plan_without_llm_context_still_serves_evidence_and_is_billed_once(start, web):
    web.on("brave.test/res/v1/llm/context", httpx.Response(400, json={"error": {"code": "OPTION_NOT_IN_PLAN"}}))
    web.on("brave.test/res/v1/web/search", fixture("brave").searches[0].reply)
    reply = await start("brave").json("lookup", question="high water", read=0)
    assert [request.url.path for request in web.requests] == ["/res/v1/llm/context", "/res/v1/web/search"]
    assert reply["sources"] and reply["cost_usd"] == 0.005


def test_a_new_model_needs_no_field_in_the_settings():
    class Acme(ChatModel):
        name = "acme"
        vendor = "acme"
        default_url = "https://acme.example/v1"
        model_variable = "SEARCH_ACME_MODEL"

    assert not Acme(Settings.read({}), float).configured
    model = Acme(Settings.read({"SEARCH_ACME_MODEL": ' "big-1" '}), float)
    assert model.configured and model.complete(Prompt("", "Ready?", 16)).request.json["model"] == "big-1"


def test_other_programs_keys_and_models_turn_no_model_on():
    theirs = keys("openai", "anthropic") | dict.fromkeys(["OPENAI_MODEL", "ANTHROPIC_MODEL", "GEMINI_MODEL"], "x")
    assert registry(**theirs).models.usable == []
