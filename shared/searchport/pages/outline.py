"""The places in a page that can be named: sections, defined terms and anchors."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from searchport.pages.document import Document
from searchport.passages.blocks import headings, plain_title
from searchport.util.text import folded

# No real page has as many. Each costs a few hundred bytes, and a page of nothing else could have a million.
MAX_SECTIONS = 50_000

# The HTML reader writes a definition list's term as a list item that is bold from end to end.
_TERM = re.compile(r"^([ >]*+)- \*\*(.+)\*\*$", re.MULTILINE)
_LINE_WITH_TEXT = re.compile(r"^([ >]*+)\S", re.MULTILINE)
_LABEL = r"(?:(?:section|chapter|appendix|part|annex|article|sec\.?|ch\.?|§) ?)"
_NUMBER = r"((?:\d+|[a-z](?=\.\d))(?:\.\d+)*)"
_NUMBERED = re.compile(rf"{_LABEL}?{_NUMBER}[.):]?(?: (.*))?|{_LABEL}([a-z]|[ivxl]+)[.):]?(?: (.*))?")
# GitHub, and the sites that copy it, put this before every id and take it off with a script.
_ID_PREFIX = "user-content-"
_LEAD_IN_CHARS = 300
# Past this depth, numbers nest a section no further.
_DEEPEST = 10
# A longer run of bold items is a plain list. Following it to its end from each item would take quadratic time.
_MOST_TERMS_FOR_A_DEFINITION = 50
_MOST_ENTRIES_OF_A_NAME = 2000


@dataclass(frozen=True)
class Place:
    """A stretch of a page's Markdown: a heading with its subsections, or a term with its definition."""

    title: str
    # A heading's depth. A term, or a spot that only an anchor names, has none.
    level: int
    start: int
    end: int


