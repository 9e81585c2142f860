"""What a client's recipe holds, and the pieces that several recipes share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

SERVER_NAME = "searchport"
SAMPLE_QUESTION = "What is new in Python?"
SAMPLE_OPENAI_MODEL = "gpt-6.2-astra"
# A little over the longest that a call may take. Several clients give up sooner unless they are told.
CALL_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Client:
    """How one MCP client is told about a server."""

    title: str
    aliases: tuple[str, ...] = ()
    docs: str
    # Of the configuration, for a Markdown code fence.
    language: str
    # What to do with the configuration.
    guidance: str
    # The configuration, from the endpoint's URL and a key.
    http: Callable[[str, str], str]
    # The configuration, from the command that starts the server. None when the client cannot start one.
    stdio: Callable[[Sequence[str]], str] | None = None
    # It connects from its maker's cloud, so it needs a public https address.
    hosted: bool = False
    takes_key: bool = True


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def process(command: Sequence[str]) -> dict[str, Any]:
    """A command in the form that most clients take."""
    return {"command": command[0], "args": list(command[1:])}


def literal(value: Any) -> str:
    """Text, or a list or mapping of text, quoted in a way that JSON, YAML, TOML and Python all read alike."""
    return json.dumps(value, ensure_ascii=False)


def form(fields: dict[str, str]) -> str:
    """What to type into a dialog, one field a line."""
    width = max(map(len, fields)) + 2
    return "\n".join(f"{name + ':':{width}}{value}" for name, value in fields.items())
