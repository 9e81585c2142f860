"""Python agent frameworks. Each recipe is a whole program."""

from collections.abc import Sequence

from searchport.cli.clients.recipe import (
    CALL_SECONDS,
    SAMPLE_OPENAI_MODEL,
    SAMPLE_QUESTION,
    SERVER_NAME,
    Client,
    bearer,
    literal,
    process,
)

# LangChain and Pydantic AI both connect through FastMCP. These give the name of its transport, and a call of it.


def _http_transport(url: str, key: str) -> tuple[str, str]:
    name = "StreamableHttpTransport"
    return name, f"{name}({literal(url)}, headers={literal(bearer(key))})"


def _stdio_transport(command: Sequence[str]) -> tuple[str, str]:
    name = "StdioTransport"
    return name, f"{name}({literal(command[0])}, {literal(command[1:])})"


def _langchain(transport_class: str, transport: str) -> str:
    return f"""\
import asyncio

from fastmcp.client.transports import {transport_class}
from langchain.agents import create_agent
from langchain.mcp import MCPAdapter


async def main():
    transport = {transport}
    async with MCPAdapter(transport) as {SERVER_NAME}:
        agent = create_agent("openai:{SAMPLE_OPENAI_MODEL}", await {SERVER_NAME}.list_tools())
        result = await agent.ainvoke({{"messages": "{SAMPLE_QUESTION}"}})
        print(result["messages"][-1].text)


asyncio.run(main())"""


def _pydantic_ai(transport_class: str, transport: str) -> str:
    return f"""\
from fastmcp.client.transports import {transport_class}
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

{SERVER_NAME} = MCPToolset(
    {transport},
    # Shows the model a tool's error. By default, two missing pages in a row end the run.
    tool_error_behavior="failed",
    # The default of 5 s can be too short for a server that is starting.
    init_timeout={CALL_SECONDS},
)
agent = Agent("openai:{SAMPLE_OPENAI_MODEL}", toolsets=[{SERVER_NAME}])
print(agent.run_sync("{SAMPLE_QUESTION}").output)"""


def _openai_agents(server_class: str, params: dict[str, object]) -> str:
    return f"""\
import asyncio

from agents import Agent, Runner
from agents.mcp import {server_class}


async def main():
    async with {server_class}(
        {literal(params)},
        # The default of 5 s is too short for research and for slow pages.
        client_session_timeout_seconds={CALL_SECONDS},
    ) as {SERVER_NAME}:
        agent = Agent(name="Assistant", mcp_servers=[{SERVER_NAME}])
        result = await Runner.run(agent, "{SAMPLE_QUESTION}")
        print(result.final_output)


asyncio.run(main())"""


def _openai_agents_http(url: str, key: str) -> str:
    return _openai_agents("MCPServerStreamableHttp", {"url": url, "headers": bearer(key), "timeout": CALL_SECONDS})


def _guidance(requirement: str) -> str:
    return f"Install it with `pip install '{requirement}'`, and run this with `OPENAI_API_KEY` set."


FRAMEWORKS = {
    "langchain": Client(
        title="LangChain",
        aliases=("langgraph",),
        docs="https://docs.langchain.com/oss/python/langchain/mcp",
        language="python",
        guidance=_guidance("langchain[mcp,openai]"),
        http=lambda url, key: _langchain(*_http_transport(url, key)),
        stdio=lambda command: _langchain(*_stdio_transport(command)),
    ),
    "pydantic-ai": Client(
        title="Pydantic AI",
        docs="https://ai.pydantic.dev/mcp/client/",
        language="python",
        guidance=_guidance("pydantic-ai-slim[mcp,openai]"),
        http=lambda url, key: _pydantic_ai(*_http_transport(url, key)),
        stdio=lambda command: _pydantic_ai(*_stdio_transport(command)),
    ),
    "openai-agents": Client(
        title="OpenAI Agents SDK",
        aliases=("agents-sdk",),
        docs="https://openai.github.io/openai-agents-python/mcp/",
        language="python",
        guidance=_guidance("openai-agents"),
        http=_openai_agents_http,
        stdio=lambda command: _openai_agents("MCPServerStdio", process(command)),
    ),
}
