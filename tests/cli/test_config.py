"""`searchport config` on a laptop. tests/cli/test_setup.py has it on a stack."""

import json
import stat

import pytest
from click.testing import CliRunner

from searchport.api.variables import config_file
from searchport.cli.config_names import NAMES, PARAMETERS, is_secret
from searchport.cli.main import main
from searchport.settings import Settings
from tests.support.template import of_type, source, translated
from tests.support.web import KEYS

SECRET = KEYS["TAVILY"]


@pytest.fixture
def config(environment):
    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, ["config", *arguments], input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert "canary" not in result.output
        return result

    return run


@pytest.fixture
def saved(config):
    def read():
        rows = json.loads(config("list", "--format", "json").stdout)
        return {row["name"]: row["value"] for row in rows if row["source"] == "config file"}

    return read


def write_by_hand(text):
    config_file().parent.mkdir(parents=True, exist_ok=True)
    config_file().write_text(text, encoding="utf-8")


def test_a_saved_setting_is_used_by_the_next_command_until_it_is_unset(config, searchport):
    config("set", "TAVILY_API_KEY", SECRET)
    config("set", "SEARCH_PROVIDER_ORDER", "tavily")
    assert json.loads(searchport("search", "tides", "--format", "json").stdout)["providers"] == ["tavily"]
    config("unset", "SEARCH_PROVIDER_ORDER")
    assert json.loads(searchport("search", "moon", "--format", "json").stdout)["providers"] == ["serper"]


@pytest.mark.parametrize(
    "typed",
    [
        ["SEARCH_PROVIDER_ORDER", "serper, exa"],
        ["search-provider-order", "serper,", "exa"],
        ["SEARCH_PROVIDER_ORDER=serper,", "exa"],
        ["SEARCH_PROVIDER_ORDER", "=", "serper,", "exa"],
        ["ProviderOrder", " serper, exa\r\n"],
    ],
)
def test_a_setting_may_be_written_as_people_type_it(config, saved, typed):
    config("set", *typed)
    assert saved() == {"SEARCH_PROVIDER_ORDER": "serper, exa"}


@pytest.mark.parametrize("stdin", [SECRET, f"{SECRET}\r\n", f"\ufeff{SECRET}\n", f'"{SECRET}"'])
def test_a_key_from_stdin_is_tried_and_kept_from_other_users(config, saved, providers, stdin):
    assert "tavily: works" in config("set", "TAVILY_API_KEY", stdin=stdin).stderr
    sent = {(each.service, each.headers["authorization"]) for each in providers.received}
    assert sent == {("tavily", f"Bearer {SECRET}")}
    assert saved() == {"TAVILY_API_KEY": "(hidden)"}
    assert stat.S_IMODE(config_file().stat().st_mode) == 0o600


def test_a_value_may_start_with_a_hyphen(config, saved):
    config("set", "SIMILARITY_THRESHOLD=-0.2")
    assert saved() == {"SIMILARITY_THRESHOLD": "-0.2"}


def test_a_rejected_key_does_not_replace_the_saved_one(config, providers):
    config("set", "TAVILY_API_KEY", SECRET)
    providers.answers["tavily"] = lambda request: (401, {"detail": "canary-wrong is no key"})
    assert "key rejected" in config("set", "TAVILY_API_KEY", "canary-wrong", status=2).stderr
    assert SECRET in config_file().read_text()


def test_a_key_is_saved_while_its_provider_is_down(config, saved, providers):
    providers.answers["tavily"] = lambda request: (503, "")
    assert "could not be checked" in config("set", "TAVILY_API_KEY", SECRET).stderr
    assert "TAVILY_API_KEY" in saved()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["SEARCH_PRICES", "serper=$0.0005"], "SEARCH_PRICES"),
        (["SEARCH_PRICES", "sreper=0.0005"], "no price is named sreper"),
        (["SEARCH_PROVIDER_ORDER", "serper,tavilly"], "no provider is named tavilly"),
        (["SEARCH_RATE_LIMITS", "bravo=1"], "no provider is named bravo"),
        (["SEARCH_TOOLS", "serach"], "no tool is named 'serach'"),
        (["SEARCH_DAILY_USD", "plenty"], "SEARCH_DAILY_USD"),
        (["SEARCH_PRIVATE_HOSTS", "*.corp.example"], "SEARCH_PRIVATE_HOSTS"),
        (["SEARXNG_BASE_URL", "ftp://me:canary@searx.example"], "http or https"),
        (["OPENAI_BASE_URL", "localhost:11434/v1"], "http or https"),
        (["SEARCH_PUBLIC_URL", "https://search.example/some/path"], "SEARCH_PUBLIC_URL must be an address"),
        (["SEARCH_OIDC_ISSUER", "not an address"], "SEARCH_OIDC_ISSUER"),
        (["TAVILY_API_KEY", "canary two"], "paste it again"),
        (["TAVILY_API_KEY", "canary\x1b[2J"], "paste it again"),
        (["TAVILY_API_KEY", "''"], "config unset TAVILY_API_KEY"),
        (["SEARCH_OIDC_CLIENT_SECRET", "--canary"], "as NAME=VALUE"),
        (["TAVILY_API_KEY"], "the value is empty"),
        (["TAVILLY_API_KEY=canary"], "did you mean TAVILY_API_KEY?"),
        (["canary-pasted-first", "TAVILY_API_KEY"], "no setting has that name"),
        (["AWS_SAM_LOCAL", "true"], "is set by the stack or by AWS"),
    ],
)
def test_a_bad_value_or_name_is_refused_with_its_cause_and_nothing_is_saved(config, arguments, cause):
    assert cause in config("set", *arguments, status=2).stderr
    assert not config_file().exists()


