"""Keeping a report free of images, of raw HTML, and of links to what was never retrieved.

A page can talk a model into writing any of these, and a client that shows the report would load or offer them. Each
function here gives the edits for one kind of markup; `checking` applies them until none is left.
"""

import re
from collections.abc import Iterator

from searchport.citations import markup
from searchport.citations.addresses import Addresses, is_illustration, unretrieved, written_urls
from searchport.citations.drafts import NO_LINK, Edit, Flag, apply_edits, lines
from searchport.citations.escaping import inert
from searchport.citations.markup import Element, Markup
from searchport.citations.references import first_citation, wrong_address

_TAG = re.compile(r"<(?P<closing>/?)(?P<name>[a-z][a-z\d-]*)(?P<attributes>[^>]*)", re.IGNORECASE)
_ADDRESS_ATTRIBUTE = re.compile(r"\b(?:href|src|data)\s*=\s*[\"']?([^\s\"'>]+)", re.IGNORECASE)
_FORMATTING_TAGS = ("b", "strong", "i", "em", "u", "mark", "small", "span", "kbd", "sub", "sup")
_TYPE_NAME = re.compile(r"(?<![\w\\`])[A-Za-z]\w*\Z", re.ASCII)
_OPENS_A_LINE = re.compile(r"[-*+> \t\d.)]*+<")
_LOOKS_LIKE_AN_ADDRESS = re.compile(r"[/:.&\\]")
_TARGET_WITH_PARENTHESIS = re.compile(r"(?<=\])[(:](?=[\s>]*+[^\s(]{0,2000}+\()")
# Everything that links, HTML and code are made of, and runs of list and quote markers that no real report has.
_ANY_MARKUP = re.compile(r"[<\[\]`~]|//|www\.|^[-*+> \t\d.)]{40,}+", re.IGNORECASE | re.MULTILINE)
_ESCAPE_OR_BRACKET = re.compile(r"\\.|[\[\]<]")
_ACTIVE = (Markup.LINK, Markup.AUTOLINK, Markup.IMAGE, Markup.DEFINITION, Markup.HTML, Markup.TOO_DEEP)


def fences(text: str) -> Iterator[Edit]:
    """Makes each fence one in any dialect, and closes the last, which would swallow whatever is added after it."""
    for fence in markup.elements(text, Markup.FENCE):
        opening = text[fence.start : fence.end].partition("\n")[0]
        # With a bar in it, this line may be shown as a table's heading, and the code after it as prose.
        if "|" in opening:
            yield Edit(fence.start, fence.start + len(opening), opening.replace("|", " "))
            return
    closing = markup.unclosed_fence(text)
    if closing:
        yield Edit(len(text), len(text), f"\n{closing}")


def false_definitions(text: str) -> Iterator[Edit]:
    """Keeps a line such as "[Note]: approximate" as text. It would vanish, and turn each "[Note]" into a link."""
    for definition in markup.elements(text, Markup.DEFINITION):
        if not _LOOKS_LIKE_AN_ADDRESS.search(definition.url):
            colon = text.index("]:", definition.start) + 1
            yield Edit(colon, colon + 1, "\\:")


def ambiguities(text: str) -> Iterator[Edit]:
    """Escapes what is plain text in CommonMark but misleads cmark, the parser behind GitHub and many clients.

    After a backtick that nothing closes, it can miss a code span and so show the HTML in it. And it takes a link or a
    definition whose address has an unclosed parenthesis.
    """
    yield from _stray_backticks(text)
    matches = list(_TARGET_WITH_PARENTHESIS.finditer(markup.prose(text)))
    real_links = markup.elements(text, Markup.LINK) if matches else []
    for match in matches:
        if not any(link.start <= match.start() < link.end for link in real_links):
            yield Edit(match.start(), match.end(), f"\\{match[0]}")


def links(text: str, addresses: Addresses) -> Iterator[Edit]:
    """Reduces images and foreign links to their text, and points the other links at what was retrieved."""
    for element in markup.elements(text, Markup.IMAGE, Markup.LINK, Markup.AUTOLINK, Markup.DEFINITION):
        if element.kind is Markup.DEFINITION:
            yield _without_definition(text, element, addresses)
        elif element.kind is Markup.IMAGE:
            label = _plain_label(element.label)
            # "It is![1](url)" is an exclamation and a citation.
            if first_citation(label):
                label = f"! {label}"
            yield Edit(element.start, element.end, label, (_not_allowed(element.url),))
        elif element.kind is Markup.AUTOLINK:
            yield from _checked_autolink(element, addresses)
        else:
            yield from _checked_link(text, element, addresses)


def bare_addresses(text: str, addresses: Addresses) -> Iterator[Edit]:
    """Treats the addresses that stand in the prose as `links` treats links, since most clients make links of them."""
    prose = markup.prose(text)
    for start, url in addresses.foreign(prose):
        yield Edit(start, start + len(url), NO_LINK, (unretrieved(url),))
    for start, url in written_urls(prose):
        retrieved = addresses.as_retrieved(url)
        # An address is found without the punctuation that it may end in, so it can fall short of the retrieved one.
        if retrieved and not retrieved.startswith(url) and not is_illustration(url):
            yield Edit(start, start + len(url), retrieved)


