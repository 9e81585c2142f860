"""The commands that are tools. None of them is cut to a model's limit."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from searchport.api.layout.page import NOT_READ
from searchport.api.results.research import Report
from searchport.cli.callers import run_job
from searchport.cli.job_output import print_result, require_result
from searchport.cli.output import print_notes, print_reply
from searchport.cli.tool_command import Invocation, joined_as, output_option, tool_command
from searchport.errors import SearchportError
from searchport.tools.catalog import TOOLS
from searchport.tools.render.common import dumps
from searchport.util.text import printable
from searchport.util.untrusted import CLOSING_TAG, OPENING_TAG


async def _print(run: Invocation) -> str:
    form = "json" if run.as_json else "text"
    reply = await run.tools.reply(run.tool.name, run.arguments | {"output_format": form})
    print_reply(reply, as_json=run.as_json)
    return reply


async def _scrape(run: Invocation) -> None:
    path = run.options["output"]
    if path is None:
        if _reports_an_unread_page(await _print(run), as_json=run.as_json):
            raise click.exceptions.Exit(1)
        return
    reply = await run.tools.json(run.tool.name, run.arguments)
    if "status" in reply:
        raise SearchportError(reply["notes"][0])
    pages = reply.get("pages", [reply])
    read = [await _to_the_end(run, page) for page in pages if "error" not in page]
    failures = [f"not read: {page['url']} ({page['error']})" for page in pages if "error" in page]
    if not read:
        raise SearchportError("\n".join(failures))

    if run.as_json:
        _write(path, dumps(reply))
    elif all("content" in page for page in read):
        _write(path, "\n\n".join(_as_markdown(page, alone=len(pages) == 1) for page in read))
    else:
        # Passages and outlines have no form but the reply's. The pages are cached by now.
        _write(path, await run.tools.text(run.tool.name, run.arguments | {"force_refresh": False}))
    print_notes([*(note for page in read for note in page["notes"]), *failures], f"written to {path}")
    if failures:
        raise click.exceptions.Exit(1)


def _reports_an_unread_page(reply: str, *, as_json: bool) -> bool:
    if as_json:
        return any("error" in page for page in json.loads(reply).get("pages", ()))
    own_words = re.sub(f"{OPENING_TAG}.*?{CLOSING_TAG}", "", reply, flags=re.DOTALL)
    return any(line.startswith(NOT_READ) for line in own_words.split("\n"))


async def _to_the_end(run: Invocation, page: dict[str, Any]) -> dict[str, Any]:
    """Adds the rest to a page that an endpoint gave in parts, which it does past 4 MB."""
    has_own_limit = run.arguments.get("max_chars") or run.arguments.get("max_tokens")
    while page.get("content") and page["next_offset"] and not has_own_limit:
        again = {"url": page["url"], "urls": None, "offset": page["next_offset"], "force_refresh": False}
        part = await run.tools.json(run.tool.name, run.arguments | again)
        page |= {"content": page["content"] + part["content"], "next_offset": part["next_offset"]}
        page["notes"] = part["notes"]
    return page


def _as_markdown(page: dict[str, Any], *, alone: bool) -> str:
    return str(page["content"]) if alone else f"<{page['url']}>\n\n{page['content']}"


async def _job(run: Invocation) -> None:
    from searchport.api.research import report_file

    job = await run_job(run.tools, run.tool.name, run.arguments)
    require_result(run, job)
    if path := run.options.get("output"):
        _write(path, dumps(job) if run.as_json else report_file(Report.model_validate(job["result"])))
        print_notes(job["notes"], f"{job['status']}: {job['progress']}; written to {path}")
    else:
        await print_result(run, job)


def _write(path: Path, text: str) -> None:
    path.write_text(printable(text) + "\n", encoding="utf-8")


def _page_addresses(words: Sequence[str]) -> dict[str, Any]:
    return {"url": words[0]} if len(words) == 1 else {"urls": list(words)}


def _search_id_or_links(words: Sequence[str]) -> dict[str, Any]:
    return {"links" if "://" in words[0] else "search_id": " ".join(words)}


lookup = tool_command("lookup", TOOLS["lookup"], _print, words=joined_as("question"), metavar="QUESTION...")
search = tool_command("search", TOOLS["search"], _print, words=joined_as("query"), metavar="QUERY...")
rag = tool_command("rag", TOOLS["search_rag_context"], _print, words=joined_as("query"), metavar="QUERY...")
refine = tool_command("refine", TOOLS["refine"], _print, words=joined_as("search_id"), metavar="SEARCH_ID")
status = tool_command("status", TOOLS["status"], _print)
scrape = tool_command(
    "scrape",
    TOOLS["scrape"],
    _scrape,
    words=_page_addresses,
    metavar="URL...",
    options=[output_option("Write the whole page to this file, as Markdown.")],
)
resolve = tool_command(
    "resolve", TOOLS["resolve_links"], _job, words=_search_id_or_links, metavar="SEARCH_ID | LINK..."
)
research = tool_command(
    "research",
    TOOLS["deep_research"],
    _job,
    words=joined_as("query"),
    metavar="QUESTION...",
    options=[output_option("Write the report to this file.")],
)