def test_a_file_written_by_hand_keeps_its_comments_and_other_lines(config, saved):
    write_by_hand("# Mine\nexport SEARCH_DEPTH=thorough\nSEARCH_HEDGE=false\nSERPER_RETRIES = 1")
    config("set", "SEARCH_DEPTH", "standard")
    config("set", "SEARCH_CONTACT", "o'brien+$HOME#1@example.com")
    config("unset", "SEARCH_HEDGE")
    assert config_file().read_text().startswith("# Mine\n")
    expected = {"SEARCH_DEPTH": "standard", "SERPER_RETRIES": "1", "SEARCH_CONTACT": "o'brien+$HOME#1@example.com"}
    assert saved() == expected


def test_the_first_setting_of_a_file_saved_by_notepad_can_be_removed(config, saved):
    write_by_hand("\ufeffSEARCH_DEPTH=thorough\r\nSEARCH_HEDGE=false\r\n")
    config("unset", "SEARCH_DEPTH")
    assert saved() == {"SEARCH_HEDGE": "false"}


def test_a_broken_file_is_pointed_out_and_can_be_mended_one_setting_at_a_time(config, saved):
    write_by_hand("SEARCH_DAILY_USD=plenty\nSEARCH_PROVIDER_ORDER=tavilly\nSERPER_KEY=canary\n")
    warnings = config("list").stderr
    assert "SERPER_KEY is not a setting" in warnings and "SEARCH_DAILY_USD" in warnings
    assert "no provider is named tavilly" in config("set", "SEARCH_DAILY_USD", "5").stderr
    config("set", "SEARCH_PROVIDER_ORDER", "tavily")
    config("unset", "SERPER_KEY")
    assert "Warning" not in config("list").stderr
    assert saved() == {"SEARCH_DAILY_USD": "5", "SEARCH_PROVIDER_ORDER": "tavily"}


def test_company_sign_in_is_set_up_in_any_order_with_a_warning_until_it_is_whole(config):
    assert "Warning" in config("set", "SEARCH_OIDC_ISSUER", "https://login.example").stderr
    config("set", "SEARCH_OIDC_CLIENT_ID", "searchport")
    config("set", "SEARCH_OIDC_CLIENT_SECRET", stdin="canary-secret")
    assert "OAuth is off" in config("set", "SEARCH_OIDC_ALLOWED", "example.com").stderr
    assert "Warning" not in config("set", "SEARCH_OAUTH", "true").stderr


def test_it_says_when_the_environment_wins(config, monkeypatch):
    monkeypatch.setenv("SEARCH_DEPTH", "thorough")
    assert "environment, which wins" in config("set", "SEARCH_DEPTH", "standard").stderr
    rows = json.loads(config("list", "--format", "json").stdout)
    assert {"name": "SEARCH_DEPTH", "value": "thorough", "source": "environment"} in rows


def test_a_password_in_an_address_is_hidden(config, saved):
    config("set", "SEARXNG_BASE_URL", "https://me:canary@searx.example/")
    assert saved() == {"SEARXNG_BASE_URL": "https://(hidden)@searx.example/"}


def test_every_setting_that_is_kept_out_of_logs_is_hidden_here_too():
    unlogged = {name.upper() for name, field in Settings.model_fields.items() if not field.repr} & NAMES
    assert "SEARCH_OIDC_CLIENT_SECRET" in unlogged
    assert all(map(is_secret, unlogged))


def test_the_parameters_that_it_names_are_the_templates():
    marked = {name: name for name in source()["Parameters"] if name != "MonthlyBudgetUsd"}
    function = of_type(translated(**marked), "AWS::Lambda::Function")["EndpointFunction"]
    variables = function["Environment"]["Variables"]
    assert {name: value for name, value in variables.items() if value in list(marked)} == PARAMETERS
