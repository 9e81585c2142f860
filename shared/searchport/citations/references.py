"""The ways in which models write a citation, and the removal of those that name no source."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from searchport.citations.addresses import Addresses, unretrieved
from searchport.citations.drafts import NO_SOURCE, Edit, Flag
from searchport.citations.markup import prose

_SOURCE_WORD = (
    r"(?:sources?|refs?\.?|references?|cite|citations?|doc|quellen?|fuentes?|来源|來源|资料|文献|出典|ソース)[:：]? ?#?"
)
_NUMBER = rf"(?:{_SOURCE_WORD}|[\^#S])?\d{{1,3}}"
_NUMBERS = rf"{_NUMBER}(?: ?(?:[-–—~,;，、；&]|,? ?and|und) ?{_NUMBER}){{0,40}}"
# A place within the source, as in 【1:4†source】 or [1, p. 4].
_PLACE = r"(?:(?::\d{1,3})?†[^\[\]【】\n]{0,60}|, ?(?:pp?\.|page|S\.) ?[\d–-]{1,9})?"
# The one group of each form holds its numbers.
_FORMS = (
    # [[1]]
    rf"\[\[({_NUMBERS})\]\]",
    # [1], [2-4], \[1\] and 【1】
    rf"\\?[\[【［〔] ?({_NUMBERS}){_PLACE} ?\\?[\]】］〕]",
    # (see source 1)
    rf"[(（](?:see )?(?={_SOURCE_WORD})({_NUMBERS}){_PLACE}[)）]",
    # "Source 1 says" and "according to source 1"
    r"(?-i:\b(?:Source|Quelle)|(?<=\b(?:in|to|by) )source) (\d{1,2})\b(?![.,]\d| ?%)",
    re.escape(NO_SOURCE),
)
_CITATION = re.compile("|".join(_FORMS), re.IGNORECASE)
_RANGE = re.compile(r"(\d+)(?: ?[-–—~] ?\D{0,12}(\d+))?")
_ENDS_IN_VARIABLE = re.compile(
    r"(?:(?<![\w'’.])[a-z]|[a-z\d]_[a-z\d]+|\b(?:arr|argv|args|[a-z]{2,}\.[a-z]{2,}))\Z", re.ASCII
)
_ASSIGNMENT_OR_ATTRIBUTE = re.compile(r" ?=|\.[a-z_]{2}")
_GAPS_IN_A_RUN = ("", " ", ",", ", ")


@dataclass(frozen=True)
class Citation:
    start: int
    end: int
    ranges: tuple[range, ...]

    def among(self, known: Collection[int]) -> list[int]:
        """Those of the known sources that it cites."""
        return [n for n in known if any(n in numbers for numbers in self.ranges)]

    def exists(self, known: Collection[int]) -> bool:
        """Whether it cites known sources only. A backward range, such as [3-1], does not."""
        return all(len(numbers) > 0 and all(n in known for n in numbers) for numbers in self.ranges)


def citations(text: str) -> Iterator[Citation]:
    """The citations in prose. The mark left by a removed one counts as a citation of nothing."""
    notation_end = -1
    for match in _CITATION.finditer(text):
        ranges = _ranges(match)
        in_square_brackets = bool(ranges) and match[0].startswith("[")
        # The second index of m[1][2] is known by touching the first.
        if in_square_brackets and (match.start() == notation_end or _is_notation(match, ranges)):
            notation_end = match.end()
        else:
            yield Citation(match.start(), match.end(), ranges)


def first_citation(text: str) -> Citation | None:
    return next(citations(text), None)


def no_such_source(written: str) -> Flag:
    return Flag("citation", written, "there is no such source")


def wrong_address(label: str, url: str, addresses: Addresses) -> Flag | None:
    """What is wrong, if anything, with giving this address for a link's text, which may be a citation."""
    numbers = addresses.numbers(url)
    if not numbers:
        return unretrieved(url)
    citation = first_citation(label)
    if citation and not (citation.among(numbers) and citation.exists(numbers)):
        return Flag("citation", f"{label}({url})", f"this is the address of source {numbers[0]}")
    return None


def remove_unknown(text: str, known: Collection[int]) -> Iterator[Edit]:
    """Removes the numbers that name no source. A run of citations left with none becomes a mark."""
    for run in _runs(text):
        flags = tuple(no_such_source(text[each.start : each.end]) for each in run if not each.exists(known))
        if flags:
            kept = sorted({n for each in run for n in each.among(known)})
            replacement = "".join(f"[{n}]" for n in kept) or NO_SOURCE
            yield Edit(run[0].start, run[-1].end, replacement, flags)


def _ranges(match: re.Match[str]) -> tuple[range, ...]:
    if match.lastindex is None:
        return ()
    pairs = _RANGE.findall(match[match.lastindex])
    return tuple(range(int(low), int(high or low) + 1) for low, high in pairs)


def _is_notation(match: re.Match[str], ranges: tuple[range, ...]) -> bool:
    """Whether this is an index such as a[1] or an interval such as [0, 1]."""
    before = match.string[max(0, match.start() - 30) : match.start()]
    follows_a_word = before[-1:].isascii() and before[-1:].isalnum()
    if ranges[0].start == 0:
        is_interval = len(ranges) > 1 or len(ranges[0]) > 1
        return follows_a_word or is_interval
    if not follows_a_word:
        return False
    return bool(_ENDS_IN_VARIABLE.search(before) or _ASSIGNMENT_OR_ATTRIBUTE.match(match.string, match.end()))


def _runs(text: str) -> list[list[Citation]]:
    """The citations, with those that stand side by side grouped together."""
    runs: list[list[Citation]] = []
    for citation in citations(prose(text)):
        if runs and text[runs[-1][-1].end : citation.start] in _GAPS_IN_A_RUN:
            runs[-1].append(citation)
        else:
            runs.append([citation])
    return runs
