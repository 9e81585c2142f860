"""How a job reads, in `get_job`, in the tool that started it and as an MCP task."""

from contextlib import suppress
from typing import Any

from searchport.access.prices import dollars
from searchport.errors import BadInput
from searchport.jobs.records import FAILED, Job
from searchport.tools.finding import job_advice
from searchport.tools.listing import Listing
from searchport.tools.replies import dumps, fitted, note_lines, part_end, tidy_notes
from searchport.tools.search_text import search_text
from searchport.tools.tool import Output, ToolContext
from searchport.util.text import clip, count_within

# For each of the two lists that come with every part of a report.
_LIST_TOKENS = 6000


async def job_reply(use: ToolContext, job: Job, *, as_json: bool, offset: int = 0) -> Output:
    def reply(result: dict[str, Any] | None, body: list[str], next_offset: int | None = None) -> str:
        notes = [*use.notes, *job.notes, *([job_advice(use, job)] if job.working else [])]
        notes += [] if next_offset is None else [f"get_job job_id={job.id} offset={next_offset} gives the rest"]
        if as_json:
            data = {"job_id": job.id, "status": job.status, "progress": job.progress, "result": result}
            return dumps(data | {"next_offset": next_offset, "notes": tidy_notes(notes)})
        return "\n".join([*body, *note_lines(notes), f"{job.status}: {clip(job.progress, 600)}, job_id {job.id}"])

    if job.result is None:
        return Output(reply(None, []), is_error=job.status == FAILED, job=job)
    if job.kind == "research":
        return Output(_report(use, job, job.result, offset, reply), job=job)
    listing = None
    # A search that may not be stored for long has gone, and the links are what is left.
    with suppress(BadInput):
        if search_id := job.request["search_id"]:
            listing = Listing(await use.services.searches.stored(search_id), "standard", cached=True)
    text = _search(listing, use, offset, reply) if listing else _links(job.result["links"], offset, reply)
    return Output(text, job=job)


def _report(use: ToolContext, job: Job, result: dict[str, Any], offset: int, reply: Any) -> str:
    # Added now, since a cancelled step's last requests are counted after its report was made.
    report = f"{result['report']}\n\nCost: {dollars(job.spent)}"
    if offset > len(report):
        raise BadInput(f"offset: the report has only {len(report):,} characters")
    flagged = _leading([flag | {"text": clip(flag["text"], 200)} for flag in result["flagged"]])
    sources = _leading(result["sources"])
    for name, listed in (("flagged", flagged), ("sources", sources)):
        if len(listed) < len(result[name]):
            use.notes.append(f"{name} lists {len(listed)} of {len(result[name])}; the report itself has them all")
    flags = [f"Flagged {flag['kind']}: {flag['text']} ({flag['reason']})" for flag in flagged]

    def render(size: int) -> str:
        end = part_end(report, offset, size)
        part = {"report": report[offset:end], "sources": sources, "flagged": flagged}
        return str(reply(part, [report[offset:end], *flags], end if end < len(report) else None))

    return fitted(render, len(report), least=1)


def _leading(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return entries[: count_within(map(dumps, entries), _LIST_TOKENS)]


def _search(listing: Listing, use: ToolContext, offset: int, reply: Any) -> str:
    listing.slice(offset, len(listing.passing))

    def render(count: int) -> str:
        data = listing.data(count, use.listed)
        return str(reply(data, [search_text(data, listing)], offset + count if count < len(listing.results) else None))

    return fitted(render, listing.whole, least=1)


def _links(links: list[dict[str, Any]], offset: int, reply: Any) -> str:
    def render(count: int) -> str:
        part = links[offset : offset + count]
        # The caller has the links, and each is as long as a paragraph.
        lines = [f"{n}. {each['url'] or 'not resolved'}" for n, each in enumerate(part, offset + 1)]
        return str(reply({"links": part}, lines, offset + count if offset + count < len(links) else None))

    return fitted(render, len(links), least=1)
