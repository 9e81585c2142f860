"""A search as compact text. No line begins with text from the web, so none can pose as one of ours."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from searchport.api.layout.common import framed_passages, note_lines, usd
from searchport.api.results.search import FailedSearch, SearchPage, SearchPages, SearchResult
from searchport.util.text import clip, counted

# These details explain themselves.
_UNLABELLED = {"source", "price", "category", "address", "publication", "channel", "duration", "delivery", "type"}
_RELATED_AT_STANDARD = 4
_ANSWER_CHARS_AT_STANDARD = 110
_ANSWER_CHARS_AT_FULL = 500

# Each shown result's number, by its URL.
_Numbers = Mapping[str, int]


def search_text(page: SearchPage, *, gallery: bool = False) -> str:
    numbered = list(enumerate(page.results, page.offset + 1))
    numbers = {result.url: number for number, result in numbered}
    lines = [*_answer_box(page.answer_box, numbers), *_knowledge_graph(page.knowledge_graph, numbers)]
    for number, result in numbered:
        lines += _result(number, result, fused=len(page.providers) > 1, gallery=gallery)
    if not (page.results or page.left_out or page.repeats):
        lines.append("No results.")
    lines += _after_results(page, numbers)
    return "\n".join([*lines, *note_lines(page.notes), _footer(page)])


def searches_text(pages: SearchPages) -> str:
    """Searches of which nothing fits share one note, since their footers alone could pass the limit."""
    parts = []
    unshown = 0
    for search in pages.searches:
        if isinstance(search, FailedSearch):
            parts.append(f"Query: {search.query}\nFailed: {search.error}")
        elif search.left_out and not search.results:
            unshown += 1
        else:
            parts.append(f"Query: {search.query}\n{search_text(search)}")
    notes = list(pages.notes)
    if unshown:
        notes.append(f"{counted(unshown, 'search')} did not fit; ask again with more room or fewer queries")
    return "\n\n".join([*note_lines(notes), *parts])


def _result(number: int, result: SearchResult, *, fused: bool, gallery: bool) -> Iterator[str]:
    tags = [result.date] if result.date else []
    if fused:
        tags += result.providers
    yield f"{number}. {result.title} ({', '.join(tags)})" if tags else f"{number}. {result.title}"

    if result.redirect:
        yield f"{result.url} (redirect to {result.host or 'an unknown site'})"
    elif result.url:
        yield result.url

    details = dict(result.text_details)
    if gallery and "image_url" in details:
        yield f"![{number}]({quote(str(details.pop('image_url')), safe='%/:?=&#@+,;')})"
    if details:
        yield f" {_details(details)}"
    if result.snippet:
        yield f" {result.snippet}"

    if result.passages:
        yield framed_passages(result.passages, result.title)
    elif result.passages is not None:
        yield "Read; no passage chosen."
    elif result.read_error:
        yield f"Not read: {result.read_error}"


def _details(details: dict[str, Any]) -> str:
    if "width" in details and "height" in details:
        details["size"] = f"{details.pop('width')}x{details.pop('height')}"
    if "rating" in details and "rating_count" in details:
        details["rating"] = f"{details['rating']} ({details.pop('rating_count')})"
    labelled = (_flat(value) if name in _UNLABELLED else f"{name} {_flat(value)}" for name, value in details.items())
    return " · ".join(labelled)


def _flat(value: Any) -> str:
    """Nested fields on one line."""
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_flat(each)}" for name, each in value.items())
    if isinstance(value, list):
        return "; ".join(map(_flat_entry, value))
    return str(value)


def _flat_entry(entry: Any) -> str:
    # A list's entries all have the same fields, so the names would only repeat.
    if isinstance(entry, Mapping):
        return " ".join(map(_flat, entry.values()))
    return _flat(entry)


def _citation(url: Any, numbers: _Numbers) -> str:
    """A link as its result's number where it has one, which saves repeating it."""
    if not url:
        return ""
    if str(url) in numbers:
        return f" [{numbers[str(url)]}]"
    return f" {url}"


def _answer_box(box: Mapping[str, Any], numbers: _Numbers) -> Iterator[str]:
    if box:
        parts = (_flat(box[name]) for name in ("title", "answer", "snippet") if name in box)
        yield f"Answer: {': '.join(parts)}{_citation(box.get('url'), numbers)}"


def _knowledge_graph(graph: Mapping[str, Any], numbers: _Numbers) -> Iterator[str]:
    if not graph:
        return
    line = f"About {graph.get('title', '')}"
    if "type" in graph:
        line += f" ({graph['type']})"
    line += _citation(graph.get("url"), numbers)
    if "description" in graph:
        line += f": {graph['description']}{_citation(graph.get('source_url'), numbers)}"
    yield line
    if "attributes" in graph:
        yield f" {_flat(graph['attributes'])}"


def _after_results(page: SearchPage, numbers: _Numbers) -> Iterator[str]:
    full = page.verbosity == "full"
    if asked := [entry for entry in page.people_also_ask if "question" in entry]:
        yield "People also ask:"
        for entry in asked:
            answer = clip(str(entry.get("snippet", "")), _ANSWER_CHARS_AT_FULL if full else _ANSWER_CHARS_AT_STANDARD)
            cited = f" {answer}{_citation(entry.get('url'), numbers)}" if answer else ""
            yield f" {entry['question']}{cited}"
    if related := page.related_searches:
        yield f"Related: {_flat(related if full else related[:_RELATED_AT_STANDARD])}"
    for label, entries in (("Top stories", page.top_stories), ("Images", page.images)):
        if entries:
            yield f"{label}:"
            yield from (f" {_flat_entry(entry)}" for entry in entries)


def _footer(page: SearchPage) -> str:
    facts = ["+".join(page.providers)]
    facts += [f"{name} {value}" for name, value in page.filters.items()]
    facts += ["cached" if page.cached else "live", usd(page.cost_usd), f"search_id {page.search_id}"]
    if page.job_id:
        facts.append(f"job_id {page.job_id}")
    return ", ".join(facts)
