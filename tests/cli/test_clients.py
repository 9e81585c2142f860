import ast
import json
import os
import subprocess
import tomllib

import pytest
import yaml
from botocore.session import Session
from botocore.validate import validate_parameters
from click.testing import CliRunner

from searchport.cli.clients.catalog import CLIENTS
from searchport.cli.clients.command import PLACEHOLDER, instructions
from searchport.cli.main import main
from tests.docs import clients as docs
from tests.support.aws import client, moto_server
from tests.support.events import rpc

URL = "https://api.example/mcp?tools=search,scrape"
KEY = "k'e\"y $HOME `x` \\ #: {é}"
BEARER = {"Authorization": f"Bearer {KEY}"}
ARN = "arn:aws:acps:us-east-1:123456789012:token-vault/default/apikeycredentialprovider/searchport"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **variables):
        return CliRunner().invoke(main, ["connect", *arguments], env={"XDG_CONFIG_HOME": str(tmp_path)} | variables)

    return run


@pytest.fixture
def config(run):
    return lambda name: run(name, "--url", URL, "--key", KEY).stdout


def commands(script, tmp_path):
    """The arguments of each command that a shell would run, with stand-ins for the programs."""
    log = tmp_path / "commands"
    recorder = f'printf \'%s\\0\' "$@" >> "$LOG"; printf \'\\1\' >> "$LOG"; echo {ARN}'
    stand_ins = "".join(f"{name}() {{ {recorder}; }}\n" for name in ("claude", "curl", "aws"))
    variables = {"LOG": str(log), "PATH": str(tmp_path), "GATEWAY_ID": "gateway-0123456789"}
    subprocess.run(["/bin/sh", "-ec", stand_ins + script], env=variables, check=True, capture_output=True)
    return [line.split("\0")[:-1] for line in log.read_text(encoding="utf-8").split("\1")[:-1]]


@pytest.mark.parametrize(
    ("name", "section", "server"),
    [
        ("cursor", "mcpServers", {"url": URL}),
        ("vscode", "servers", {"type": "http", "url": URL}),
        ("windsurf", "mcpServers", {"url": URL, "transport": "http"}),
        ("copilot", "mcpServers", {"type": "http", "url": URL, "tools": ["*"]}),
        ("gemini-cli", "mcpServers", {"httpUrl": URL}),
        ("opencode", "mcp", {"type": "remote", "url": URL, "oauth": False, "timeout": 30_000}),
        ("zed", "context_servers", {"url": URL}),
        ("librechat", "mcpServers", {"type": "streamable-http", "url": URL, "requiresOAuth": False}),
    ],
)
def test_stdout_is_the_clients_file_with_any_key_intact(config, name, section, server):
    load = yaml.safe_load if name == "librechat" else json.loads
    assert load(config(name)) == {section: {"searchport": server | {"headers": BEARER}}}


def test_codex_gets_toml_with_any_key_intact(config, run):
    assert tomllib.loads(config("codex")) == {"mcp_servers": {"searchport": {"url": URL, "http_headers": BEARER}}}
    assert tomllib.loads(run("codex", "--stdio").stdout)["mcp_servers"]["searchport"]["args"][-1] == "stdio"


@pytest.mark.parametrize("name", ["langchain", "pydantic-ai", "openai-agents"])
def test_a_frameworks_program_holds_the_url_and_any_key_as_text(config, name):
    texts = {node.value for node in ast.walk(ast.parse(config(name))) if isinstance(node, ast.Constant)}
    assert {URL, BEARER["Authorization"]} <= texts


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("chatgpt", "Plugins > Add custom MCP server"),
        ("Devin Desktop", "~/.config/devin/mcp_config.json"),
        ("librechat", "allowedAddresses"),
        ("GitHub Copilot", "~/.copilot/mcp-config.json"),
    ],
)
def test_the_guidance_names_where_the_client_now_keeps_its_servers(run, name, place):
    assert place in run(name).stderr


@pytest.mark.parametrize("typed", ["emacs", "curser", "claude", "?"])
def test_an_unknown_name_lists_every_client(run, typed):
    assert ", ".join(CLIENTS) in run(typed).stderr


def test_claude_desktop_goes_through_a_bridge_with_the_key_out_of_its_arguments(config):
    server = json.loads(config("claude-desktop"))["mcpServers"]["searchport"]
    assert server["args"] == ["-y", "mcp-remote", URL, "--header", "X-API-Key:${SEARCHPORT_KEY}"]
    assert server["env"] == {"SEARCHPORT_KEY": KEY}


def test_claude_codes_command_survives_a_shell(config, tmp_path):
    [command] = commands(config("claude-code"), tmp_path)
    assert command[-4:] == ["searchport", URL, "--header", f"Authorization: Bearer {KEY}"]


def test_the_anthropic_request_names_the_server_in_a_toolset(config, tmp_path):
    body = json.loads(commands(config("anthropic-api"), tmp_path)[0][-1])
    assert body["mcp_servers"] == [{"type": "url", "name": "searchport", "url": URL, "authorization_token": KEY}]
    assert body["tools"] == [{"type": "mcp_toolset", "mcp_server_name": "searchport"}]


