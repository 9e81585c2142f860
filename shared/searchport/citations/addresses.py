"""Keeping a report free of links to what was never retrieved, and of anything that loads when it is shown."""

import re
from collections.abc import Iterator, Sequence

from searchport.citations.drafts import NO_LINK, Edit, Flag, Source, prose
from searchport.citations.references import citations
from searchport.util import urls

_CHARACTER = r"[^\s<>\"`|()\[\]\x01\x02“”‘’«»\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]"
_URL = re.compile(
    r"(?:https?://|ftps?://|(?<![a-z\d.])www\.(?=\w)|(?<![\w:/])//(?=[\w-]{1,63}\.\w)"
    r"|(?<![a-z\d.@/-])(?=(?:[a-z\d-]{1,63}\.){1,4}(?-i:com|org|net|gov|edu|io|dev|ai|info|de|cn|jp|uk)/\w))"
    rf"(?:{_CHARACTER}|\({_CHARACTER}*+\))++",
    re.IGNORECASE,
)
_TARGET = r"\(\s*+(<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?:\s++(?:\"[^\"\n]{0,300}\"|'[^'\n]{0,300}'))?\s*+\)"
LINK = re.compile(rf"(!?)\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}")
LINK_TARGET = re.compile(rf"(?<=\]){_TARGET}")
DEFINITION = re.compile(
    r"^[-*+> \t\d.)]*+\[([^\[\]]++)\]:[ \t]*+\n?[> \t]*+"
    r"(?=\S*?[/:.&\\])(\S++)(?:[ \t]++[\"'(].*)?[ \t]*+$\n?",
    re.MULTILINE,
)
TAG = re.compile(r"<(/?)([a-z][a-z\d-]*+)((?:[\s/][^<>]*+)?)>", re.IGNORECASE)
_BY_LABEL = re.compile(r"!?\[([^\[\]]++)\]\[([^\[\]]*+)\]")
_AUTOLINK = re.compile(r"<((?:[a-z][a-z\d+.-]{1,31}:(?!:)|www\.)[^\s<>]*+)>", re.IGNORECASE)
_ADDRESS = re.compile(r"\b(?:href|src|data)\s*=\s*[\"']?([^\s\"']+)", re.IGNORECASE)
_PLAIN_ANCHOR = re.compile(r"<a href=([\"'])[^\s\"']+\1>")
_ACTIVE = (
    "img|image|script|iframe|frame|frameset|object|embed|link|style|meta|base|svg|math|video|audio|source|track|picture"
    "|form|input|applet|body|template|textarea|plaintext|xmp|noscript|title"
)
# What is left of markup too broken to parse, which a renderer may still accept. HTML that opens a line turns off
# Markdown for the lines after it, their code spans included.
_REMNANT = re.compile(
    rf"(?P<tag><(?=(?:{_ACTIVE})(?![\w-])|[!?]|[a-z][\w-]*+\s[^<>]*=\s*+[\"'][^<>]*+<))"
    r"|^[-*+> \t\d.)]*+(?P<block><)(?=/?[a-z][a-z\d-]*+(?![:.+]))(?!(?:a href=[^<>]*+|b|i|em|strong|sup|sub)> ?[^\s<])"
    r"|(?P<image>!)(?=\[)(?!(?:\[[\d^, –-]++\])++(?![\[(])|\[no source\](?![\[(]))"
    r"|(?<=\])(?P<link>\()(?![\w%,.]++(?: [\w%,.]++)++\))",
    re.IGNORECASE | re.MULTILINE,
)
_DEFUSED = {"tag": "&lt;", "block": "&lt;", "image": "", "link": " ("}
_TAG_NAME = re.compile(r"(?<![\\`\x01])<([a-z][a-z\d-]*+) ?/?>(?![<`\x01])", re.IGNORECASE)
_ILLUSTRATION = re.compile(
    r"https?://(?:localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|(?:[a-z\d-]++\.)*?example\.(?:com|net|org))"
    r"(?::\d{1,5})?(?:/.*)?|(?!www\.)\w[\w./-]*+",
    re.IGNORECASE,
)


def written_urls(text: str) -> Iterator[tuple[int, str]]:
    """Each address in the text with its position, less the punctuation or the Chinese that follows it."""
    for match in _URL.finditer(text):
        url = re.sub(r"(?<=[!-.0-<>-^`-~])[^\x00-\u2fff]++$", "", match[0])
        yield match.start(), url.rstrip(".,;:!?'*_~\\") or url


def is_illustration(url: str) -> bool:
    """Whether this is no link to the web: the reader's own machine, an example domain, or a name with no scheme."""
    return _ILLUSTRATION.fullmatch(url) is not None


