"""Editors, terminal agents and chat apps that connect from the user's own machine or network."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from searchport.cli.clients.recipe import CALL_SECONDS, SERVER_NAME, Client, bearer, form, literal, process


def _json_file(section: str, **server: Any) -> str:
    return json.dumps({section: {SERVER_NAME: server}}, indent=2)


def _usual_stdio(command: Sequence[str]) -> str:
    return _json_file("mcpServers", **process(command))


def _claude_code(url: str, key: str) -> str:
    header = shlex.quote(f"Authorization: Bearer {key}")
    return f"claude mcp add --scope user --transport http {SERVER_NAME} {shlex.quote(url)} --header {header}"


def _claude_code_stdio(command: Sequence[str]) -> str:
    return f"claude mcp add --scope user --transport stdio {SERVER_NAME} -- {shlex.join(command)}"


def _claude_desktop(url: str, key: str) -> str:
    # No argument holds a space, which Claude Desktop on Windows would split.
    arguments = ["-y", "mcp-remote", url, "--header", "X-API-Key:${SEARCHPORT_KEY}"]
    if url.startswith("http:"):
        arguments.append("--allow-http")
    return _json_file("mcpServers", command="npx", args=arguments, env={"SEARCHPORT_KEY": key})


def _codex_file(**server: Any) -> str:
    lines = [f"[mcp_servers.{SERVER_NAME}]"]
    lines += [f"{name} = {literal(value)}" for name, value in server.items()]
    return "\n".join(lines)


def _codex(url: str, key: str) -> str:
    authorization = literal(f"Bearer {key}")
    return f"{_codex_file(url=url)}\nhttp_headers = {{ Authorization = {authorization} }}"


def _opencode(url: str, key: str) -> str:
    return _json_file("mcp", type="remote", url=url, headers=bearer(key), oauth=False, timeout=CALL_SECONDS * 1000)


def _opencode_stdio(command: Sequence[str]) -> str:
    return _json_file("mcp", type="local", command=list(command), timeout=CALL_SECONDS * 1000)


def _librechat_file(**server: Any) -> str:
    lines = ["mcpServers:", f"  {SERVER_NAME}:"]
    lines += [f"    {name}: {literal(value)}" for name, value in server.items()]
    return "\n".join(lines)


def _n8n(url: str, key: str) -> str:
    return form({"Endpoint": url, "Server Transport": "HTTP Streamable", "Authentication": "Bearer Auth", "Token": key})


APPS = {
    "claude-code": Client(
        title="Claude Code",
        docs="https://code.claude.com/docs/en/mcp",
        language="sh",
        guidance="Run this, then check it with `claude mcp list`.",
        http=_claude_code,
        stdio=_claude_code_stdio,
    ),
    "claude-desktop": Client(
        title="Claude Desktop",
        docs="https://modelcontextprotocol.io/quickstart/user",
        language="json",
        guidance="Merge this into `claude_desktop_config.json` (Settings > Developer > Edit Config) and restart. "
        "That file takes no URL, so HTTP goes through `mcp-remote`, which needs Node.js. "
        "A Claude.ai connector works here too.",
        http=_claude_desktop,
        stdio=_usual_stdio,
    ),
    "codex": Client(
        title="Codex",
        aliases=("codex-cli", "openai-codex"),
        docs="https://developers.openai.com/codex/mcp",
        language="toml",
        guidance="Add this to `~/.codex/config.toml`, then check it with `codex mcp list`.",
        http=_codex,
        stdio=lambda command: _codex_file(**process(command)),
    ),
    "gemini-cli": Client(
        title="Gemini CLI",
        aliases=("gemini",),
        docs="https://geminicli.com/docs/tools/mcp-server",
        language="json",
        guidance="Merge this into `~/.gemini/settings.json`, then check it with `gemini mcp list`.",
        http=lambda url, key: _json_file("mcpServers", httpUrl=url, headers=bearer(key)),
        stdio=_usual_stdio,
    ),
    "opencode": Client(
        title="OpenCode",
        docs="https://opencode.ai/docs/mcp-servers",
        language="json",
        guidance="Merge this into `~/.config/opencode/opencode.json`, then check it with `opencode mcp list`. "
        "It is OpenCode 1's form, which OpenCode 2 reads too.",
        http=_opencode,
        stdio=_opencode_stdio,
    ),
    "copilot": Client(
        title="GitHub Copilot",
        aliases=("copilot-cli",),
        docs="https://docs.github.com/en/copilot/how-tos/copilot-cli/customize-copilot/add-mcp-servers",
        language="json",
        guidance="Merge this into `~/.copilot/mcp-config.json`, which both Copilot CLI and VS Code read.",
        http=lambda url, key: _json_file("mcpServers", type="http", url=url, headers=bearer(key), tools=["*"]),
        stdio=lambda command: _json_file("mcpServers", type="stdio", **process(command), tools=["*"]),
    ),
    "vscode": Client(
        title="VS Code",
        aliases=("visual-studio-code", "code"),
        docs="https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
        language="json",
        guidance="Run the command MCP: Open User Configuration, and merge this into the `mcp.json` that opens.",
        http=lambda url, key: _json_file("servers", type="http", url=url, headers=bearer(key)),
        stdio=lambda command: _json_file("servers", type="stdio", **process(command)),
    ),
    "cursor": Client(
        title="Cursor",
        docs="https://cursor.com/docs/mcp",
        language="json",
        guidance="Merge this into `~/.cursor/mcp.json`.",
        http=lambda url, key: _json_file("mcpServers", url=url, headers=bearer(key)),
        stdio=_usual_stdio,
    ),
    "windsurf": Client(
        title="Devin Desktop",
        aliases=("devin", "cascade"),
        docs="https://docs.devin.ai/cli/extensibility/mcp/configuration",
        language="json",
        guidance="Merge this into `~/.config/devin/mcp_config.json` (on Windows, in `%APPDATA%\\devin`). "
        "Versions still named Windsurf read `~/.codeium/windsurf/mcp_config.json`, with `serverUrl` for `url`.",
        http=lambda url, key: _json_file("mcpServers", url=url, transport="http", headers=bearer(key)),
        stdio=_usual_stdio,
    ),
    "zed": Client(
        title="Zed",
        docs="https://zed.dev/docs/ai/mcp",
        language="json",
        guidance="Run the command zed: open settings file, and merge this into it.",
        http=lambda url, key: _json_file("context_servers", url=url, headers=bearer(key)),
        stdio=lambda command: _json_file("context_servers", **process(command)),
    ),
    "n8n": Client(
        title="n8n",
        docs="https://docs.n8n.io/integrations/builtin/cluster-nodes/sub-nodes/n8n-nodes-langchain.toolmcp",
        language="text",
        guidance="Attach an MCP Client Tool node to an AI Agent, and fill it in like this.",
        http=_n8n,
    ),
    "librechat": Client(
        title="LibreChat",
        docs="https://www.librechat.ai/docs/configuration/librechat_yaml/object_structure/mcp_servers",
        language="yaml",
        guidance="Merge this into `librechat.yaml` and restart. "
        "A private address must also be in `mcpSettings.allowedAddresses`, as `host:port`.",
        http=lambda url, key: _librechat_file(
            type="streamable-http", url=url, headers=bearer(key), requiresOAuth=False
        ),
        stdio=lambda command: _librechat_file(type="stdio", **process(command)),
    ),
}
