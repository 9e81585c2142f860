"""Where a report's code, links, images and HTML are, as markdown-it-py reads it.

A report may be shown as plain CommonMark or with GitHub's tables, and the two can disagree: in a table, a bar ends a
code span. So text counts as code only if both say so, and as a link, an image or HTML if either does.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from searchport.citations.drafts import lines

# In `prose`, one of these stands for each character of code, so that positions in the prose are positions in the text.
IN_SPAN = "\x01"
IN_FENCE = "\x02"

# Past this depth the parser skips what is nested, so nothing can be said about it.
_MAX_NESTING = 100
# Backticks round a bare figure are for emphasis, and the figure is still a claim.
_ONLY_A_FIGURE = re.compile(r"`+v?\d[\d.,]*%?`+")

_InlineRule = Callable[[StateInline, bool], bool]


class Markup(Enum):
    CODE_SPAN = auto()
    STRAY_BACKTICKS = auto()
    FENCE = auto()
    LINK = auto()
    AUTOLINK = auto()
    IMAGE = auto()
    DEFINITION = auto()
    HTML = auto()
    HTML_BLOCK = auto()
    TOO_DEEP = auto()


@dataclass(frozen=True)
class Element:
    """A stretch of the text that is markup. Fences, definitions and HTML blocks are whole lines."""

    kind: Markup
    start: int
    end: int
    url: str = ""
    # A link's or an image's text, as it was written.
    label: str = ""


def elements(text: str, *kinds: Markup) -> list[Element]:
    """The elements of these kinds that either dialect finds, in order."""
    found = {each for reading in _readings(text) for each in reading if each.kind in kinds}
    return sorted(found, key=lambda each: (each.start, -each.end, each.kind.value))


def html_blocks(text: str) -> list[Element]:
    """The lines that would pass through as raw HTML. `elements` reads those as paragraphs, to find each tag."""
    if "<" not in text:
        return []
    found = [each for tables in _dialects(text) for each in _parse(text, tables=tables, html_blocks=True)]
    return [each for each in found if each.kind is Markup.HTML_BLOCK]


@lru_cache(maxsize=2)
def prose(text: str) -> str:
    """The text with its code spans and fences hidden. An indented block stays in view: models indent prose too."""
    first, *others = _readings(text)
    shown = list(text)
    for each in set(first).intersection(*others):
        code = text[each.start : each.end]
        if each.kind is Markup.FENCE:
            shown[each.start : each.end] = re.sub(".", IN_FENCE, code)
        elif each.kind is Markup.CODE_SPAN and not _ONLY_A_FIGURE.fullmatch(code):
            shown[each.start : each.end] = re.sub(".", IN_SPAN, code)
    return "".join(shown)


def unclosed_fence(text: str) -> str:
    """The backticks or tildes that would close a fence left open at the end of the text, or ""."""
    if "```" not in text and "~~~" not in text:
        return ""
    for tables in _dialects(text):
        last = _parser(tables=tables, html_blocks=False).parse(f"{text}\n\n# What follows")[-1]
        if last.type == "fence":
            return last.markup
    return ""


def _dialects(text: str) -> tuple[bool, ...]:
    """Whether to read tables. Without a bar in the text, that makes no difference."""
    return (False, True) if "|" in text else (False,)


@lru_cache(maxsize=2)
def _readings(text: str) -> list[list[Element]]:
    return [list(_parse(text, tables=tables, html_blocks=False)) for tables in _dialects(text)]


def _parse(text: str, *, tables: bool, html_blocks: bool) -> Iterator[Element]:
    env: dict[str, Any] = {}
    tokens = _parser(tables=tables, html_blocks=html_blocks).parse(text, env)
    if env.get("too_deep") or any(token.level >= _MAX_NESTING - 1 for token in tokens):
        yield Element(Markup.TOO_DEEP, 0, len(text))

    line_starts = [start for start, _ in lines(text)] + [len(text) + 1]
    # How far the cells of a table's row have been matched to the text.
    cursor = 0
    for token in tokens:
        if token.map is None:
            continue
        start = line_starts[token.map[0]]
        end = line_starts[token.map[1]] - 1
        if token.type == "fence":
            yield Element(Markup.FENCE, start, end)
        elif token.type == "html_block":
            yield Element(Markup.HTML_BLOCK, start, end)
        elif token.type == "definition":
            yield Element(Markup.DEFINITION, start, end, token.meta["url"], token.meta["label"])
        elif token.type == "inline" and token.content:
            positions = _positions(token.content, text, max(start, cursor))
            cursor = positions[-1] + 1
            yield from _inline_elements(token, positions, text)


def _positions(content: str, text: str, start: int) -> list[int]:
    """The position in the text of each character of a block's inline content, which begins at or after `start`.

    The parser gives inline tokens no positions. The content is the block's lines less their indentation, their
    list and quote markers, and in a table the backslash before a bar, so each piece between those is in the text as is.
    """
    positions: list[int] = []
    cursor = start
    for piece in re.split(r"(\n[ \t]*|\|)", content):
        wanted = "\n" if piece.startswith("\n") else piece
        cursor = max(cursor, text.find(wanted, cursor))
        positions += [cursor + min(index, len(wanted) - 1) for index in range(len(piece))]
        cursor += len(wanted)
    return positions


def _inline_elements(block: Token, positions: list[int], text: str) -> Iterator[Element]:
    for token in block.children or ():
        if "kind" not in token.meta:
            continue
        start = positions[token.meta["start"]]
        end = positions[token.meta["end"] - 1] + 1
        url = token.attrGet("href") or token.attrGet("src") or ""
        label = ""
        if "label" in token.meta:
            opening, closing = token.meta["label"]
            label = text[positions[opening] + 1 : positions[closing]]
        yield Element(token.meta["kind"], start, end, str(url), label)


class _Parser(MarkdownIt):
    """Takes every link as it was written. By default, one such as `javascript:` would pass for plain text."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _parser(*, tables: bool, html_blocks: bool) -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": _MAX_NESTING, "inline_definitions": True})
    if tables:
        parser.enable("table")
    if not html_blocks:
        parser.disable("html_block")
    for name, rule, kind in (
        ("backticks", rules_inline.backtick, Markup.CODE_SPAN),
        ("link", rules_inline.link, Markup.LINK),
        ("autolink", rules_inline.autolink, Markup.AUTOLINK),
        ("image", rules_inline.image, Markup.IMAGE),
        ("html_inline", rules_inline.html_inline, Markup.HTML),
    ):
        parser.inline.ruler.at(name, _recording(rule, kind))
    return parser


def _recording(rule: _InlineRule, kind: Markup) -> _InlineRule:
    """The parser's own rule, made to record in its token's `meta` which part of the inline content it matched."""

    def run(state: StateInline, silent: bool) -> bool:
        if state.level >= _MAX_NESTING - 1:
            state.env["too_deep"] = True
        start = state.pos
        earlier_tokens = len(state.tokens)
        if not rule(state, silent):
            return False

        # The text that was pending before the match is pushed first.
        token = next((each for each in state.tokens[earlier_tokens:] if each.type != "text"), None)
        if token is None and kind is Markup.CODE_SPAN and not silent:
            state.push("stray", "", 0).meta.update(kind=Markup.STRAY_BACKTICKS, start=start, end=state.pos)
        elif token:
            token.meta.update(kind=kind, start=start, end=state.pos)
            if kind in (Markup.LINK, Markup.IMAGE):
                opening = state.src.index("[", start)
                token.meta["label"] = (opening, state.md.helpers.parseLinkLabel(state, opening))
        return True

    return run
