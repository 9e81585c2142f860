"""Finding the web addresses in a text, and telling which of them were retrieved."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from searchport.citations.drafts import Flag, Source
from searchport.util import urls

# No address holds a quotation mark, hidden code, or Chinese or Japanese punctuation.
_URL_CHARACTER = r"[^\s<>\"`|()\[\]\x01\x02“”‘’«»\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]"
_URL = re.compile(
    rf"""
    (?: https?:// | ftps?://
      | (?<![a-z\d.]) www\. (?=\w)
      | (?<![\w:/]) // (?=[\w-]{{1,63}}\.\w)
      # A name with no scheme, if it has a common ending and a path: github.com/owner
      | (?<![a-z\d.@/-]) (?=(?:[a-z\d-]{{1,63}}\.){{1,4}} (?-i:com|org|net|gov|edu|io|dev|ai|info|de|cn|jp|uk) /\w)
    )
    (?: {_URL_CHARACTER} | \( {_URL_CHARACTER}*+ \) )++
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Chinese or Japanese text follows an address with no space. After a slash or "=", it is part of the address.
_TEXT_AFTER_URL = re.compile(r"(?<=[!-.0-<>-^`-~])[^\x00-\u2fff]++$")
_ILLUSTRATION = re.compile(
    r"https?://(?:localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|(?:[a-z\d-]++\.)*?example\.(?:com|net|org))"
    r"(?::\d{1,5})?(?:/.*)?"
    r"|(?!www\.)\w[\w./-]*+",
    re.IGNORECASE,
)
_USER_NAME_OR_BACKSLASH = re.compile(r"[^/]*//[^/]*[@\\]")
_MARKDOWN_SYNTAX = re.compile(r"[\s\\<>\[\]`|]")

# These two blank out markup so that its digits and words are not taken for a claim. What is safe to show is decided by
# the parser, in `sanitize`.
LINK_TARGET = re.compile(
    r"(?<=\])\(\s*+(?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?:\s++(?:\"[^\"\n]{0,300}\"|'[^'\n]{0,300}'))?\s*+\)"
)
TAG = re.compile(r"</?[a-z][a-z\d-]*+(?:[\s/][^<>]*+)?>", re.IGNORECASE)


def written_urls(text: str) -> Iterator[tuple[int, str]]:
    """Each address in the text with its position, less the punctuation or the Chinese that follows it."""
    for match in _URL.finditer(text):
        url = _TEXT_AFTER_URL.sub("", match[0])
        yield match.start(), url.rstrip(".,;:!?'*_~\\") or url


def is_illustration(url: str) -> bool:
    """Whether this is no link to the web: the reader's own machine, an example domain, or a name with no scheme."""
    return _ILLUSTRATION.fullmatch(url) is not None


def markdown_url(url: str) -> str:
    """The same address, with the characters that Markdown would act on percent-encoded."""
    return _MARKDOWN_SYNTAX.sub(lambda match: quote(match[0]), url)


def unretrieved(url: str) -> Flag:
    return Flag("url", url, "this address was not retrieved")


class Addresses:
    """The addresses of a report's sources, under any spelling."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources: dict[str, list[Source]] = {}
        for source in sources:
            key = _key(source.url)
            if key:
                self._sources.setdefault(key, []).append(source)

    def numbers(self, url: str) -> list[int]:
        """The numbers of the sources at this address."""
        return [source.n for source in self._sources.get(_key(url), ())]

    def as_retrieved(self, url: str) -> str:
        """A source's address as it was retrieved, with this spelling's fragment. "" if it is no source's."""
        sources = self._sources.get(_key(url))
        if not sources:
            return ""
        retrieved = markdown_url(sources[0].url)
        if "#" not in url:
            return retrieved
        return f"{retrieved.partition('#')[0]}#{markdown_url(url.partition('#')[2])}"

    def foreign(self, prose: str) -> Iterator[tuple[int, str]]:
        """Each address in the text that was not retrieved, with its position."""
        for start, url in written_urls(prose):
            # A source's address may itself end in what looks like punctuation.
            untrimmed = _URL.match(prose, start)
            if not self.numbers(url) and not (untrimmed and self.numbers(untrimmed[0])):
                yield start, url


def _key(url: str) -> str:
    """The same text for every spelling of one address, or "" for what is no web address."""
    url = url.strip("<>").replace("&amp;", "&")
    if "://" not in url:
        url = f"https://{url}"
    # A browser finds a different host in these than the parser here does.
    if _USER_NAME_OR_BACKSLASH.match(url) or not urls.tidy(url):
        return ""
    return urls.canonical(url)
