"""Finding an exact string in a page, as a browser's find does."""

import re
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from searchport.pages.document import Document
from searchport.pages.outline import Outline, Place, defines, is_whole

# Stands in for a link's target, so that the target is skipped and every offset stays as it is.
_BLANK = "\0"
_LINK_TARGET = re.compile(r"\]\((?:https?://|mailto:)[^()\s]*+(?:\([^()\s]*+\)[^()\s]*+){0,3}\)")
_MARKS = "*`\\~[^" + _BLANK
# A keyboard has only the first of each.
_LOOKALIKES = ("'’‘ʼ", '"“”„', "-‐‑–—−")
# Only this many matches are weighed for showing, which bounds the work for a string such as "e".
_MOST_WEIGHED = 2000
# A string's first characters are searched for, and only where they stand is the whole of it tried.
_OPENING_CHARS = 12
# The CPU time that one string may waste on such tries, in one pass over the page.
_FALSE_START_SECONDS = 0.5
_CONTEXT_CHARS = 140
_FOLLOWING_CHARS = 700
_LONGEST_TITLE_LINE = 1000
# The last stop of "i.e." or "e.g." ends no sentence.
_SENTENCE_END = re.compile(r"(?<!\.[a-z])[.!?]\s|[。！？]")


class TooRepetitive(Exception):
    """The page nearly has the string in so many places that the search was given up."""


@dataclass(frozen=True)
class Excerpt:
    """A match with the text round it: a stretch of the page's Markdown or, with `trimmed`, of what was left out."""

    start: int
    end: int
    trimmed: bool = False


@dataclass(frozen=True)
class Findings:
    count: int
    # The most telling first: the string's own entry or heading, then whole words, then the rest in page order.
    excerpts: list[Excerpt]


class _Search:
    """A string's characters in order, with Markdown's marks allowed between them.

    A regular expression tries the whole string at each place, and holds the GIL meanwhile. Where both the string and
    the page repeat one character, that takes minutes. So the tries are made from here, where they can be given up.
    """

    def __init__(self, wanted: str, *, any_spacing: bool) -> None:
        pieces = _pieces(wanted, any_spacing=any_spacing)
        self._pattern = re.compile("".join(pieces), re.IGNORECASE)
        # From each mark in a run of them, a second piece would skip over all the rest of the run.
        opening = pieces[:1] if wanted.lstrip().startswith(tuple(_MARKS)) else pieces[:_OPENING_CHARS]
        self._opening = re.compile("".join(opening), re.IGNORECASE)

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        """As `finditer` gives them. Raises `TooRepetitive`."""
        if self._opening == self._pattern:
            return self._pattern.finditer(text)
        return self._tried_one_by_one(text)

    def _tried_one_by_one(self, text: str) -> Iterator[re.Match[str]]:
        position = 0
        wasted = 0.0
        while opening := self._opening.search(text, position):
            started = time.thread_time()
            if match := self._pattern.match(text, opening.start()):
                yield match
                position = match.end()
                continue
            position = opening.start() + 1
            wasted += time.thread_time() - started
            if wasted > _FALSE_START_SECONDS:
                raise TooRepetitive


