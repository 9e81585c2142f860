"""`searchport crawl`: read a site, and print the result or save its pages as they come in."""

import asyncio
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from searchport.api.following import notes_of_both
from searchport.api.requests.base import specs
from searchport.api.requests.search import RagRequest
from searchport.api.results.crawl import CrawledText, CrawledTexts
from searchport.cli.callers import JobJson, Tools, run_job, wait_for
from searchport.cli.crawl_files import ChunkFile, MarkdownFolder
from searchport.cli.job_output import print_result, require_result
from searchport.cli.output import print_notes
from searchport.cli.tool_command import Invocation, joined_as, tool_command
from searchport.errors import BadInput, SearchportError
from searchport.tools.crawl import CRAWL
from searchport.util.text import counted

_BAR_LENGTH = 1000
_CHUNK_WORDS = specs(RagRequest)["max_chunk_words"]


class _Saver:
    """Takes a crawl's text from wherever it ran, and writes it."""

    def __init__(self, tools: Tools, job_id: str, writers: list[MarkdownFolder | ChunkFile]) -> None:
        self._tools = tools
        self._job_id = job_id
        self._writers = writers
        self._cursor: str | None = None
        # The start of a page that is longer than one reply, by its address.
        self._parts: dict[str, list[str]] = {}
        self.saved = 0
        self.missing: list[str] = []
        self.share_done = 0.0

    async def catch_up(self) -> None:
        """Saves every page that has been read since the last time."""
        while True:
            reply = await self._tools.json("crawl_pages", {"job_id": self._job_id, "cursor": self._cursor})
            batch = CrawledTexts.model_validate(reply)
            for page in batch.pages:
                self._take(page)
            self.missing += batch.missing
            self._cursor = batch.cursor
            if batch.expected:
                self.share_done = batch.tried / batch.expected
            if batch.caught_up:
                return

    def _take(self, page: CrawledText) -> None:
        self._parts.setdefault(page.url, []).append(page.content)
        if page.continues:
            return
        whole = page.model_copy(update={"content": "".join(self._parts.pop(page.url))})
        for writer in self._writers:
            writer.write(whole)
        self.saved += 1


async def _crawl(run: Invocation) -> None:
    if run.options["output"] or run.options["chunks"]:
        try:
            await _crawl_and_save(run)
        except OSError as error:
            raise SearchportError(f"could not write {error.filename or 'the pages'}: {error.strerror}") from None
        return
    job = await run_job(run.tools, run.tool.name, run.arguments)
    require_result(run, job)
    await print_result(run, job)


async def _crawl_and_save(run: Invocation) -> None:
    if run.arguments.get("list_only"):
        raise BadInput("--list-only gives addresses and no pages, so there is nothing for --output or --chunks")
    with ExitStack() as stack:
        writers = _writers(run, stack)
        started = await run.tools.json(run.tool.name, run.arguments | {"wait_seconds": 0})
        saver = _Saver(run.tools, started["job_id"], writers)
        job = await _save_until_ended(run.tools, started["job_id"], saver)

    require_result(run, job)
    if run.as_json or run.arguments.get("question"):
        await print_result(run, job)
    notes = notes_of_both(started["notes"], job["notes"])
    notes += [f"not read: {page['url']} ({page['error']})" for page in job["result"]["pages"] if "error" in page]
    notes += [f"missing, since it is no longer stored: {url}" for url in saver.missing]
    if job["result"]["more"] and job["status"] == "completed":
        notes.append("pages were left; raise --max-pages")
    places = " and ".join(str(path) for path in (run.options["output"], run.options["chunks"]) if path)
    print_notes(notes, f"{job['status']}: {job['progress']}; {counted(saver.saved, 'page')} written to {places}")
    if saver.missing:
        raise click.exceptions.Exit(1)


def _writers(run: Invocation, stack: ExitStack) -> list[MarkdownFolder | ChunkFile]:
    """Made before the crawl starts, so that a place that cannot be written is refused at once."""
    writers: list[MarkdownFolder | ChunkFile] = []
    if run.options["output"]:
        writers.append(MarkdownFolder(run.options["output"]))
    if run.options["chunks"]:
        chunk_file = ChunkFile(run.options["chunks"], run.options["max_chunk_words"])
        stack.callback(chunk_file.close)
        writers.append(chunk_file)
    return writers


async def _save_until_ended(tools: Tools, job_id: str, saver: _Saver) -> JobJson:
    """The ended job's JSON. Ctrl-C cancels the job, and what it has read is still saved."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=_BAR_LENGTH, label="Crawling", show_eta=False, file=sys.stderr, hidden=hidden) as bar:

        async def save(job: JobJson) -> None:
            # After a failure, the next poll tries again from the same place.
            with suppress(SearchportError):
                await saver.catch_up()
            bar.label = f"Saved {counted(saver.saved, 'page')}"
            bar.update(round(saver.share_done * _BAR_LENGTH) - bar.pos)

        try:
            job = await wait_for(tools, job_id, save)
        except asyncio.CancelledError:
            await saver.catch_up()
            raise
        await saver.catch_up()
        bar.label = f"Saved {counted(saver.saved, 'page')}"
        bar.update(_BAR_LENGTH - bar.pos)
    return job


crawl = tool_command(
    "crawl",
    CRAWL,
    _crawl,
    words=joined_as("url"),
    metavar="URL",
    options=[
        click.Option(
            ["--output", "-o"],
            type=click.Path(file_okay=False, path_type=Path),
            help="Write one Markdown file a page into this folder.",
        ),
        click.Option(
            ["--chunks"],
            type=click.Path(dir_okay=False, writable=True, path_type=Path),
            help="Write the pages to this file as JSON Lines of chunks, for a vector store.",
        ),
        click.Option(
            ["--max-chunk-words"],
            type=click.IntRange(_CHUNK_WORDS.schema["minimum"], _CHUNK_WORDS.schema["maximum"]),
            default=_CHUNK_WORDS.default,
            show_default=True,
            help="Most words in a chunk.",
        ),
    ],
)
