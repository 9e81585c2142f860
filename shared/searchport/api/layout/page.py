"""The result of `scrape` as text."""

from collections import Counter
from collections.abc import Iterator

from searchport.api.layout.common import framed_passages, note_lines, usd
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.pages import (
    Answer,
    FailedPage,
    Match,
    OutlineEntry,
    PageMetadata,
    PageResult,
    PageResults,
)
from searchport.util.text import counted
from searchport.util.untrusted import framed

NOT_READ = "Not read: "
_NO_MATCH = "No passage matches. Reword it, or read the page without questions."


def scraped_text(result: PageResult | PageResults, request: ScrapeRequest) -> str:
    if isinstance(result, PageResult):
        return _page_text(result, request)
    parts = []
    unquoted = 0
    for page in result.pages:
        if isinstance(page, FailedPage):
            parts.append(f"{NOT_READ}{page.url} ({page.error})")
        elif _has_nothing_to_show(page):
            unquoted += 1
        else:
            parts.append(_page_text(page, request))
    if not parts and request.max_tokens:
        parts.append("No passage both matches and fits. Reword it, or raise max_tokens.")
    elif unquoted:
        parts.append(f"No passage chosen from {counted(unquoted, 'other page' if parts else 'page')}.")
    return "\n\n".join([*parts, *note_lines(result.notes)])


def _has_nothing_to_show(page: PageResult) -> bool:
    """Whether it was only asked questions, and other pages answered them. Its title and footer would be waste."""
    if not page.answers or any(answer.passages for answer in page.answers):
        return False
    return not (page.notes or page.matches or page.outline or page.links or page.images or page.videos)


def _page_text(page: PageResult, request: ScrapeRequest) -> str:
    lines = [f"Title: {page.title}"] if page.title else []
    lines.append(page.url)
    lines += _metadata(page.metadata)
    if page.outline:
        lines.append(framed("\n".join(_outline_lines(page.outline, ambiguous=not request.outline))))
    if page.content is not None:
        lines.append(framed(page.content))
    lines += _answers(page, alone=not request.wants_list)
    for match in page.matches or ():
        lines += _match(match, page.title)
    lines += _lists(page)
    return "\n".join([*lines, *note_lines(page.notes), _footer(page, request)])


def _metadata(metadata: PageMetadata) -> list[str]:
    """One short line. The description is left to JSON, since it mostly repeats the page."""
    stated = [f"{name} {value}" for name, value in metadata if value and name != "description"]
    return [f"The page states: {', '.join(stated)}"] if stated else []


def _outline_lines(outline: list[OutlineEntry], *, ambiguous: bool) -> Iterator[str]:
    """`section` takes a title as it stands, so only namesakes need their anchor or offset."""
    titles = Counter(entry.title.casefold() for entry in outline)
    for entry in outline:
        line = f"{'#' * entry.level or '-'} {entry.title}"
        if not ambiguous and titles[entry.title.casefold()] == 1:
            yield line
        elif entry.anchor:
            yield f"{line} (#{entry.anchor})"
        else:
            yield f"{line} (offset={entry.offset})"


def _answers(page: PageResult, *, alone: bool) -> Iterator[str]:
    answers = page.answers or []
    shown: set[str] = set()
    for answer in answers:
        # Among several pages, most have nothing for most questions, and saying so each time would cost more.
        if not alone and not answer.passages:
            continue
        if len(answers) > 1:
            yield f"Question: {answer.question}"
        yield from _answer(answer, page, shown)
    if answers and not alone and not shown:
        yield "No passage chosen."


def _answer(answer: Answer, page: PageResult, shown: set[str]) -> Iterator[str]:
    """A passage that answers several questions is written out only once. `shown` has those that already were."""
    new = [passage for passage in answer.passages if passage.id not in shown]
    shown.update(passage.id for passage in new)
    if new:
        yield framed_passages(new, page.title)
    if repeats := len(answer.passages) - len(new):
        yield f"See also {counted(repeats, 'passage')} above."
    if not answer.passages:
        yield "Its passages did not fit." if answer.left_out else _NO_MATCH
    if answer.not_on_page:
        yield f"Not on the page: {'; '.join(answer.not_on_page)}"


def _match(match: Match, title: str) -> Iterator[str]:
    if not match.count:
        yield f'"{match.find}" is not {match.scope}.'
        return
    yield f'"{match.find}": {counted(match.count, "match")}'
    if match.passages:
        yield framed_passages(match.passages, title)


def _lists(page: PageResult) -> Iterator[str]:
    if page.links:
        labels = page.link_labels or {}
        yield "Links:"
        yield framed("\n".join(f"{url} {labels.get(url, '')}".rstrip() for url in page.links))
    elif page.links is not None:
        yield "Links: none"
    for label, found in (("Images", page.images), ("Videos", page.videos)):
        if found is not None:
            yield f"{label}: {' '.join(found) or 'none'}"


def _footer(page: PageResult, request: ScrapeRequest) -> str:
    facts = [page.via, f"fetched {page.fetched_at}"]
    if page.cached:
        facts.append("cached")
    if page.cost_usd:
        facts.append(usd(page.cost_usd))
    start, end = page.span
    if page.content is None:
        facts.append(f"page has {page.total_chars} characters")
    elif end - start < page.total_chars:
        facts.append(f"characters {start}-{end} of {page.total_chars}")
    footer = ", ".join(facts)
    if page.next_offset is not None:
        footer += f"; go on with offset={page.next_offset}"
        # Without these, the offset would count in another text, or the next part would run past the section.
        if kept := [name for name in ("section", "pdf_pages", "whole_page") if getattr(request, name)]:
            footer += f" and the same {' and '.join(kept)}"
    return footer
