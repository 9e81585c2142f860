"""Removing the list of sources that a model wrote, since the report's own is built from what was retrieved."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from searchport.citations.addresses import Addresses, written_urls
from searchport.citations.drafts import Edit, Flag, Source, lines
from searchport.citations.markup import prose
from searchport.citations.references import citations, first_citation, no_such_source, wrong_address
from searchport.util.text import clip, one_line

_LIST_NAME = (
    r"(?:(?:list of|key|cited|selected|main|verwendete) )?(?:sources?|references?|citations|bibliography|works cited"
    r"|footnotes|endnotes|further reading|links|quellen?(?:verzeichnis|angaben)?|literatur(?:verzeichnis)?|referenzen"
    r"|einzelnachweise|références|bibliographie|fuentes|referencias|fontes|fonti|источники|참고 ?문헌|출처"
    r"|[参參]考(?:文[献獻]|[资資]料|[来來]源|链接|リンク)?|(?:[资資]料|信息|引用)?[来來]源|引用(?:文献)?|出典|情報源|ソース)"
    r"(?: (?:cited|used|consulted|list)|一覧|列表)?"
)
_TITLE = re.compile(
    rf"[\W\d_]*+(?:[一二三四五六七八九十]、)?{_LIST_NAME}(?: ?(?:and|und|&|/) ?{_LIST_NAME})?[\W_]*+", re.IGNORECASE
)
_BULLET_OR_BRACKET = re.compile(r"\s*[-*+] |.*[\[【]")
_ITEM_MARKER = re.compile(r"\s*+(?:[-*+•] |(?P<number>\d{1,3})[.)、] ?|\|)\s*+")
_FOOTNOTE_DEFINITION = re.compile(r"[-*+> \t]*+\[\^?\d{1,3}\]:")
_PUBLICATION_YEAR = re.compile(r"\((?:\d{4}|n\.d\.)\)|, \d{4}\.?$")
_HORIZONTAL_RULE = re.compile(r"\s*+[-=*_]{3,}\s*+")


class _Line(NamedTuple):
    start: int
    text: str


class SourceLists:
    def __init__(self, sources: Sequence[Source], addresses: Addresses) -> None:
        self._known = {source.n for source in sources}
        self._titles = [source.title.casefold() for source in sources if source.title]
        self._addresses = addresses

    def remove(self, text: str) -> Iterator[Edit]:
        """Removes each run of entries, with its title if it has one, and a title that ends the report."""
        rows = [_Line(*row) for row in lines(prose(text))]
        rows = [row for row in rows if row.text.strip() and not _HORIZONTAL_RULE.fullmatch(row.text)]
        index = 0
        while index < len(rows):
            titled = _is_title(rows[index].text)
            if titled:
                first_entry = index + 1
                is_entry = self._is_entry_under_a_title
            else:
                first_entry = index
                is_entry = self._is_entry_anywhere
            end = first_entry
            while end < len(rows) and is_entry(rows[end].text):
                end += 1

            ends_the_report = end == len(rows)
            if ends_the_report and (titled or end > first_entry):
                start = len(text[: rows[index].start].rstrip())
                yield Edit(start, len(text), "", self._flags(text, rows[index:]))
            elif end > first_entry:
                yield Edit(rows[index].start, rows[end].start, "", self._flags(text, rows[index:end]))
            index = max(end, index + 1)

    def _flags(self, text: str, rows: list[_Line]) -> tuple[Flag, ...]:
        written = [text[row.start : row.start + len(row.text)] for row in rows]
        excerpt = clip(one_line(" ".join(written)), 200)
        flags = [Flag("source_list", excerpt, "the model wrote its own list of sources")]
        for line in written:
            flags += self._inventions(line)
        return tuple(flags)

    def _inventions(self, line: str) -> Iterator[Flag]:
        """The number and the addresses in an entry that do not match what was retrieved."""
        label = _label(line)
        if any(not citation.exists(self._known) for citation in citations(label)):
            yield no_such_source(label)
            label = ""
        for _, url in written_urls(line):
            flag = wrong_address(label, url, self._addresses)
            if flag:
                yield flag

    def _is_entry_under_a_title(self, line: str) -> bool:
        """Under a title such as "Sources", a line that makes a cited claim shows the section to be a real one."""
        if line.startswith("#"):
            return False
        body = _without_marker(line)
        if any(written_urls(body)):
            return True
        citation = first_citation(body)
        if citation:
            return citation.start == 0 or self._names_a_source(body[: citation.start])
        is_list_item = body != line
        return is_list_item or bool(_PUBLICATION_YEAR.search(body)) or self._names_a_source(body)

    def _is_entry_anywhere(self, line: str) -> bool:
        """With no title above it, an entry opens with its number, then is a footnote, an address or a page's name."""
        body = _without_marker(line)
        if line.lstrip().startswith("|") or not body.startswith(("[", "【")):
            return False
        citation = first_citation(body)
        if citation is None or citation.start > 0 or not citation.ranges:
            return False
        rest = body[citation.end :]
        ends_in_url = any(not rest[start + len(url) :].strip(" .>") for start, url in written_urls(rest))
        return bool(_FOOTNOTE_DEFINITION.match(line)) or ends_in_url or self._names_a_source(rest)

    def _names_a_source(self, text: str) -> bool:
        """Whether the text is a source's title, perhaps with details after it."""
        name = text.casefold().strip(' *_"“”.:-–—')
        after_titles = (name.removeprefix(title) for title in self._titles if name.startswith(title))
        return any(not rest or rest[0] in ',(*"”' for rest in after_titles)


def _is_title(line: str) -> bool:
    return bool(_TITLE.fullmatch(line)) and not _BULLET_OR_BRACKET.match(line)


def _label(entry: str) -> str:
    """The citation by which an entry is numbered, or ""."""
    citation = first_citation(entry)
    if citation:
        return entry[citation.start : citation.end]
    marker = _ITEM_MARKER.match(entry)
    if marker and marker["number"]:
        return f"[{marker['number']}]"
    return ""


def _without_marker(line: str) -> str:
    marker = _ITEM_MARKER.match(line)
    if marker:
        line = line[marker.end() :]
    return line.lstrip(" \t*_")
