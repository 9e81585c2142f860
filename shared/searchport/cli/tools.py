"""The commands that are tools. Their options come from the tools' own arguments."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from searchport.cli import callers
from searchport.cli.environment import run, variables
from searchport.cli.main import env_file_option
from searchport.cli.output import print_reply
from searchport.errors import BadInput, SearchportError
from searchport.runtime import Runtime
from searchport.tools.catalog import TOOLS
from searchport.tools.fields import Spec, read_arguments, specs
from searchport.tools.replies import dumps
from searchport.tools.tool import Tool
from searchport.util.text import safe

_ALSO = {
    "num_results": ["--limit", "-n"],
    "output_format": ["--format"],
    "snippets_only": ["--compact"],
    "questions": ["--question", "-q"],
    "type": ["-t"],
}


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # In a query, -word and -site:x are operators. With a space before them, click takes them for words.
        return super().parse_args(ctx, [f" {each}" if re.match(r"-[^-][^\d]", each) else each for each in args])


def _option(name: str, spec: Spec) -> click.Option:
    flags, help, kind = (
        [f"--{name.replace('_', '-')}", *_ALSO.get(name, ())],
        spec.help.replace("`", ""),
        spec.schema["type"],
    )
    if kind == "boolean":
        flags[0] += f"/--no-{flags[0][2:]}" if spec.default is not False else ""
        return click.Option([*flags, name], is_flag=True, default=None, help=f"{help}.")
    help += f": {spec.hint}" if "enum" in spec.schema else ""
    help += f". Default: {spec.default}" if spec.default and not spec.required else ""
    metavar = "N" if kind in ("integer", "number") else "TEXT"
    return click.Option([*flags, name], multiple=kind == "array", metavar=metavar, help=f"{help}.")


def _command(name: str, tool_name: str, positional: str = "", metavar: str = "", *more: click.Option) -> click.Command:
    tool = TOOLS[tool_name]

    def callback(
        endpoint: str | None,
        auth_token: str | None,
        words: tuple[str, ...] = (),
        output: str | None = None,
        **options: Any,
    ) -> None:
        arguments = {name: list(value) if isinstance(value, tuple) else value for name, value in options.items()}
        arguments = {name: value for name, value in arguments.items() if value not in (None, [])}
        if words:
            is_links = tool is TOOLS["resolve_links"] and "://" in words[0]
            arguments["links" if is_links else positional] = " ".join(words)
        run(lambda runtime: _use(runtime, tool, arguments, endpoint, auth_token, output), variables())

    params: list[click.Parameter] = [click.Argument(["words"], nargs=-1, metavar=metavar)] if positional else []
    params += [
        _option(each, spec) for each, spec in specs(tool.model).items() if each not in (positional, "wait_seconds")
    ]
    params += [
        *more,
        click.Option(["--url", "endpoint"], help="Send the command to this deployed endpoint."),
        click.Option(["--auth-token"], help="The key for --url. SERPER_MCP_AUTH_TOKEN keeps it out of shell history."),
    ]
    return env_file_option(_Command(name, params=params, callback=callback))


async def _use(
    runtime: Runtime, tool: Tool, arguments: dict[str, Any], endpoint: str | None, key: str | None, path: str | None
) -> None:
    model: type[Any] = tool.model
    as_json = read_arguments(model, arguments)[0].as_json
    if not endpoint:
        await runtime.services()
    call = (
        callers.remote(endpoint, key or runtime.settings.serper_mcp_auth_token) if endpoint else callers.local(runtime)
    )
    if tool.starts_job:
        return await _job(call, tool, arguments, as_json, path)
    output = await call(tool.name, arguments)
    if output.job and output.job.working:
        # The job would end with this process. Once it is done, the same call is answered from the cache.
        await callers.wait_for(call, output.job.id)
        output = await call(tool.name, arguments | {"force_refresh": False})
    if output.is_error:
        raise callers.failure(output)
    return print_reply(output.text, as_json=as_json)


async def _job(
    call: callers.CallTool, tool: Tool, arguments: Mapping[str, Any], as_json: bool, path: str | None
) -> None:
    # Found out before the research is paid for.
    if path and not os.access(Path(path).parent, os.W_OK):
        raise BadInput(f"--output: cannot write in the folder {Path(path).parent}")
    started = callers.as_job(await call(tool.name, {**arguments, "wait_seconds": 0, "output_format": "json"}))
    job = await callers.wait_for(call, started["job_id"])
    if job["result"] is None:
        if as_json:
            print_reply(dumps(job), as_json=True)
        raise SearchportError("\n".join([f"the job {job['status']}: {job['progress']}", *job["notes"]]))
    parts = [part async for part in callers.parts(call, job)]
    whole = _joined([each for _, each in parts])
    if path:
        Path(path).write_text(safe(dumps(whole) if as_json else whole["result"]["report"]) + "\n", encoding="utf-8")  # noqa: ASYNC240
        notes = [f"Note: {note}" for note in whole["notes"]]
        click.echo(safe("\n".join([*notes, f"{job['status']}: {job['progress']}; written to {path}"])), err=True)
    elif as_json:
        print_reply(dumps(whole), as_json=True)
    else:
        for offset, _ in parts:
            print_reply((await call("get_job", {"job_id": job["job_id"], "offset": offset})).text)


def _joined(parts: list[dict[str, Any]]) -> dict[str, Any]:
    result = dict(parts[0]["result"])
    paged = next(name for name in ("report", "links", "results") if name in result)
    for part in parts[1:]:
        result[paged] = result[paged] + part["result"][paged]
    return parts[-1] | {"result": result}


search = _command("search", "search", "query", "QUERY...")
scrape = _command("scrape", "scrape", "url", "URL")
rag = _command("rag", "search_rag_context", "query", "QUERY...")
refine = _command("refine", "refine", "search_id", "SEARCH_ID")
resolve = _command("resolve", "resolve_links", "search_id", "SEARCH_ID | LINK...")
status = _command("status", "status")
research = _command(
    "research",
    "deep_research",
    "query",
    "QUESTION...",
    click.Option(
        ["--output", "-o"], type=click.Path(dir_okay=False, writable=True), help="Write the report to this file."
    ),
)
