"""A search reply as compact text. No line begins with text from the web, so none can pose as ours."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from searchport.access.prices import MICROS, dollars
from searchport.tools.listing import Listing
from searchport.tools.replies import dumps, fitted, note_lines, over_max_chars, untrusted
from searchport.util.text import clip

Data = Mapping[str, Any]
_PLACED = {
    "title",
    "url",
    "snippet",
    "date",
    "providers",
    "redirect",
    "host",
    "passages",
    "fetched_at",
    "trust",
    "read_error",
}
# These explain themselves.
_UNLABELLED = {"source", "price", "category", "address", "publication", "channel", "duration", "delivery", "type"}
_RELATED_AT_STANDARD = 4
_ANSWER_AT_STANDARD = 110


def search_reply(
    listing: Listing, listed: frozenset[str], *, as_json: bool, max_chars: int = 50_000, gallery: bool = False
) -> str:
    def render(count: int) -> str:
        data = listing.data(count, listed)
        return dumps(data) if as_json else search_text(data, listing, gallery=gallery)

    if len(reply := fitted(render, listing.whole, least=1, max_chars=max_chars)) > max_chars:
        listing.notes.append(over_max_chars(max_chars))
        reply = render(1)
    return reply


def search_text(data: Data, listing: Listing, *, gallery: bool = False) -> str:
    full, first = listing.verbosity == "full", listing.offset + 1
    numbers = {each["url"]: n for n, each in enumerate(data["results"], first)}
    lines = list(_lead(data, numbers))
    for n, result in enumerate(data["results"], first):
        lines += _result(n, result, fused=len(data["providers"]) > 1, gallery=gallery)
    lines += [] if listing.results else ["No results."]
    lines += _trail(data, numbers, full=full)
    return "\n".join([*lines, *note_lines(data["notes"]), _footer(data)])


def passages_text(passages: list[Data]) -> str:
    """Passages in one frame, each under its id and section."""
    return untrusted("\n\n".join(f"[{each['id']}]{_section(each)}\n{each['text']}".rstrip() for each in passages))


def _section(passage: Data) -> str:
    path = passage["section_path"]
    # A passage that opens its section already shows that heading.
    shown = path[:-1] if passage["text"].startswith("#") else path
    return f" {clip(' > '.join(shown[-2:]), 120)}" if shown and passage["text"] else ""


def _result(n: int, result: Data, *, fused: bool, gallery: bool) -> Iterator[str]:
    tags = [result.get("date"), *(result["providers"] if fused else ())]
    yield f"{n}. {result['title']}" + (f" ({', '.join(filter(None, tags))})" if any(tags) else "")
    if result["url"]:
        target = f" (redirect to {result.get('host', 'an unknown site')})" if result.get("redirect") else ""
        yield result["url"] + target
    details = {name: value for name, value in result.items() if name not in _PLACED}
    if gallery and "image_url" in details:
        yield f"![{n}]({quote(str(details.pop('image_url')), safe='%/:?=&#@+,;')})"
    yield from (f" {line}" for line in (_details(details), result["snippet"]) if line)
    if "passages" in result:
        yield passages_text(result["passages"]) if result["passages"] else "Read, but no passage matches the query."
    elif "read_error" in result:
        yield f"Not read: {result['read_error']}"


def _details(details: dict[str, Any]) -> str:
    if "width" in details and "height" in details:
        details["size"] = f"{details.pop('width')}x{details.pop('height')}"
    if "rating" in details and "rating_count" in details:
        details["rating"] = f"{details['rating']} ({details.pop('rating_count')})"
    return " · ".join(
        _flat(value) if name in _UNLABELLED else f"{name} {_flat(value)}" for name, value in details.items()
    )


def _flat(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_flat(each)}" for name, each in value.items())
    if isinstance(value, list):
        return "; ".join(
            " ".join(map(_flat, each.values())) if isinstance(each, Mapping) else _flat(each) for each in value
        )
    return str(value)


def _cite(url: Any, numbers: Mapping[str, int]) -> str:
    return f" [{numbers[url]}]" if url in numbers else f" {url}" if url else ""


def _lead(data: Data, numbers: Mapping[str, int]) -> Iterator[str]:
    if box := data.get("answer_box"):
        parts = (_flat(box[name]) for name in ("title", "answer", "snippet") if name in box)
        yield f"Answer: {': '.join(parts)}{_cite(str(box.get('url', '')), numbers)}"
    if graph := data.get("knowledge_graph"):
        kind = f" ({graph['type']})" if "type" in graph else ""
        about = (
            f": {graph['description']}{_cite(str(graph.get('source_url', '')), numbers)}"
            if "description" in graph
            else ""
        )
        site = _cite(str(graph.get("url", "")), numbers)
        yield f"About {graph.get('title', '')}{kind}{site}{about}"
        yield from [f" {_flat(graph['attributes'])}"] if "attributes" in graph else ()


def _trail(data: Data, numbers: Mapping[str, int], *, full: bool) -> Iterator[str]:
    if asked := [each for each in data.get("people_also_ask", ()) if "question" in each]:
        yield "People also ask:"
        for each in asked:
            answer = clip(str(each.get("snippet", "")), 500 if full else _ANSWER_AT_STANDARD)
            yield f" {each['question']}" + (f" {answer}{_cite(str(each.get('url', '')), numbers)}" if answer else "")
    if related := data.get("related_searches"):
        yield f"Related: {_flat(related if full else related[:_RELATED_AT_STANDARD])}"
    for name in ("top_stories", "images"):
        if name in data:
            yield f"{name.replace('_', ' ').capitalize()}:"
            yield from (f" {_flat([each])}" for each in data[name])


def _footer(data: Data) -> str:
    parts = ["+".join(data["providers"]), *(f"{name} {value}" for name, value in data.get("filters", {}).items())]
    parts += [
        "cached" if data["cached"] else "live",
        dollars(data["cost_usd"] * MICROS),
        f"search_id {data['search_id']}",
    ]
    return ", ".join(parts + ([f"job_id {data['job_id']}"] if "job_id" in data else []))