def test_the_openai_request_carries_the_url_and_the_key(config, tmp_path):
    [tool] = json.loads(commands(config("openai-api"), tmp_path)[0][-1])["tools"]
    assert (tool["type"], tool["server_url"], tool["authorization"]) == ("mcp", URL, KEY)


def test_the_agentcore_commands_fit_the_services_model(config, tmp_path):
    store_key, add_target = commands(config("agentcore"), tmp_path)
    options = dict(zip(add_target[2::2], add_target[3::2], strict=True))
    request = {
        "gatewayIdentifier": options["--gateway-identifier"],
        "name": options["--name"],
        "targetConfiguration": json.loads(options["--target-configuration"]),
        "credentialProviderConfigurations": json.loads(options["--credential-provider-configurations"]),
    }
    model = Session().get_service_model(add_target[0])
    validate_parameters(request, model.operation_model("CreateGatewayTarget").input_shape)
    assert f"--api-key={KEY}" in store_key
    assert ARN in options["--credential-provider-configurations"]


def test_chatgpt_gets_its_two_tools_and_no_key(run):
    result = run("ChatGPT", "--url", "api.example", "--key", "secret")
    assert "https://api.example/mcp?tools=chatgpt" in result.stdout
    assert "secret" not in result.stdout
    assert "OAuth" in result.stderr


@pytest.mark.parametrize("name", CLIENTS)
def test_with_no_options_there_is_a_placeholder_and_the_local_address(run, name):
    result = run(name, SERPER_MCP_PORT="9090", SERPER_MCP_HOST="0.0.0.0", SERPER_MCP_AUTH_TOKEN="unasked")
    assert "http://127.0.0.1:9090/mcp" in result.stdout
    assert (PLACEHOLDER in result.stdout) == CLIENTS[name].takes_key
    assert ("cannot reach this address" in result.stderr) == CLIENTS[name].hosted
    assert "unasked" not in result.output


def test_the_stdio_command_serves_even_in_a_folder_with_a_module_of_the_same_name(run, tmp_path):
    server = json.loads(run("cursor", "--stdio").stdout)["mcpServers"]["searchport"]
    (tmp_path / "searchport.py").write_text("raise SystemExit(9)")
    variables = os.environ | {"SEARCH_DATA_DIR": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([server["command"], *server["args"]], cwd=tmp_path, env=variables, **pipes) as process:
        print(json.dumps(rpc("ping")), file=process.stdin, flush=True)
        assert "result" in json.loads(process.stdout.readline())


def test_a_stack_gives_its_url(run):
    outputs = {"McpUrl": {"Value": "https://api.example/mcp"}, "TableName": {"Value": "table"}}
    outputs["SecretsPath"] = {"Value": "/searchport/connected"}
    template = {"Resources": {"Topic": {"Type": "AWS::SNS::Topic"}}, "Outputs": outputs}
    with moto_server() as url, client(url, "cloudformation") as cloudformation:
        cloudformation.create_stack(StackName="connected", TemplateBody=json.dumps(template))
        result = run("cursor", "--stack", "connected", AWS_ENDPOINT_URL=url)
    assert json.loads(result.stdout)["mcpServers"]["searchport"]["url"] == "https://api.example/mcp"


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Claude Code", "claude-code"), ("claude.ai", "claude-ai"), ("VS_Code", "vscode"), ("OpenAI", "openai-api")],
)
def test_a_client_may_be_named_as_people_type_it(run, typed, name):
    assert run(*typed.split()).stdout == run(typed).stdout == run(name).stdout != ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["claude"], "try claude-code, claude-desktop, claude-ai"),
        (["curser"], "try cursor"),
        (["chatgpt", "--stdio"], "only over HTTP"),
        (["cursor", "--stdio", "--url", URL], "takes no --url"),
        (["cursor", "--stack", "x", "--url", URL], "not both"),
        (["cursor", "--url", "ftp://api.example"], "http or https"),
        (["cursor", "--url", "https://api.example/mcp?key=secret"], "never goes in a URL"),
        (["cursor", "--url", "https://me:secret@api.example/mcp"], "never goes in a URL"),
        (["cursor", "--key", "secret\x1b[2J"], "paste it again"),
    ],
)
def test_bad_input_names_its_cause_and_repeats_no_key(run, arguments, cause):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "secret" not in result.stderr


def test_with_no_client_they_are_listed(run):
    assert [line.split()[0] for line in run().stdout.splitlines()[1:]] == list(CLIENTS)


def test_instructions_are_the_guidance_and_then_the_configuration(run):
    result = run("n8n", "--url", URL, "--auth-token", KEY)
    assert instructions("n8n", URL, KEY) + "\n" == result.stderr + result.stdout


def test_the_docs_page_is_up_to_date():
    assert docs.PATH.read_text(encoding="utf-8") == docs.page(), "run `python -m tests.docs.clients`"


def test_a_server_behind_a_proxy_is_named_by_its_public_address(run):
    assert "https://search.corp.example/mcp" in run("cursor", SEARCH_PUBLIC_URL="https://search.corp.example/").stdout
