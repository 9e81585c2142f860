"""RSS and Atom feeds: each entry under its title, with its address, date and text."""

import io
import re
import sys
import time
from typing import Any
from urllib.parse import quote

import feedparser

from searchport.pages.document import Document, Metadata
from searchport.pages.formats import markup
from searchport.pages.formats.html.page import fragment_to_markdown
from searchport.pages.formats.source import Source
from searchport.pages.formats.text import read_text
from searchport.util.markdown import from_markdown
from searchport.util.text import one_line

# An entry takes about a millisecond, and a feed within the size limit can have a hundred thousand.
MAX_ENTRIES = 5_000

_END_OF_ENTRY = re.compile(rb"</(?:\w{1,20}:)?(?:item|entry)>")
_CHARACTER_REFERENCES = re.compile(rb"(?:&#(?:[xX][0-9a-fA-F]++|[0-9]++);)++")
_DAY = "%Y-%m-%d"
_MINUTE = "%Y-%m-%d %H:%M UTC"
_HEADING_TAG = re.compile(r"(</?h)([1-6])\b", re.IGNORECASE)
# All that may stand in a URL, but for the brackets that would end a Markdown link.
_URL_CHARACTERS = "%/:?#@!$&'*+,;=~[]"


def read_feed(source: Source) -> Document:
    body, entry_count = _first_entries(source.body)
    # feedparser takes a string, and even bytes, for a URL or a file name to open. A stream it can only read.
    parsed = feedparser.parse(
        io.BytesIO(_CHARACTER_REFERENCES.sub(_valid_references, body)),
        response_headers={"content-location": source.url, "content-type": _as_xml(source)},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    feed = parsed.feed
    if not parsed.entries:
        return read_text(source)

    title = _title(feed, source.url)
    blocks = []
    if title:
        blocks.append(markup.heading(1, title))
    blocks.append(_markdown(feed.get("subtitle_detail"), source.url))
    read = 0
    for entry in parsed.entries:
        if read and time.monotonic() > source.supervision.stop_at:
            break
        blocks.extend(_entry(entry, source.url))
        read += 1

    notes = []
    if entry_count > MAX_ENTRIES or read < len(parsed.entries):
        total = max(entry_count, len(parsed.entries))
        notes.append(f"Only the first {read:,} of the feed's {total:,} entries were read.")
    if parsed.bozo and not source.body.rstrip().endswith((b"rss>", b"feed>", b"RDF>")):
        notes.append("The feed is damaged, so entries may be missing.")
    metadata = Metadata(modified=_stated(feed, "updated", _DAY), author=markup.fact(feed.get("author", "")))
    markdown = "\n\n".join(block for block in blocks if block)
    return markup.with_links(Document(title, markdown, notes=tuple(notes), metadata=metadata), source.url)


def _first_entries(body: bytes) -> tuple[bytes, int]:
    """The feed without its entries past `MAX_ENTRIES`, and how many it had."""
    ends = [tag.end() for tag in _END_OF_ENTRY.finditer(body)]
    if len(ends) <= MAX_ENTRIES:
        return body, len(ends)
    return body[: ends[MAX_ENTRIES - 1]] + body[ends[-1] :], len(ends)


def _valid_references(run: re.Match[bytes]) -> bytes:
    """feedparser fails on a reference to no character. Some writers give an emoji as two, one for each surrogate."""
    references = run[0].lower().replace(b"&#", b"").split(b";")[:-1]
    characters = "".join(map(_referenced, references))
    paired = characters.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if paired == characters and "\ufffd" not in paired:
        return run[0]
    return b"".join(b"&#%d;" % ord(character) for character in paired)


def _referenced(number: bytes) -> str:
    base = 16 if number.startswith(b"x") else 10
    # Eight digits are already past the last character.
    code = int(number.lstrip(b"x0")[:8] or b"0", base)
    return chr(code) if code <= sys.maxunicode else "\ufffd"


def _as_xml(source: Source) -> str:
    """A header that makes feedparser obey the server's charset, or else the feed's own, whatever type was sent."""
    if source.charset:
        return f"application/xml; charset={source.charset}"
    return "application/xml"


def _entry(entry: Any, feed_url: str) -> list[str]:
    title = _title(entry, feed_url) or "Untitled"
    url = markup.web_address(entry.get("link", ""), feed_url)
    if url:
        title = _link(title, url)
    posted = _stated(entry, "published", _MINUTE) or _stated(entry, "updated", _MINUTE)
    byline = [posted, one_line(entry.get("author", ""))]
    blocks = [markup.heading(2, title), markup.as_text(", ".join(part for part in byline if part))]

    summary = _markdown(entry.get("summary_detail"), url or feed_url)
    contents = [_markdown(content, url or feed_url) for content in entry.get("content", [])]
    # A summary is most often the start of the content.
    if not any(from_markdown(summary)[:40] in from_markdown(content[:2000]) for content in contents):
        blocks.append(summary)
    blocks.extend(contents)

    for enclosure in entry.get("enclosures", []):
        address = markup.web_address(enclosure.get("href", ""), feed_url)
        if address:
            blocks.append(_link("Attachment", address))
    return blocks


def _title(item: Any, url: str) -> str:
    detail = item.get("title_detail")
    if detail and detail.get("type") != "text/plain":
        return one_line(from_markdown(fragment_to_markdown(detail["value"], url)))
    return one_line(item.get("title", ""))


def _markdown(detail: Any, url: str) -> str:
    """A text construct of the feed. Its headings go below those of the entries."""
    if not detail:
        return ""
    if detail.get("type") == "text/plain":
        return markup.as_text(detail["value"].strip())
    return fragment_to_markdown(_HEADING_TAG.sub(_two_levels_down, detail["value"]), url).strip()


def _two_levels_down(tag: re.Match[str]) -> str:
    return f"{tag[1]}{min(int(tag[2]) + 2, 6)}"


def _link(label: str, url: str) -> str:
    label = label.replace("[", "(").replace("]", ")")
    return f"[{label}]({quote(url, safe=_URL_CHARACTERS)})"


def _stated(item: Any, field: str, form: str) -> str:
    # `dict.get`, since feedparser's own answers for one date with another, and warns.
    moment = dict.get(item, f"{field}_parsed")
    return time.strftime(form, moment) if moment else ""