def unretrieved(url: str) -> Flag:
    return Flag("url", url, "this address was not retrieved")


def _loading(markup: str) -> Flag:
    return Flag("url", markup, "images and HTML are not allowed in a report")


def _key(url: str) -> str:
    url = url.strip("<>").replace("&amp;", "&")
    url = url if "://" in url else f"https://{url}"
    # A browser reads a backslash or a user name differently from the parser here.
    return urls.canonical(url) if urls.tidy(url) and not re.match(r"[^/]*//[^/]*[@\\]", url) else ""


class Addresses:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._numbers: dict[str, list[int]] = {}
        for source in sources:
            if key := _key(source.url):
                self._numbers.setdefault(key, []).append(source.n)

    def numbers(self, url: str) -> list[int]:
        """The sources at this address."""
        return self._numbers.get(_key(url), [])

    def mismatch(self, label: str, url: str) -> tuple[Flag, ...]:
        """What is wrong with giving this address for a link's text or a citation."""
        if not (numbers := self.numbers(url)):
            return (unretrieved(url),)
        cited = next(citations(label), None)
        if cited and not (cited.among(numbers) and cited.exists(numbers)):
            return (Flag("citation", f"{label}({url})", f"this is the address of source {numbers[0]}"),)
        return ()

    def links(self, text: str) -> Iterator[Edit]:
        for match in LINK.finditer(prose(text)):
            image, label, url = match[1], text[match.start(2) : match.end(2)], text[match.start(3) : match.end(3)]
            if next(citations(f"[{label}]"), None) and re.fullmatch(r"[^\[\]]+", label):
                label = f"! [{label}]" if image else f"[{label}]"
            elif not label.strip():
                label = NO_LINK
            if flags := (_loading(url),) if image else self.mismatch(label, url):
                yield Edit(match.start(), match.end(), label, flags)

    def definitions(self, text: str) -> Iterator[Edit]:
        shown, removed = prose(text), set()
        for match in DEFINITION.finditer(shown):
            # A label that is also a citation would make an image of "Yes![1]".
            if not self.numbers(match[2]) or not re.match(r"(?i)(?!no\s+source)[^\W\d]", match[1]):
                removed.add(match[1].casefold())
                yield Edit(match.start(), match.end(), "", (unretrieved(match[2]),))
        for match in _BY_LABEL.finditer(shown):
            if (match[2] or match[1]).casefold() in removed:
                label = text[match.start(1) : match.end(1)]
                yield Edit(match.start(), match.end(), f"[{label}]" if label.isdigit() else label)

    def tags(self, text: str) -> Iterator[Edit]:
        removed: set[str] = set()
        for match in TAG.finditer(prose(text)):
            name, address = match[2].lower(), _ADDRESS.search(match[3])
            if match[1] and name in removed:
                removed.remove(name)
                yield Edit(match.start(), match.end(), "")
            elif "=" in match[3] and not (address and _PLAIN_ANCHOR.fullmatch(match[0]) and self.numbers(address[1])):
                removed.add(name)
                flag = unretrieved(address[1]) if address and not self.numbers(address[1]) else _loading(match[0])
                yield Edit(match.start(), match.end(), "", (flag,))

    def foreign(self, shown: str) -> Iterator[tuple[int, int, str]]:
        """Where the prose has an address that was not retrieved, and the address."""
        found = [(match.start(), match.end(), match[1]) for match in _AUTOLINK.finditer(shown)]
        found += [(start, start + len(url), url) for start, url in written_urls(shown)]
        for start, end, url in found:
            whole = _URL.match(shown, start)
            if not self.numbers(url) and not (whole and self.numbers(whole[0])):
                yield start, end, url

    def bare(self, text: str) -> Iterator[Edit]:
        return (Edit(start, end, NO_LINK, (unretrieved(url),)) for start, end, url in self.foreign(prose(text)))

    def remnants(self, text: str) -> Iterator[Edit]:
        """A tag with no attributes that nothing closes is only being named, so it becomes code."""
        shown = prose(text)
        closed = {tag[2].lower() for tag in TAG.finditer(shown) if tag[1]}
        for match in _REMNANT.finditer(shown):
            kind = str(match.lastgroup)
            target = LINK_TARGET.match(shown, match.start()) if kind == "link" else None
            start, end = match.span(kind)
            tag = _TAG_NAME.match(shown, start)
            if tag and tag[1].lower() not in closed:
                yield Edit(start, tag.end(), f"`{tag[0]}`")
            elif not (target and self.numbers(target[1])):
                markup = tag[0] if tag else text[start : start + 40].partition("\n")[0]
                yield Edit(start, end, _DEFUSED[kind], (_loading(markup),))
