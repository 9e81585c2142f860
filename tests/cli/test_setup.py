"""`searchport setup` and `--stack`, against the real template on moto and the real handler behind a gateway."""

import json
import re
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from searchport.cli.config_names import NAMES
from searchport.cli.main import main
from searchport.cli.stacks import Stack
from searchport.errors import SearchportError
from searchport.lambdas import endpoint
from searchport.util.aws import Aws
from tests.support.deployment import moto_cloud
from tests.support.gateway import gateway
from tests.support.lambdas import Caller, instance
from tests.support.loopback import upstream
from tests.support.web import KEYS, chat, keys

KEY = re.compile(r"sp_[\w-]{43}")


class Owner:
    """Someone who has just deployed a stack."""

    def __init__(self, stack, server, invoke, home):
        self.stack, self.server, self.invoke, self.home = stack, server, invoke, home

    def run(self, *arguments, exit_code=0, **variables):
        cleared = dict.fromkeys(NAMES)
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(self.home))
        env = cleared | homes | self.server.variables() | variables
        result = CliRunner().invoke(main, [*arguments, "--stack", self.stack.name], env=env, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        assert "canary" not in result.output
        return result

    def secrets(self):
        path = self.stack.outputs["SecretsPath"]
        found = self.stack.cloud.call("ssm", "get_parameters_by_path", Path=path, WithDecryption=True, MaxResults=10)
        assert {each["Type"] for each in found["Parameters"]} <= {"SecureString"}
        return {each["Name"].removeprefix(f"{path}/"): each["Value"] for each in found["Parameters"]}

    def working_keys(self):
        rows = json.loads(self.run("keys", "list", "--format", "json").stdout)
        return [row["name"] for row in rows if not row["revoked"]]


@pytest.fixture(scope="module")
def cloud():
    with moto_cloud() as cloud:
        yield cloud


@pytest.fixture
def owner(cloud, tmp_path):
    cloud.concurrency = 1000
    with upstream() as server, gateway() as front:
        stack = cloud.deploy(url=front.url)
        with instance(endpoint.handler_for, stack.variables("EndpointFunction") | server.variables()) as invoke:
            front.function = invoke
            yield Owner(stack, server, invoke, tmp_path)


def test_setup_copies_the_key_makes_a_caller_key_tests_it_and_prints_what_to_paste(owner):
    result = owner.run("setup", **keys("serper"))
    assert "serper: works, 2,500 credits" in result.stderr
    assert "Copied SERPER_API_KEY to SSM" in result.stderr
    assert "Test search: serper answered with 10 results" in result.stderr
    assert "searchport connect" in result.stderr
    assert not re.search("no provider key|concurrency|older keys", result.stderr)
    assert owner.secrets()["SERPER_API_KEY"] == KEYS["SERPER"]
    assert [each.path for each in owner.server.received] == ["/search", "/account", "/search"]
    (key,) = set(KEY.findall(result.stdout))
    assert re.search(f"claude mcp add.*{owner.stack.outputs['McpUrl']}.*{key}", result.stdout, re.DOTALL)
    assert Caller(owner.invoke, key).json("search", query="tides")["results"]


def test_a_rejected_or_mangled_key_is_not_copied_and_the_one_in_ssm_stays(owner):
    owner.stack.put_secrets({"TAVILY_API_KEY": "canary-good"})
    owner.server.answers["tavily"] = lambda request: (401, {"detail": f"bad key {KEYS['TAVILY']}"})
    result = owner.run("setup", **keys("serper", "tavily"), EXA_API_KEY="canary two words")
    assert "tavily: not copied: key rejected" in result.stderr
    assert "exa: not copied: EXA_API_KEY holds a space" in result.stderr
    held = {name: value for name, value in owner.secrets().items() if name.endswith("_KEY")}
    assert held == {"SERPER_API_KEY": KEYS["SERPER"], "TAVILY_API_KEY": "canary-good"}


def test_other_keys_get_one_small_request_and_their_settings_go_along(owner):
    owner.server.answers |= {
        "exa": lambda request: {"results": []},
        "openrouter": lambda request: chat(""),
        "embed": lambda request: {"data": [{"embedding": [1.0]}]},
    }
    beside = {"OPENROUTER_MODEL": "a/b", "EMBEDDING_SERVER_URL": f"{owner.server.url}/embed", "GEMINI_MODEL": "no-key"}
    result = owner.run("setup", **keys("exa", "openrouter", "embedding_server"), **beside)
    assert re.findall(r"^(\w+): works", result.stderr, re.MULTILINE) == ["exa", "openrouter", "embedding"], (
        result.stderr
    )
    assert (owner.server.count("openrouter"), owner.server.count("embed")) == (1, 1)
    assert owner.secrets().keys() == {
        *keys("exa", "openrouter", "embedding_server"),
        *("EXA_BASE_URL", "OPENROUTER_BASE_URL", "OPENROUTER_MODEL", "EMBEDDING_SERVER_URL"),
    }
    assert "EMBEDDING_SERVER_URL points at this machine" in result.stderr


def test_the_contact_is_asked_for_until_it_is_set_and_then_copied(owner):
    assert "SEARCH_CONTACT is not set" in owner.run("setup", **keys("serper")).stderr
    owner.run("setup", SEARCH_CONTACT="ops@example.com")
    assert owner.secrets()["SEARCH_CONTACT"] == "ops@example.com"
    assert "SEARCH_CONTACT is not set" not in owner.run("setup").stderr


def test_a_key_that_could_not_be_checked_is_copied_with_that_said(owner):
    owner.server.answers["tavily"] = lambda request: (503, "")
    assert "tavily: could not be checked" in owner.run("setup", **keys("serper", "tavily")).stderr
    assert "TAVILY_API_KEY" in owner.secrets()


def test_with_no_provider_key_it_warns_and_the_new_key_survives_the_failed_test(owner):
    owner.server.answers.clear()
    result = owner.run("setup", exit_code=1)
    assert "no provider key" in result.stderr
    assert re.search("The test search at .* failed: No provider answered", result.stderr)
    assert Caller(owner.invoke, KEY.search(result.stdout)[0]).request("tools/list")["tools"]


def test_a_second_run_tests_again_and_leaves_the_keys_as_they_were(owner):
    owner.run("setup", **keys("serper"))
    result = owner.run("setup")
    assert "Test search: serper answered" in result.stderr and "Already in SSM" in result.stderr
    assert not re.search("Copied|no provider key", result.stderr) and not KEY.search(result.output)
    assert [each.path for each in owner.server.received] == ["/search", "/account", "/search", "/search"]
    assert owner.working_keys() == ["default"]


def test_no_stray_key_outlives_a_failed_test_or_a_killed_run(owner):
    owner.stack.create_key("agent")
    owner.stack.create_key("setup-test")
    owner.server.answers.clear()
    owner.run("setup", exit_code=1)
    assert owner.working_keys() == ["agent"]


def test_changing_a_key_explains_that_warm_instances_keep_the_old_one(owner):
    owner.run("setup", **keys("serper"))
    assert "older keys for up to five minutes" in owner.run("setup", SERPER_API_KEY="canary-new").stderr
    assert owner.secrets()["SERPER_API_KEY"] == "canary-new"


@pytest.mark.parametrize(("limit", "warning"), [(10, "concurrency is 10"), (None, "Could not read the account's")])
def test_a_new_accounts_concurrency_gets_a_warning_and_so_does_not_being_allowed_to_ask(owner, limit, warning):
    owner.stack.cloud.concurrency = limit
    assert warning in owner.run("setup", **keys("serper")).stderr


def test_with_a_new_domain_it_tests_the_direct_address_and_prints_the_domain_with_its_target(owner):
    outputs = owner.stack.outputs | {
        "DirectMcpUrl": owner.stack.outputs["McpUrl"],
        "McpUrl": "https://search.example/mcp",
        "DomainTarget": "d-1.example",
    }
    with patch("searchport.cli.setup.find_stack", return_value=Stack(owner.stack.name, Aws(), outputs)):
        result = owner.run("setup", **keys("serper"))
    assert "Test search: serper answered" in result.stderr
    assert "search.example must point at d-1.example" in result.stderr
    assert "https://search.example/mcp" in result.stdout


def test_config_saves_a_key_and_a_setting_that_the_stack_then_uses(owner):
    assert "tavily: works" in owner.run("config", "set", "TAVILY_API_KEY", KEYS["TAVILY"]).stderr
    assert "ProviderOrder parameter" in owner.run("config", "set", "SEARCH_PROVIDER_ORDER", "tavily").stderr
    assert owner.secrets() == {"TAVILY_API_KEY": KEYS["TAVILY"], "SEARCH_PROVIDER_ORDER": "tavily"}
    assert Caller(owner.invoke, owner.stack.create_key()).json("search", query="tides")["providers"] == ["tavily"]

    owner.run("config", "unset", "SEARCH_PROVIDER_ORDER")
    rows = json.loads(owner.run("config", "list", "--format", "json").stdout)
    assert [row for row in rows if row["source"] == "SSM"] == [
        {"name": "TAVILY_API_KEY", "value": "(hidden)", "source": "SSM"}
    ]
    assert {"name": "SEARCH_DAILY_USD", "value": "25", "source": "stack parameter"} in rows
    assert not list(owner.home.rglob(".env"))


def test_config_refuses_what_a_stack_would_fail_on_or_ignore(owner):
    for name, value, cause in (
        ("SEARCH_PRICES", "serper=$0.0005", "SEARCH_PRICES"),
        ("SEARCH_PROVIDER_ORDER", "serper,tavilly", "no provider is named tavilly"),
        ("SERPER_MCP_AUTH_TOKEN", "canary", "searchport keys create"),
        ("SEARCH_OAUTH", "true", "--parameter-overrides OAuth=VALUE"),
        ("BedrockModel", "vendor.model", "--parameter-overrides BedrockModel=VALUE"),
        ("MemorySize", "2048", "sam deploy"),
        ("SERPER_MCP_PORT", "80", "only on your own machine"),
        ("SEARCH_OIDC_CLIENT_SECRET", "canary" * 1000, "4,096 bytes"),
    ):
        assert cause in owner.run("config", "set", name, value, exit_code=2).stderr
    assert owner.secrets() == {}


def test_a_setting_that_reached_ssm_another_way_and_is_ignored_is_pointed_out(owner):
    owner.stack.put_secrets(keys("serper") | {"SERPER_MCP_AUTH_TOKEN": "canary"})
    for command in (["setup"], ["config", "list"]):
        assert re.search("Warning: .*SERPER_MCP_AUTH_TOKEN.* is not read by a stack", owner.run(*command).stderr)
    owner.run("config", "unset", "SERPER_MCP_AUTH_TOKEN")
    assert owner.secrets() == keys("serper")


def test_a_missing_stack_is_named_with_the_options_to_check(cloud):
    result = CliRunner().invoke(main, ["setup"])
    assert result.exit_code == 1
    assert "Could not find the stack searchport (check --stack, --region and --profile)" in result.stderr


def test_the_admin_commands_work_on_the_stacks_table(owner):
    owner.stack.put_secrets(keys("serper") | {"SERPER_BASE_URL": f"{owner.server.url}/serper"})
    created = owner.run("keys", "create", "agent")
    assert f"Store: DynamoDB table {owner.stack.outputs['TableName']}" in created.stderr
    Caller(owner.invoke, created.stdout.strip()).json("search", query="tides")

    def rows(*arguments):
        return json.loads(owner.run(*arguments, "--format", "json").stdout)

    assert [(row["key"], row["provider"], row["usd"]) for row in rows("usage")] == [("agent", "serper", 0.001)]
    serper = rows("providers", "--status")[0]
    assert (serper["use"], serper["balance"]) == ("failover 1", "2,500 credits")
    assert rows("cache", "stats")[0]["items"] == 1
    owner.run("cache", "clear")
    assert rows("cache", "stats")[0]["items"] == 0
    owner.run("keys", "revoke", "agent")
    assert owner.working_keys() == []


def test_behind_a_proxy_clients_are_given_the_public_address(owner):
    owner.run("config", "set", "SEARCH_PUBLIC_URL", "Search.Corp.example")
    assert "https://search.corp.example/mcp" in owner.run("connect", "chatgpt").stdout
    assert "https://search.corp.example/mcp" in owner.run("setup", **keys("serper")).stdout


def test_connect_needs_no_right_to_read_the_provider_keys(owner):
    with patch.object(Stack, "secrets", side_effect=SearchportError("Could not read the settings in SSM")):
        result = owner.run("connect", "cursor")
    assert owner.stack.outputs["McpUrl"] in result.stdout
    assert "--url" in result.stderr
