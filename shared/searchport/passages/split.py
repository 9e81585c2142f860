"""Cutting a Markdown page into passages along its structure."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import groupby
from math import ceil
from typing import NamedTuple

from searchport.passages.old_blocks import Block, blocks
from searchport.util.text import CJK, clip, from_markdown, one_line, word_count

# Bounds text with few spaces (Thai, base64, minified JSON), and is loose enough for indented code and links.
CHARS_PER_WORD = 15
_MAX_TITLE_CHARS = 120
# Past this, the rest of a page has no paths: a million one-line passages would not fit in memory.
MAX_HEADINGS = 20_000

_ITEM = re.compile(r"\n(?=[ \t]{0,12}(?:[-*+]|\d{1,9}[.)]) )")
_SENTENCE = re.compile(r"""(?<!\b[A-Z])[.!?…؟।][)\]"'”’*]{0,3}\s(?![a-z])|[。！？][”」』）]?""")
_LINE = re.compile(r"\n")
_CLAUSE = re.compile(r"[,;:|]\s|[，；、]")
_SPACE = re.compile(r"\s")
_PROSE_BREAKS = (_ITEM, _SENTENCE, _LINE, _CLAUSE, _SPACE)
_LINE_BREAKS = (_LINE, _SENTENCE, _CLAUSE, _SPACE)
_LOOKAHEAD_CHARS = 24
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")


@dataclass(frozen=True)
class Passage:
    id: str
    text: str
    section_path: tuple[str, ...]


class _Room(NamedTuple):
    words: int
    chars: int

    def holds(self, text: str) -> bool:
        return len(text) <= self.chars and word_count(text) <= self.words

    def less(self, text: str) -> "_Room":
        """What is left beside the text and a blank line."""
        return _Room(self.words - word_count(text), self.chars - len(text) - 2)

    def is_cramped(self, whole: "_Room") -> bool:
        """Whether a repeated header or fence would take up most of every passage."""
        return self.words * 4 < whole.words or self.chars * 4 < whole.chars

    def reach(self, text: str, start: int) -> int:
        """Where the longest run from `start` that fits ends."""
        words = re.compile(rf"(?:\s*(?:[{CJK}]{{1,2}}|[^\s{CJK}]+)){{0,{self.words}}}\s*")
        return next(words.finditer(text, start, start + self.chars)).end()


def split(markdown: str, max_words: int = 200) -> list[Passage]:
    """The whole page in order. A heading opens its section's first passage, and is in the path of them all."""
    if max_words < 1:
        raise ValueError("max_words must be at least 1")
    room = _Room(max_words, max_words * CHARS_PER_WORD)
    seen: Counter[str] = Counter()
    return [
        Passage(_new_id(text, path, seen), text, path)
        for path, section in _sections(blocks(markdown))
        for text in _packed(_pieces(section, room), room)
    ]


def _new_id(text: str, path: tuple[str, ...], seen: Counter[str]) -> str:
    digest = blake2b("\n".join((*path, text)).encode(errors="replace"), digest_size=4).hexdigest()
    seen[digest] += 1
    return digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"


def _sections(page: Iterator[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """Each section's path and blocks. A heading that leads straight to a deeper one goes with that one."""
    titles: dict[int, str] = {}
    section: list[Block] = []
    headings = 0
    for block in page:
        headings += block.kind == "heading"
        if headings > MAX_HEADINGS:
            yield _path(titles), section
            titles, section = {}, [block, *page]
            break
        if block.kind == "heading":
            if section and not 0 < section[-1].level < block.level:
                yield _path(titles), section
                section = []
            titles = {level: title for level, title in titles.items() if level < block.level}
            titles[block.level] = _plain_title(block.title)
        section.append(block)
    yield _path(titles), section


def _path(titles: dict[int, str]) -> tuple[str, ...]:
    return tuple(filter(None, titles.values()))


def _plain_title(title: str) -> str:
    title = from_markdown(one_line(title[:1000])).rstrip("¶ ")
    unclosed = title.rstrip("#")
    return clip(unclosed.rstrip() if unclosed.endswith(" ") else title, _MAX_TITLE_CHARS)


def _pieces(section: list[Block], room: _Room) -> Iterator[str]:
    """The section in pieces that each fit."""
    for block in _with_headings_joined(section):
        if room.holds(block.text):
            yield block.text
        elif block.kind == "code":
            yield from _cut_code(block, room)
        elif block.kind == "table":
            yield from _cut_table(block.text, room)
        else:
            yield from _cut(block.text, room, _PROSE_BREAKS)


def _with_headings_joined(section: list[Block]) -> list[Block]:
    """Headings become part of the paragraph under them, so that a full one does not leave them alone."""
    for count, block in enumerate(section, 1):
        if block.kind == "prose":
            return [Block("prose", "\n\n".join(part.text for part in section[:count])), *section[count:]]
        if block.kind != "heading":
            break
    return section


def _packed(pieces: Iterable[str], room: _Room) -> Iterator[str]:
    """Joins neighbours for as long as they fit."""
    group: list[str] = []
    words = chars = 0
    for piece in pieces:
        count = word_count(piece)
        if group and (words + count > room.words or chars + len(piece) > room.chars):
            yield "\n\n".join(group)
            group, words, chars = [], 0, 0
        group.append(piece)
        words, chars = words + count, chars + len(piece) + 2
    if group:
        yield "\n\n".join(group)


def _cut_code(block: Block, room: _Room) -> Iterable[str]:
    opening, _, rest = block.text.partition("\n")
    body, _, last = rest.rpartition("\n")
    code = body if last.strip() == block.fence.strip() else rest
    inner = room.less(f"{opening}\n{block.fence}")
    if inner.is_cramped(room) or not code.strip():
        return _cut(block.text, room, _LINE_BREAKS)
    return (f"{opening}\n{part}\n{block.fence}" for part in _cut(code, inner, _LINE_BREAKS))


def _cut_table(table: str, room: _Room) -> Iterator[str]:
    """Rows under a repeated header. A row that fits only without the header goes without it."""
    lines = table.split("\n")
    header = "\n".join(lines[:2])
    inner = room.less(header)
    if inner.is_cramped(room):
        yield from _cut(table, room, _LINE_BREAKS)
        return
    runs = groupby(lines[2:], key=lambda row: not inner.holds(row) and room.holds(row))
    for number, (wide, rows) in enumerate(runs):
        if wide:
            yield from rows if number else (header, *rows)
        else:
            yield from (f"{header}\n{part}" for part in _cut("\n".join(rows), inner, _LINE_BREAKS))


def _cut(text: str, room: _Room, breaks: tuple[re.Pattern[str], ...]) -> Iterator[str]:
    """Parts of about equal size, each ending at the best kind of break within its reach."""
    start = 0
    while start < len(text):
        end = room.reach(text, start)
        if end < len(text):
            end = _best_break(text, start, end, breaks)
        if part := text[start:end].rstrip():
            yield _LEADING_BLANK_LINES.sub("", part)
        start = end


def _best_break(text: str, start: int, reach: int, breaks: tuple[re.Pattern[str], ...]) -> int:
    left = len(text) - start
    aim = start + left // ceil(left / (reach - start))
    for pattern in breaks:
        ends = (found.end() for found in pattern.finditer(text, start, reach + _LOOKAHEAD_CHARS))
        if within := [end for end in ends if end <= reach]:
            return min(within, key=lambda end: abs(end - aim))
    return reach