class Finder:
    def __init__(self, document: Document, outline: Outline) -> None:
        self._outline = outline
        self._markdown = document.markdown
        self._shown = _LINK_TARGET.sub(lambda target: _BLANK * len(target[0]), document.markdown)
        self._trimmed = document.trimmed

    def find(self, wanted: str, most: int) -> Findings:
        """The matches for the strictest reading of the string that has any. Raises `TooRepetitive`."""
        wanted = unicodedata.normalize("NFC", wanted)
        strict = _Search(wanted, any_spacing=False)
        attempts = [
            (strict, self._shown),
            # The string may have been copied with its Markdown, or be a link's target.
            (strict, self._markdown),
            (_Search(re.sub(r"[*`\\~]", "", wanted).strip("# ") or wanted, any_spacing=True), self._shown),
        ]
        for search, text in attempts:
            count = sum(1 for each in (text, self._trimmed) for _ in search.matches(each))
            if count:
                return Findings(count, self._excerpts(search, text, wanted, most))
        return Findings(0, [])

    def _excerpts(self, search: _Search, text: str, wanted: str, most: int) -> list[Excerpt]:
        weighed = [self._weighed(match, wanted) for match in islice(search.matches(text), _MOST_WEIGHED)]
        candidates = [excerpt for _, excerpt in sorted(weighed, key=lambda pair: pair[0])]
        for match in islice(search.matches(self._trimmed), _MOST_WEIGHED):
            candidates.append(Excerpt(*_context(self._trimmed, match), trimmed=True))

        chosen: list[Excerpt] = []
        for excerpt in candidates:
            if len(chosen) == most:
                break
            if not any(_overlap(excerpt, other) or self._only_repeats(excerpt, other) for other in chosen):
                chosen.append(excerpt)
        return chosen

    def _only_repeats(self, excerpt: Excerpt, other: Excerpt) -> bool:
        """Whether trimmed text has no word that the main text's excerpt lacks, as a sidebar's entry has none."""
        if other.trimmed or not excerpt.trimmed:
            return False
        return _words(self._trimmed[excerpt.start : excerpt.end]) <= _words(self._shown[other.start : other.end])

    def _weighed(self, match: re.Match[str], wanted: str) -> tuple[tuple[int, ...], Excerpt]:
        """A match's excerpt, and a key by which the most telling sorts first."""
        text = match.string
        is_part_of_a_word = not is_whole(text, match)
        differs_in_case = match[0] != wanted and match[0].casefold() == wanted.casefold()
        place = self._place_on_line(match.start())
        if place is None:
            start, end = _context(text, match)
            return (2, is_part_of_a_word, differs_in_case), Excerpt(self._with_term_above(start), end)
        excerpt = Excerpt(place.start, self._opening_end(place, match.end()))
        if defines(place.title, match.re):
            # A term that begins with the string is likelier to be its entry than one that only ends with it.
            starts_elsewhere = not match.re.match(place.title)
            return (0, differs_in_case, place.level > 0, starts_elsewhere, len(place.title.partition("(")[0])), excerpt
        return (2 if is_part_of_a_word else 1, is_part_of_a_word, differs_in_case), excerpt

    def _place_on_line(self, offset: int) -> Place | None:
        """The section or entry that the line at this offset opens."""
        # A heading or a term is a short line, so there is no need to look far back.
        nearby = max(0, offset - _LONGEST_TITLE_LINE)
        return self._outline.starting_at(self._markdown.rfind("\n", nearby, offset) + 1 or nearby)

    def _with_term_above(self, start: int) -> int:
        """The start of the term whose definition opens here, since a definition says little without it."""
        if start and self._markdown[start - 1] == "\n":
            above = self._place_on_line(start - 1)
            if above and not above.level and start < above.end:
                return above.start
        return start

    def _opening_end(self, place: Place, at_least: int) -> int:
        """Where the first paragraphs of a section or an entry end."""
        limit = at_least + _FOLLOWING_CHARS
        if place.end <= limit:
            return max(place.end, at_least)
        paragraph = self._shown.rfind("\n\n", at_least + _FOLLOWING_CHARS // 2, limit)
        return paragraph if paragraph > 0 else _word_boundary(self._shown, limit)


def _pieces(wanted: str, *, any_spacing: bool) -> list[str]:
    """For each character of the string, a pattern of it and of what may be skipped before it."""
    pieces: list[str] = []
    for word in wanted.split():
        for position, character in enumerate(word):
            spellings = next((group for group in _LOOKALIKES if character in group), character)
            skipped = re.escape(_MARKS.replace(character, ""))
            if any_spacing or position == 0:
                skipped += r"\s"
            gap = ""
            if pieces:
                # A space in the string needs some gap in the page, unless spacing is being ignored.
                gap = f"[{skipped}]++" if position == 0 and not any_spacing else f"[{skipped}]*+"
            pieces.append(f"{gap}[{re.escape(spellings)}]")
    return pieces


def _context(text: str, match: re.Match[str]) -> tuple[int, int]:
    """The sentence or line that holds a match, or as much of it as is near."""
    earliest = max(0, match.start() - _CONTEXT_CHARS)
    start = text.rfind("\n", earliest, match.start()) + 1
    if not start and earliest:
        sentence = _SENTENCE_END.search(text, earliest, match.start())
        start = sentence.end() if sentence else min(_word_boundary(text, earliest), match.start())

    latest = min(len(text), match.end() + _CONTEXT_CHARS)
    end = text.find("\n", match.end(), latest)
    if end < 0:
        sentences = list(_SENTENCE_END.finditer(text, match.end(), latest))
        end = sentences[-1].end() if sentences and latest < len(text) else _word_boundary(text, latest)
    return start, end


def _word_boundary(text: str, offset: int) -> int:
    """The next break between words, so that no word or link target is cut. Text without spaces is cut anywhere."""
    rest_of_word = re.compile(rf"[!-~{_BLANK}]{{0,300}}").match(text, offset)
    return rest_of_word.end() if rest_of_word else offset


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _LINK_TARGET.sub("", text).casefold()))


def _overlap(one: Excerpt, other: Excerpt) -> bool:
    return one.trimmed == other.trimmed and one.start < other.end and other.start < one.end
