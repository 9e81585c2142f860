"""The ways in which models write a citation, and the removal of those that name no source."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from searchport.citations.drafts import NO_SOURCE, Edit, Flag, prose

_WORD = (
    r"(?:sources?|refs?\.?|references?|cite|citations?|doc|quellen?|fuentes?|来源|來源|资料|文献|出典|ソース)[:：]? ?#?"
)
_ITEM = rf"(?:{_WORD}|[\^#S])?\d{{1,3}}"
_LIST = rf"{_ITEM}(?: ?(?:[-–—~,;，、；&]|,? ?and|und) ?{_ITEM}){{0,40}}"
_PLACE = r"(?:(?::\d{1,3})?†[^\[\]【】\n]{0,60}|, ?(?:pp?\.|page|S\.) ?[\d–-]{1,9})?"
_CITATION = re.compile(
    rf"\[\[({_LIST})\]\]|\\?[\[【［〔] ?({_LIST}){_PLACE} ?\\?[\]】］〕]"
    rf"|[(（](?:see )?(?={_WORD})({_LIST}){_PLACE}[)）]"
    rf"|(?-i:\b(?:Source|Quelle)|(?<=\b(?:in|to|by) )source) (\d{{1,2}})\b(?![.,]\d| ?%)|{re.escape(NO_SOURCE)}",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(\d+)(?: ?[-–—~] ?\D{0,12}(\d+))?")
_VARIABLE = re.compile(r"(?:(?<![\w'’.])[a-z]|[a-z\d]_[a-z\d]+|\b(?:arr|argv|args|[a-z]{2,}\.[a-z]{2,}))\Z", re.ASCII)
_ASSIGNED = re.compile(r" ?=|\.[a-z_]{2}")


@dataclass(frozen=True)
class Citation:
    start: int
    end: int
    ranges: tuple[range, ...]

    def among(self, known: Collection[int]) -> list[int]:
        return [n for n in known if any(n in each for each in self.ranges)]

    def exists(self, known: Collection[int]) -> bool:
        return all(each and all(n in known for n in each) for each in self.ranges)


def citations(text: str) -> Iterator[Citation]:
    """The citations in prose. The mark left by a removed one counts as a citation of nothing."""
    index_end = -1
    for match in _CITATION.finditer(text):
        pairs = _RANGE.findall(match[match.lastindex] if match.lastindex else "")
        ranges = tuple(range(int(low), int(high or low) + 1) for low, high in pairs)
        if match[0][0] == "[" and ranges and (match.start() == index_end or _is_notation(match, ranges)):
            index_end = match.end()
        else:
            yield Citation(match.start(), match.end(), ranges)


def _is_notation(match: re.Match[str], ranges: tuple[range, ...]) -> bool:
    """Whether this is an index such as a[1] or an interval such as [0, 1]."""
    before = match.string[max(0, match.start() - 30) : match.start()]
    attached = before[-1:].isascii() and before[-1:].isalnum()
    if ranges[0].start == 0:
        return attached or len(ranges) > 1 or len(ranges[0]) > 1
    return attached and bool(_VARIABLE.search(before) or _ASSIGNED.match(match.string, match.end()))


def missing(written: str) -> Flag:
    return Flag("citation", written, "there is no such source")


def corrections(text: str, known: Collection[int]) -> Iterator[Edit]:
    """Removes the numbers that name no source. A run of citations left with none becomes a mark."""
    for run in _runs(text):
        flags = tuple(missing(text[each.start : each.end]) for each in run if not each.exists(known))
        if flags:
            kept = sorted({n for each in run for n in each.among(known)})
            yield Edit(run[0].start, run[-1].end, "".join(f"[{n}]" for n in kept) or NO_SOURCE, flags)


def _runs(text: str) -> Iterator[list[Citation]]:
    numbered, run, end = [], 0, 0
    for each in citations(prose(text)):
        run += text[end : each.start] not in ("", " ", ",", ", ")
        numbered.append((run, each))
        end = each.end
    return ([each for _, each in group] for _, group in groupby(numbered, key=lambda pair: pair[0]))
