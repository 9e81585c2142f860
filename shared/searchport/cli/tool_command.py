"""Making a command of a tool. Its options come from the tool's own arguments."""

import os
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from searchport.api.client import Searchport
from searchport.api.requests.base import read_request, specs
from searchport.api.requests.fields import Spec
from searchport.cli.callers import LocalTools, RemoteTools, Tools
from searchport.cli.env_file import env_file_option
from searchport.cli.environment import run, variables
from searchport.errors import BadInput
from searchport.tools.tool import Tool
from searchport.util.startup import paused_gc

_SHORT_FLAGS = {
    "num_results": ["--limit", "-n"],
    "output_format": ["--format"],
    "snippets_only": ["--compact"],
    "questions": ["--question", "-q"],
    "type": ["-t"],
}
# `--url` names the endpoint, and a command always waits for its job.
_NOT_OPTIONS = ("url", "wait_seconds")


@dataclass(frozen=True)
class Invocation:
    """One run of a command."""

    tools: Tools
    tool: Tool
    arguments: dict[str, Any]
    as_json: bool
    # The command's own options, such as `output`, which are no arguments of the tool.
    options: dict[str, Any]


Action = Callable[[Invocation], Awaitable[object]]
# Turns the words of the command line into arguments.
Words = Callable[[Sequence[str]], dict[str, Any]]


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # In a query, -word and -site:x are operators. With a space before them, click takes them for words.
        return super().parse_args(ctx, [f" {each}" if re.match(r"-[^-][^\d]", each) else each for each in args])


def joined_as(argument: str) -> Words:
    return lambda words: {argument: " ".join(words)}


def tool_command(
    name: str,
    tool: Tool,
    action: Action,
    *,
    words: Words | None = None,
    metavar: str = "",
    options: Sequence[click.Option] = (),
) -> click.Command:
    """The command that reads its line into the tool's arguments, and then runs `action`."""
    own_names = [str(option.name) for option in options]

    def callback(endpoint: str | None, auth_token: str | None, **given: Any) -> None:
        own = {each: given.pop(each) for each in own_names}
        typed = given.pop("words", ())
        arguments = {each: value for each, value in given.items() if value not in (None, ())}
        if words and typed:
            arguments |= words(typed)
        if endpoint and name == "scrape" and not arguments.keys() & {"url", "urls"}:
            raise BadInput("--url names a searchport endpoint; give the page as an argument, or with --urls")
        # Bad input is refused here, before anything is started or sent.
        request, _ = read_request(tool.request, arguments)

        async def work(client: Searchport) -> None:
            tools: Tools = LocalTools(client)
            if endpoint:
                tools = RemoteTools(endpoint, auth_token or client.settings.serper_mcp_auth_token)
                if "urls" in specs(tool.request):
                    await tools.require_endpoint()
            await action(Invocation(tools, tool, arguments, request.as_json, own))

        # One call is mostly imports and soon over. Only a job runs long enough to need its garbage collected.
        with nullcontext() if tool.starts_job else paused_gc():
            run(work, variables())

    from_words = words(["x"]).keys() if words else ()
    params: list[click.Parameter] = [click.Argument(["words"], nargs=-1, metavar=metavar)] if words else []
    params += [
        _option(each, spec) for each, spec in specs(tool.request).items() if each not in (*from_words, *_NOT_OPTIONS)
    ]
    params += [
        *options,
        click.Option(["--url", "endpoint"], help="Send the command to this deployed endpoint."),
        click.Option(["--auth-token"], help="The key for --url. SERPER_MCP_AUTH_TOKEN keeps it out of shell history."),
    ]
    return env_file_option(_Command(name, params=params, callback=callback))


def output_option(help: str) -> click.Option:
    """`-o FILE`. A folder that cannot be written is refused at once, before the work is paid for."""

    def check(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
        if path and not os.access(path.parent, os.W_OK):
            raise BadInput(f"--output: cannot write in the folder {path.parent}")
        return path

    file = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.Option(["--output", "-o"], type=file, callback=check, help=help)


def _option(name: str, spec: Spec) -> click.Option:
    flag = f"--{name.replace('_', '-')}"
    short_flags = _SHORT_FLAGS.get(name, [])
    kind = spec.schema["type"]
    if kind == "boolean":
        if spec.default is not False:
            flag += f"/--no-{flag[2:]}"
        return click.Option([flag, *short_flags, name], is_flag=True, default=None, help=f"{spec.description}.")
    help = f"{spec.description}."
    if spec.default and not spec.required:
        help += f" Default: {spec.default}."
    metavar = "N" if kind in ("integer", "number") else "TEXT"
    return click.Option([flag, *short_flags, name], multiple=kind == "array", metavar=metavar, help=help)
