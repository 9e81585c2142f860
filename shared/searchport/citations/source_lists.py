"""Removing the list of sources that a model wrote, since the report's own is built from what was retrieved."""

import re
from collections.abc import Iterator, Sequence

from searchport.citations.addresses import Addresses, written_urls
from searchport.citations.drafts import Edit, Flag, Source, lines, prose
from searchport.citations.references import citations, missing
from searchport.util.text import clip, one_line

_NAME = (
    r"(?:(?:list of|key|cited|selected|main|verwendete) )?(?:sources?|references?|citations|bibliography|works cited"
    r"|footnotes|endnotes|further reading|links|quellen?(?:verzeichnis|angaben)?|literatur(?:verzeichnis)?|referenzen"
    r"|einzelnachweise|références|bibliographie|fuentes|referencias|fontes|fonti|источники|참고 ?문헌|출처"
    r"|[参參]考(?:文[献獻]|[资資]料|[来來]源|链接|リンク)?|(?:[资資]料|信息|引用)?[来來]源|引用(?:文献)?|出典|情報源|ソース)"
    r"(?: (?:cited|used|consulted|list)|一覧|列表)?"
)
_TITLE = re.compile(
    rf"[\W\d_]*+(?:[一二三四五六七八九十]、)?{_NAME}(?: ?(?:and|und|&|/) ?{_NAME})?[\W_]*+", re.IGNORECASE
)
_ITEM = re.compile(r"\s*+(?:[-*+•] |(\d{1,3})[.)、] ?|\|)\s*+")
_DEFINED = re.compile(r"[-*+> \t]*+\[\^?\d{1,3}\]:")
_PUBLISHED = re.compile(r"\((?:\d{4}|n\.d\.)\)|, \d{4}\.?$")
_RULE = re.compile(r"\s*+[-=*_]{3,}\s*+")


class SourceLists:
    def __init__(self, sources: Sequence[Source], addresses: Addresses) -> None:
        self._known = {source.n for source in sources}
        self._titles = [source.title.casefold() for source in sources if source.title]
        self._addresses = addresses

    def corrections(self, text: str) -> Iterator[Edit]:
        rows = [(start, line) for start, line in lines(prose(text)) if line.strip() and not _RULE.fullmatch(line)]
        index = 0
        while index < len(rows):
            titled = bool(_TITLE.fullmatch(rows[index][1])) and not re.match(r"\s*[-*+] |.*[\[【]", rows[index][1])
            belongs = self._is_entry if titled else self._is_entry_anywhere
            first = end = index + titled
            while end < len(rows) and belongs(rows[end][1]):
                end += 1
            if end > first or (titled and end == len(rows)):
                yield self._removal(text, rows[index:end], rows[end][0] if end < len(rows) else len(text))
            index = max(end, index + 1)

    def _removal(self, text: str, rows: list[tuple[int, str]], end: int) -> Edit:
        start = rows[0][0]
        flags = [Flag("source_list", clip(one_line(text[start:end]), 200), "the model wrote its own list of sources")]
        flags += [flag for at, line in rows for flag in self._inventions(text[at : at + len(line)])]
        return Edit(len(text[:start].rstrip()) if end == len(text) else start, end, "", tuple(flags))

    def _inventions(self, line: str) -> Iterator[Flag]:
        item, cited = _ITEM.match(line), next(citations(line), None)
        label = line[cited.start : cited.end] if cited else f"[{item[1]}]" if item and item[1] else ""
        if any(not each.exists(self._known) for each in citations(label)):
            yield missing(label)
            label = ""
        for _, url in written_urls(line):
            yield from self._addresses.mismatch(label, url)

    def _is_entry(self, line: str) -> bool:
        """Under a title such as "Sources", a line that makes a cited claim shows the section to be a real one."""
        body = _body(line)
        cited = next(citations(body), None)
        if line.startswith("#"):
            return False
        if cited:
            return cited.start == 0 or self._names_a_source(body[: cited.start]) or any(written_urls(body))
        return body != line or any(written_urls(body)) or bool(_PUBLISHED.search(body)) or self._names_a_source(body)

    def _is_entry_anywhere(self, line: str) -> bool:
        body = _body(line)
        cited = next(citations(body), None)
        if not cited or cited.start or not cited.ranges or body[0] not in "[【" or line.lstrip().startswith("|"):
            return False
        rest = body[cited.end :]
        ends_in_url = any(not rest[start + len(url) :].strip(" .>") for start, url in written_urls(rest))
        return bool(_DEFINED.match(line)) or ends_in_url or self._names_a_source(rest)

    def _names_a_source(self, text: str) -> bool:
        name = text.casefold().strip(' *_"“”.:-–—')
        return any(name.startswith(title) and (name == title or name[len(title)] in ',(*"”') for title in self._titles)


def _body(line: str) -> str:
    item = _ITEM.match(line)
    return line[item.end() if item else 0 :].lstrip(" \t*_")
