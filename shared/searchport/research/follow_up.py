"""What a follow-up takes over from the job that it continues."""

from dataclasses import replace
from typing import Any

from searchport.citations.drafts import Edit, apply_edits
from searchport.citations.markup import prose
from searchport.citations.references import citations
from searchport.jobs.records import Job
from searchport.research import report
from searchport.research.request import Earlier, Inventory, Request
from searchport.store.codec import load
from searchport.util.text import chars_within, clip

_FILTERS = ("country", "search_lang", "freshness", "include_domains", "exclude_domains")
# By a high estimate, so that a model with a small context still has room for evidence.
_REPORT_TOKENS = 2000
_QUESTION_CHARS = 600


def continuing(request: Request, job: Job) -> Request:
    """The request as a follow-up to an ended research job that has a result. Filters that it leaves out carry over."""
    assert job.result is not None
    before = load(Request, job.request)
    filters = {name: getattr(request, name) or getattr(before, name) for name in _FILTERS}

    inventory = _inventory(job.id, job.result)
    if any(value != getattr(before, name) for name, value in filters.items()):
        # The same words would now be a different search.
        inventory = replace(inventory, search_jobs=[], queries=[])

    question = before.words
    if before.earlier:
        # A follow-up's own question may not name the subject.
        question = f"{clip(before.earlier.question, _QUESTION_CHARS)} {question}"
    earlier = Earlier(clip(question, 2 * _QUESTION_CHARS), _opening(job.result["report"]), inventory)
    return replace(request, **filters, earlier=earlier)


def _inventory(job_id: str, result: dict[str, Any]) -> Inventory:
    if "inventory" in result:
        return load(Inventory, result["inventory"])
    # The first release kept none, but saved its work under the same names.
    pages = {source["url"]: source["url"] for source in result["sources"]}
    return Inventory(jobs=[job_id], search_jobs=[job_id], pages=pages)


def _opening(text: str) -> str:
    body = text.rpartition(f"\n\n{report.SOURCES}\n")[0]
    body = body[: chars_within(body, _REPORT_TOKENS)]
    removals = (Edit(citation.start, citation.end, "") for citation in citations(prose(body)))
    return apply_edits(body, removals)[0]