def tags(text: str, addresses: Addresses) -> Iterator[Edit]:
    """Removes each HTML tag, or turns it into text if it is the report's subject."""
    elements = markup.elements(text, Markup.HTML)
    matches = [_TAG.match(text, each.start, each.end) for each in elements]
    closed = {match["name"].lower() for match in matches if match and match["closing"]}
    opened = {match["name"].lower() for match in matches if match and not match["closing"]}
    escaped: set[str] = set()

    for element, tag in zip(elements, matches, strict=True):
        written = text[element.start : element.end]
        if tag is None:
            # A comment or a declaration, which a reader would not have seen.
            yield Edit(element.start, element.end, "", (_not_allowed(written),))
            continue
        name = tag["name"].lower()
        if tag["closing"] and name in escaped:
            yield Edit(element.start, element.start + 1, "&lt;")
        elif tag["closing"] and name in opened:
            yield Edit(element.start, element.end, "")
        elif "=" in tag["attributes"]:
            yield Edit(element.start, element.end, "", (_loading_tag(written, addresses),))
        elif name == "br":
            yield Edit(element.start, element.end, " ")
        elif name not in opened or name not in closed:
            yield _as_code(text, element)
        elif name in _FORMATTING_TAGS:
            # Without the caret, 10<sup>6</sup> would read as 106.
            is_exponent = name == "sup" and not text.startswith("[", element.end)
            yield Edit(element.start, element.end, "^" if is_exponent else "")
        else:
            escaped.add(name)
            yield Edit(element.start, element.start + 1, "&lt;", (_not_allowed(written),))


def broken_tags(text: str) -> Iterator[Edit]:
    """Escapes what is no whole tag but would still start a block of raw HTML, such as a line that begins "<div "."""
    for block in markup.html_blocks(text):
        for start, line in lines(text[block.start : block.end]):
            opening = _OPENS_A_LINE.match(line)
            if opening:
                position = block.start + start + opening.end() - 1
                yield Edit(position, position + 1, "&lt;", (_not_allowed(line[opening.end() - 1 :][:40]),))


def too_deep(text: str) -> Iterator[Edit]:
    if markup.elements(text, Markup.TOO_DEEP):
        yield from all_markup(text)


def all_markup(text: str) -> Iterator[Edit]:
    """The last resort, for markup that cannot be checked."""
    flag = Flag("url", "", "markup nested too deeply to check was removed")
    for match in _ANY_MARKUP.finditer(text):
        yield Edit(match.start(), match.end(), " ", (flag,))


def block_quote(page_markdown: str) -> str:
    """A page's Markdown as a block quote in which nothing is a link, a tag or a citation. Its code is left as it is."""
    quoted = _quoted(page_markdown)
    quoted, _ = apply_edits(quoted, _stray_backticks(quoted))
    escapes = (
        Edit(match.start(), match.start(), "\\")
        for match in _ESCAPE_OR_BRACKET.finditer(markup.prose(quoted))
        if not match[0].startswith("\\")
    )
    quoted, _ = apply_edits(quoted, escapes)
    # An escape can change where code begins, and so uncover what was hidden in it.
    if markup.elements(quoted, *_ACTIVE) or markup.html_blocks(quoted):
        return _quoted(inert(page_markdown))
    return quoted


def _stray_backticks(text: str) -> Iterator[Edit]:
    for stray in markup.elements(text, Markup.STRAY_BACKTICKS):
        yield Edit(stray.start, stray.end, "\\`" * (stray.end - stray.start))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _not_allowed(written: str) -> Flag:
    return Flag("url", written, "images and HTML are not allowed in a report")


def _plain_label(label: str) -> str:
    """What stays of a link that loses its address."""
    if not label.strip():
        return NO_LINK
    bracketed = f"[{label}]"
    if first_citation(bracketed) and not re.search(r"[\[\]]", label):
        return bracketed
    return label


def _checked_link(text: str, link: Element, addresses: Addresses) -> Iterator[Edit]:
    label = _plain_label(link.label)
    flag = wrong_address(label, link.url, addresses)
    if flag:
        yield Edit(link.start, link.end, label, (flag,))
        return
    # Another spelling of an address may reach another server, or carry something to it in the query.
    url = addresses.as_retrieved(link.url)
    uses_a_definition = text[link.end - 1] == "]"
    if url != link.url or uses_a_definition:
        yield Edit(link.start, link.end, f"[{link.label}](<{url}>)")


def _checked_autolink(link: Element, addresses: Addresses) -> Iterator[Edit]:
    url = addresses.as_retrieved(link.url)
    if not url:
        yield Edit(link.start, link.end, NO_LINK, (unretrieved(link.url),))
    elif url != link.url:
        yield Edit(link.start, link.end, f"<{url}>")


def _without_definition(text: str, definition: Element, addresses: Addresses) -> Edit:
    """Every definition goes, since it would also apply to whatever is added to the report later."""
    start = text.index("[", definition.start)
    end = definition.end
    if start == definition.start:
        end = min(end + 1, len(text))
    if addresses.numbers(definition.url):
        return Edit(start, end, "")
    return Edit(start, end, "", (unretrieved(definition.url),))


def _loading_tag(written: str, addresses: Addresses) -> Flag:
    address = _ADDRESS_ATTRIBUTE.search(written)
    if address and not addresses.numbers(address[1]):
        return unretrieved(address[1])
    return _not_allowed(written)


def _as_code(text: str, tag: Element) -> Edit:
    """A tag without its partner is only being named, as in "add an <input>" or "a List<String>"."""
    type_name = _TYPE_NAME.search(text, max(0, tag.start - 40), tag.start)
    start = type_name.start() if type_name else tag.start
    written = text[start : tag.end]
    # New backticks would join those beside them, or be escaped.
    neighbours = text[max(0, start - 1) : start] + text[tag.end : tag.end + 1]
    if re.search(r"[`\\<>]", neighbours) or "\n" in written:
        return Edit(tag.start, tag.start + 1, "&lt;")
    return Edit(start, tag.end, f"`{written}`")
