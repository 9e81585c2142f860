"""What every check of a report works with: the sources, the text with its code hidden, and corrections to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

UNVERIFIED = "[unverified]"
NO_SOURCE = "[no source]"
NO_LINK = "[link removed]"
MARK = "|".join(map(re.escape, (UNVERIFIED, NO_SOURCE, NO_LINK)))

# Stand-ins, one per hidden character, so that positions in the prose are positions in the text.
SPAN, FENCED = "\x01", "\x02"

_FENCE = re.compile(r"( *(?:[-*+] +|\d{1,3}[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})")
_TICKS = re.compile(r"\\.|`+")
_ONLY_A_FIGURE = re.compile(r"v?\d[\d.,]*%?")


@dataclass(frozen=True)
class Source:
    n: int
    title: str
    url: str
    text: str


@dataclass(frozen=True)
class Flag:
    kind: str
    text: str
    reason: str


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str
    flags: tuple[Flag, ...] = ()


def edited(text: str, edits: Iterable[Edit]) -> tuple[str, list[Flag]]:
    """The corrected text and the reasons. Of two edits that overlap, the first is made."""
    parts: list[str] = []
    flags: list[Flag] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start >= done:
            # A bracket that touches a parenthesis would become a link.
            gap = " " if edit.text.endswith("]") and text.startswith("(", edit.end) else ""
            parts += [text[done : edit.start], edit.text, gap]
            flags += edit.flags
            done = edit.end
    return "".join([*parts, text[done:]]), flags


def blanked(pattern: re.Pattern[str], text: str, filler: str = " ") -> str:
    return pattern.sub(lambda match: filler * len(match[0]), text)


def lines(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.split("\n"):
        yield start, line
        start += len(line) + 1


def prose(text: str) -> str:
    """The text with its code hidden. What a renderer might not take for code stays in view."""
    shown, stray = [], False
    for line, fence, _ in _fenced(text):
        stray = stray and not fence and bool(line.strip())
        if fence:
            line = FENCED * len(line)
        elif "`" in line and not stray:
            line, stray = _without_spans(line)
        shown.append(line)
    return "\n".join(shown)


def closed(text: str) -> str:
    """The text with its last fence closed, since an open one would swallow whatever is added after it."""
    # With a bar in it, a fence's first line may be shown as a table's heading, and the code after it as prose.
    text = "\n".join(line.replace("|", " ") if _FENCE.match(line) else line for line in text.split("\n"))
    *_, (_, _, missing) = _fenced(text)
    return f"{text}\n{missing}" if missing else text


def _fenced(text: str) -> Iterator[tuple[str, bool, str]]:
    """Each line, whether it belongs to a fenced block, and the line that would close the block after it."""
    indent, fence = "", ""
    for line in text.split("\n"):
        body = line.strip()
        if fence and (not body or line.startswith(indent)):
            fence = "" if body.startswith(fence) and not body.strip(fence[0]) else fence
            yield line, True, fence and indent + fence
        else:
            match = _FENCE.match(line)
            indent, fence = (" " * len(match[1]), match[2]) if match else ("", "")
            yield line, bool(match), indent + fence


def _without_spans(line: str) -> tuple[str, bool]:
    """Also says whether a backtick is left open: it may pair with one on a later line."""
    parts: list[str] = []
    done = position = 0
    while opening := _TICKS.search(line, position):
        position = opening.end()
        if opening[0][0] != "`":
            continue
        closing = re.compile(f"(?<!`){opening[0]}(?!`)").search(line, position)
        if not closing:
            return "".join([*parts, line[done:]]), True
        code, position = line[position : closing.start()], closing.end()
        # In a table a bar ends the cell, and the span with it.
        if not _ONLY_A_FIGURE.fullmatch(code) and not ("|" in code and re.search(r"<\w|!\[|\]\(", code)):
            parts += [line[done : opening.start()], SPAN * (position - opening.start())]
            done = position
    return "".join([*parts, line[done:]]), False