class Outline:
    def __init__(self, document: Document) -> None:
        self._text = document.markdown
        self._anchors = document.anchors

    @cached_property
    def sections(self) -> list[Place]:
        """The first `MAX_SECTIONS` headings in page order. A section ends at the next heading that is no deeper.

        Manuals run out of heading levels, so 3.1.2.1 counts as deeper than 3.1.2 even where their levels are equal.
        """
        found = headings(self._text, MAX_SECTIONS)
        ends = [len(self._text)] * len(found)
        levels: list[int] = []
        unclosed: list[int] = []
        for index, heading in enumerate(found):
            while unclosed and found[unclosed[-1]].level >= heading.level:
                if len(unclosed) < _DEEPEST and _is_numbered_under(heading.title, found[unclosed[-1]].title):
                    break
                ends[unclosed.pop()] = heading.offset
            outer_level = levels[unclosed[-1]] if unclosed else 0
            levels.append(max(heading.level, outer_level + 1))
            unclosed.append(index)
        return [
            Place(each.title, level, each.offset, end) for each, level, end in zip(found, levels, ends, strict=True)
        ]

    @cached_property
    def has_sections(self) -> bool:
        return bool(headings(self._text, 1))

    def anchor_of(self, place: Place) -> str | None:
        return self._anchors_by_offset.get(place.start)

    def path_at(self, offset: int) -> tuple[str, ...]:
        """The titles of the sections that hold this offset, outermost first."""
        titles = []
        # Sections of one level never overlap, so only the last to start can hold the offset.
        for sections in self._sections_by_level:
            started = bisect_right(sections, offset, key=lambda section: section.start)
            if started and offset < sections[started - 1].end:
                titles.append(sections[started - 1].title)
        return tuple(filter(None, titles))

    def starting_at(self, line_start: int) -> Place | None:
        """The section or entry that this line opens, if it is a heading or a term."""
        index = bisect_right(self._section_starts, line_start) - 1
        if index >= 0 and self._section_starts[index] == line_start:
            return self.sections[index]
        term = _TERM.match(self._text, line_start)
        return self._entry(term) if term else None

    def at_anchor(self, name: str) -> Place | None:
        """What a #fragment points to."""
        for spelling in (name, unquote(name), _ID_PREFIX + unquote(name)):
            if spelling in self._anchors:
                return self._from(self._anchors[spelling])
        # A Markdown file has no ids, but sites that show it make them from its headings.
        slug = folded(unquote(name))
        return next((section for section in self.sections if slug and folded(section.title) == slug), None)

    def named(self, name: str) -> list[Place]:
        """The places that a caller may mean by a heading's words, its number, an anchor or a term.

        Only the closest kind of match is given, so more than one place means that the name is ambiguous.
        """
        name = name.strip()
        if re.match(r"(?:https?://\S*)?#[^\s#]", name) and (place := self.at_anchor(name.partition("#")[2])):
            return [place]
        # A passage's heading is shown with its marks, and in a PDF with its page.
        words = re.sub(r"^#{1,6} | \(page \d+\)$", "", name)
        matchers = (self._by_title, self._by_number, self._by_anchor, self._by_term, self._by_path, self._by_words)
        for matcher in matchers:
            if places := matcher(words) or matcher(words.strip("\"'`“”")):
                return places
        return []

    def _by_title(self, words: str) -> list[Place]:
        wanted = _normal(words)
        return [each for each in self.sections if wanted in (_normal(each.title), _split_number(each.title)[1])]

    def _by_number(self, words: str) -> list[Place]:
        number, title = _split_number(words)
        numbered = [each for each in self.sections if number and _split_number(each.title)[0] == number]
        # Words after the number only choose among sections that share it, or "2 ways to pay" would name chapter 2.
        return [each for each in numbered if folded(title) in folded(each.title)]

    def _by_anchor(self, words: str) -> list[Place]:
        return [self._from(self._anchors[words])] if words in self._anchors else []

    def _by_term(self, words: str) -> list[Place]:
        for flags in (re.NOFLAG, re.IGNORECASE):
            pattern = re.compile(re.escape(words.removesuffix("()")), flags)
            defining = (term for term in _TERM.finditer(self._text) if defines(plain_title(term[2]), pattern))
            terms = list(islice(defining, _MOST_ENTRIES_OF_A_NAME))
            # The entry of `--follow` is the term that starts with it, and not the example `git log --follow FILE`.
            leading = re.compile(rf"(?:^|, ){pattern.pattern}", flags)
            terms = [term for term in terms if leading.search(plain_title(term[2]))] or terms
            # Several terms can share one definition.
            entries = {entry.end: entry for entry in map(self._entry, reversed(terms))}
            if entries:
                return list(reversed(entries.values()))
        return []

    def _by_path(self, words: str) -> list[Place]:
        *outer, last = words.split(" > ")
        if not outer:
            return []
        wanted = set(map(_normal, outer))
        return [each for each in self._by_title(last) if wanted <= set(map(_normal, self.path_at(each.start)))]

    def _by_words(self, words: str) -> list[Place]:
        """Headings that differ only in punctuation, or else those that hold the words."""
        wanted = folded(words)
        if not wanted or not _split_number(words)[1]:
            return []
        same = [each for each in self.sections if wanted in (folded(each.title), folded(_split_number(each.title)[1]))]
        return same or [each for each in self.sections if _normal(words) in _normal(each.title)]

    def _from(self, offset: int) -> Place:
        """The place that starts at an anchor. Ordinary text runs on to the next heading."""
        if place := self.starting_at(offset):
            return place
        following = bisect_right(self._section_starts, offset)
        if following == len(self.sections):
            return Place("", 0, offset, len(self._text))
        section = self.sections[following]
        # A section often opens with a line above its heading, such as its neighbours' names or a label.
        is_lead_in = section.start - offset <= _LEAD_IN_CHARS
        return Place("", 0, offset, section.end if is_lead_in else section.start)

    def _entry(self, term: re.Match[str]) -> Place:
        """A term with its definition, which is indented under it or under the last of the terms that follow it."""
        indent = len(term[1])
        has_definition = False
        end = len(self._text)
        for count, line in enumerate(_LINE_WITH_TEXT.finditer(self._text, term.end())):
            if len(line[1]) > indent:
                has_definition = True
                continue
            is_fellow_term = len(line[1]) == indent and _TERM.match(self._text, line.start())
            if has_definition or not is_fellow_term or count >= _MOST_TERMS_FOR_A_DEFINITION:
                end = line.start()
                break
        return Place(plain_title(term[2]), 0, term.start(), end)

    @cached_property
    def _section_starts(self) -> list[int]:
        return [section.start for section in self.sections]

    @cached_property
    def _sections_by_level(self) -> list[list[Place]]:
        levels = sorted({section.level for section in self.sections})
        return [[section for section in self.sections if section.level == level] for level in levels]

    @cached_property
    def _anchors_by_offset(self) -> dict[int, str]:
        # Where several point to one line, the first is usually the section's own, and the rest are older names.
        return {offset: name for name, offset in reversed(self._anchors.items())}


def defines(term: str, name: re.Pattern[str]) -> bool:
    """Whether a term's line is the entry of this name, and does not just mention it.

    The name must stand whole, and before any parameters: `open` is defined by "os.open(path)" and by "-o, open",
    but not by "os.fdopen(fd)" or "close(open)".
    """
    for match in name.finditer(term):
        before = term[: match.start()]
        if is_whole(term, match) and "(" not in before and not term[match.end() :].startswith("."):
            return True
    return False


def is_whole(text: str, match: re.Match[str]) -> bool:
    """Whether a match is not part of a longer word or option, as `--all` is of `--all-match`."""
    before = text[max(0, match.start() - 1) : match.start()]
    after = text[match.end() : match.end() + 1]
    return not re.search(r"[A-Za-z0-9_-]", before + after)


def _is_numbered_under(title: str, outer_title: str) -> bool:
    outer_number = _split_number(outer_title)[0]
    return bool(outer_number) and _split_number(title)[0].startswith(f"{outer_number}.")


def _normal(title: str) -> str:
    return " ".join(title.casefold().replace("`", "").split())


def _split_number(title: str) -> tuple[str, str]:
    """A title's section number and its words. The number is "" when it has none."""
    title = _normal(title)
    match = _NUMBERED.fullmatch(title)
    if not match:
        return "", title
    return match[1] or match[3], match[2] or match[4] or ""
