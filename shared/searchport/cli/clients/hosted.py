"""Clients that connect from their maker's cloud."""

import json
import shlex
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from searchport.cli.clients.recipe import SAMPLE_OPENAI_MODEL, SAMPLE_QUESTION, SERVER_NAME, Client, form


def _continued(*lines: str) -> str:
    """One shell command over several lines."""
    return " \\\n  ".join(lines)


def _shell_json(value: Any, indent: int | None = None) -> str:
    return shlex.quote(json.dumps(value, indent=indent))


def _curl(url: str, headers: Sequence[str], body: dict[str, Any]) -> str:
    options = [f'-H "{header}"' for header in ("Content-Type: application/json", *headers)]
    return _continued(f"curl {url}", *options, f"-d {_shell_json(body, indent=2)}")


def _claude_ai(url: str, key: str) -> str:
    return form({"Name": SERVER_NAME, "MCP server URL": url, "Request header": f"x-api-key: {key}"})


def _chatgpt(url: str, key: str) -> str:
    if not urlsplit(url).query:
        url += "?tools=chatgpt"
    return form({"Name": SERVER_NAME, "MCP server URL": url, "Authentication": "OAuth"})


def _anthropic_api(url: str, key: str) -> str:
    body = {
        "model": "claude-sonnet-5-5",
        "max_tokens": 2000,
        "messages": [{"role": "user", "content": SAMPLE_QUESTION}],
        "mcp_servers": [{"type": "url", "name": SERVER_NAME, "url": url, "authorization_token": key}],
        "tools": [{"type": "mcp_toolset", "mcp_server_name": SERVER_NAME}],
    }
    headers = [
        "x-api-key: $ANTHROPIC_API_KEY",
        "anthropic-version: 2023-06-01",
        "anthropic-beta: mcp-client-2025-11-20",
    ]
    return _curl("https://api.anthropic.com/v1/messages", headers, body)


def _openai_api(url: str, key: str) -> str:
    tool = {
        "type": "mcp",
        "server_label": SERVER_NAME,
        "server_url": url,
        "authorization": key,
        "require_approval": "never",
    }
    body = {"model": SAMPLE_OPENAI_MODEL, "input": SAMPLE_QUESTION, "tools": [tool]}
    return _curl("https://api.openai.com/v1/responses", ["Authorization: Bearer $OPENAI_API_KEY"], body)


def _agentcore(url: str, key: str) -> str:
    store_key = _continued(
        "aws bedrock-agentcore-control create-api-key-credential-provider",
        f"--name {SERVER_NAME} --api-key={shlex.quote(key)}",
        "--query credentialProviderArn --output text",
    )
    provider = {"providerArn": "$ARN", "credentialLocation": "HEADER", "credentialParameterName": "X-API-Key"}
    credentials = [{"credentialProviderType": "API_KEY", "credentialProvider": {"apiKeyCredentialProvider": provider}}]
    # The shell expands the variable only outside the single quotes that hold the JSON.
    quoted_credentials = _shell_json(credentials).replace("$ARN", "'\"$ARN\"'")
    add_target = _continued(
        "aws bedrock-agentcore-control create-gateway-target",
        f'--gateway-identifier "$GATEWAY_ID" --name {SERVER_NAME}',
        f"--target-configuration {_shell_json({'mcp': {'mcpServer': {'endpoint': url}}})}",
        f"--credential-provider-configurations {quoted_credentials}",
    )
    return f"ARN=$({store_key})\n{add_target}"


HOSTED = {
    "claude-ai": Client(
        title="Claude.ai",
        aliases=("claude-web",),
        docs="https://claude.com/docs/connectors/custom/remote-mcp",
        language="text",
        guidance="Open Customize > Connectors > Add custom connector. If the dialog has no Request headers section, "
        "turn on OAuth (the stack's `OAuth` parameter), keep the recommended sign-in, and paste the key there. "
        "With company sign-in, the page asks for your account instead.",
        http=_claude_ai,
        hosted=True,
    ),
    "chatgpt": Client(
        title="ChatGPT",
        docs="https://developers.openai.com/api/docs/guides/developer-mode",
        language="text",
        guidance="ChatGPT takes only OAuth, so turn on the stack's `OAuth` parameter. "
        "Open Plugins > Add custom MCP server and fill it in like this, then paste a key on the sign-in page. "
        "With company sign-in, the page asks for your account instead. "
        "Without `?tools=chatgpt` it gets the usual tools in place of `search` and `fetch`.",
        http=_chatgpt,
        hosted=True,
        takes_key=False,
    ),
    "anthropic-api": Client(
        title="Anthropic API",
        aliases=("anthropic", "claude-api", "messages-api"),
        docs="https://platform.claude.com/docs/en/agents-and-tools/mcp-connector",
        language="sh",
        guidance="Run this with `ANTHROPIC_API_KEY` set, "
        "or add its `mcp_servers`, `tools` and beta header to your own request.",
        http=_anthropic_api,
        hosted=True,
    ),
    "openai-api": Client(
        title="OpenAI API",
        aliases=("openai", "responses-api", "openai-responses"),
        docs="https://developers.openai.com/api/docs/guides/tools-remote-mcp",
        language="sh",
        guidance="Run this with `OPENAI_API_KEY` set, or add its `tools` to your own request.",
        http=_openai_api,
        hosted=True,
    ),
    "agentcore": Client(
        title="AgentCore Gateway",
        aliases=("bedrock-agentcore", "bedrock-agentcore-gateway"),
        docs="https://docs.aws.amazon.com/sdk-for-python/v1/reference/clients/bedrock-agentcore-control/operations/create_gateway_target/",
        language="sh",
        guidance="Run this with `GATEWAY_ID` set. "
        "The gateway's role must be allowed to read the new credential and its secret.",
        http=_agentcore,
        hosted=True,
    ),
}
