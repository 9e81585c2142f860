"""The finished report: a checked text or a brief of passages, then what is missing, then the sources."""

import asyncio
from dataclasses import dataclass, field, replace
from itertools import groupby

from searchport.citations import drafts
from searchport.citations.addresses import markdown_url
from searchport.citations.checking import check
from searchport.citations.escaping import inert
from searchport.citations.sanitize import block_quote
from searchport.passages.layout import passages_text
from searchport.passages.types import QuotedSource
from searchport.research.evidence import Evidence
from searchport.research.library import Library
from searchport.research.run import Run
from searchport.util import urls
from searchport.util.text import clip, one_line

SOURCES = "## Sources"
_HEADING_CHARS = 200


@dataclass(frozen=True)
class Draft:
    """A report's body, with the sources that it cites."""

    text: str
    sources: list[QuotedSource]
    flagged: list[drafts.Flag] = field(default_factory=list)

    def finished(self, missing: list[str]) -> str:
        # Spaces at the start stay: without them, an indented block of code would be markup.
        sections = [self.text.lstrip("\n").rstrip()]
        if missing:
            sections += ["## Not covered", "\n".join(f"- {_inline(gap)}" for gap in missing)]
        entries = [f"- [{each.n}] {_dated_title(each)}: {markdown_url(each.url)}" for each in self.sources]
        return "\n\n".join([*sections, SOURCES, "\n".join(entries)])


async def written(run: Run, text: str, evidence: Evidence) -> Draft:
    """The model's report, checked against what it was shown. It may turn out to cite nothing."""
    request = run.request
    sources = [_as_shown(source) for source in evidence.sources]
    questions = [request.query, request.instructions]
    if request.earlier:
        questions.append(request.earlier.question)
    # Checking a long report would hold up other calls, and the job's own heartbeat.
    checked = await asyncio.to_thread(check, text, sources, "\n".join(questions), background=run.today)
    cited = [source for source in evidence.sources if source.n in checked.cited]
    return Draft(checked.report, cited, checked.flagged)


def brief(run: Run, library: Library, evidence: Evidence, why: str) -> Draft:
    """The passages themselves: each source once, under the part of the question that found it."""
    sections = [
        f"# {_inline(clip(run.request.redacted(run.request.query), _HEADING_CHARS))}",
        f"These are the best passages found, quoted from untrusted web pages: {_inline(why)}.",
    ]
    groups = _groups(run, library, evidence)
    if len(groups) == 1:
        sections += [_quotation(source, "##") for source in evidence.sources]
        return Draft("\n\n".join(sections), evidence.sources)

    for heading, sources in groups.items():
        sections.append(f"## {_inline(clip(heading, _HEADING_CHARS))}")
        sections += [_quotation(source, "###") for source in sources]
        here = {source.n for source in sources}
        elsewhere = "".join(f"[{n}]" for n in evidence.by_part.get(heading, ()) if n not in here)
        if elsewhere:
            sections.append(f"See also {elsewhere}." if sources else f"See {elsewhere}.")
        elif not sources:
            sections.append("No evidence was found.")
    return Draft("\n\n".join(sections), evidence.sources)


def evidence_section(sources: list[QuotedSource]) -> str:
    """The sources' passages as Markdown, each with the link to its place. "" if there are none."""
    sections = []
    for source in sources:
        if source.passages:
            sections.append(f"### {_dated_title(source)} [{source.n}]")
        for link, passages in groupby(source.passages, key=lambda passage: passage.link):
            sections.append(block_quote(passages_text(passages, source.title)))
            sections.append(f"<{markdown_url(link or source.url)}>")
    if not sections:
        return ""
    return "\n\n".join(["## Evidence", *sections])


def without_restricted(sources: list[QuotedSource], library: Library) -> list[QuotedSource]:
    """The sources without the passages that came from a provider whose text may not be kept."""
    kept = []
    for source in sources:
        if source.url in library.restricted:
            source = replace(source, passages=[each for each in source.passages if each.offset is not None])
        kept.append(source)
    return kept


def _groups(run: Run, library: Library, evidence: Evidence) -> dict[str, list[QuotedSource]]:
    named = {source.url for source in library.named}
    named_sources = [source for source in evidence.sources if source.url in named]
    by_part: dict[str, list[QuotedSource]] = {part: [] for part in run.parts}
    others: list[QuotedSource] = []
    for source in evidence.sources:
        if source.url in named:
            continue
        first_query = next(iter(library.found_by.get(source.url, ())), "")
        by_part.get(first_query, others).append(source)

    if len(by_part) <= 1:
        return {"": evidence.sources}
    groups = {"Pages that were named": named_sources, **by_part, "Other sources": others}
    return {heading: sources for heading, sources in groups.items() if sources or heading in by_part}


def _quotation(source: QuotedSource, level: str) -> str:
    origin = ", ".join(filter(None, (urls.host(source.url), source.date)))
    heading = f"{level} {_inline(source.title)} ({_inline(origin)}) [{source.n}]"
    if not source.passages:
        return heading
    return f"{heading}\n\n{block_quote(passages_text(source.passages, source.title))}"


def _as_shown(source: QuotedSource) -> drafts.Source:
    text = f"{urls.host(source.url)}\n\n{source.date}\n\n{passages_text(source.passages, source.title)}"
    return drafts.Source(source.n, source.title, source.url, text)


def _dated_title(source: QuotedSource) -> str:
    if source.date:
        return _inline(f"{source.title} ({source.date})")
    return _inline(source.title)


def _inline(text: str) -> str:
    return inert(one_line(text))
