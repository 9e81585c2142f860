"""Taking the marks out of Markdown without touching its code, in linear time.

This runs on every snippet of a plain search and on pages of megabytes, where a full parser costs too much. The tests
hold its reading of fences, code spans and links to markdown-it's. What it is unsure of, it leaves as it is.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from searchport.util.markdown_links import CODE_SPAN, LINK_TARGET, as_labels, unlink

# For listing links and images. The groups are "!" or "", the label and the address.
MARKDOWN_LINK = re.compile(
    r"(!?) (?<!\\) \[ ( (?: [^\[\]\\\n]++ | \\. | \\?\n(?!\n) | \[ [^\[\]\n]*+ \] (?!\() )*+ ) \]" + LINK_TARGET,
    re.VERBOSE,
)

# A fence may stand in a quotation or a list item. After backticks, a further backtick makes it a code span.
_OPENING_FENCE = re.compile(
    r"^(?P<prefix>(?:[ \t>]++|[-*+][ \t]|\d{1,9}+[.)][ \t])*+)(?P<fence>`{3,}+(?!.*`)|~{3,}+).*+\n?", re.MULTILINE
)
_BARE_FENCE = r"(?P<prefix>[ \t>]*+)(?P<fence>`{3,}+|~{3,}+)[ \t]*+$"
_CLOSING_FENCE = re.compile(f"^{_BARE_FENCE}", re.MULTILINE)
_CLOSING_FENCE_OR_END_OF_QUOTE = re.compile(rf"^(?:{_BARE_FENCE}|(?![ \t]*+>))", re.MULTILINE)
# Indented lines are code only after a plain paragraph or a heading. After a list item they carry that item on.
_INDENTED_CODE = re.compile(
    r"^(?![-*+][ \t]|\d{1,9}+[.)][ \t])\S.*+\n(?:[ \t]*+\n)++(?P<code>(?: {4}|\t).*+(?:\n++(?: {4}|\t).*+)*+)",
    re.MULTILINE,
)
# Stands for a code span while the text around it is changed.
_PLACEHOLDER = "\0"
_NUMBERED_PLACEHOLDER = re.compile(r"\0(\d+)\0")

_LINE_MARKS = re.compile(
    r"""
    ^[ \t]*+ (?:
        [-|:\ ]{4,}+$ | ---$                                # a rule, or the line under a table's header
      | (?: >(?:[ ]|$|(?=>)) | [*-][ ] | \#{1,6}[ ] )++     # quotation, list and heading marks
      | \\(?=[-\#`~><\[=_*])                                # the escape of a line that only looks like one
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# Not inside a word, where it is more likely to be arithmetic, as in 2**a**b.
_BOLD = re.compile(r"\*\*(?<![A-Za-z0-9]\*\*)(?=\S)([^*\n]{1,300}+)(?<=\S)\*\*")
# What is left of a code block in an extract whose lines have been run together.
_STRAY_FENCE = re.compile(r"```(?<![\\`]```)`*+\w*+")
_TABLE_ROW = re.compile(r"^\|.*+", re.MULTILINE)
# The backslash in text that only looks like a link or a tag: a[i]\(x), \<div>.
_ESCAPE_IN_LINE = re.compile(r"(?<=\])\\(?=\()|\\(?=<[A-Za-z!])")


class _Code(NamedTuple):
    """A code block: where it stands with its fences, and its text without them."""

    start: int
    end: int
    text: str


def from_markdown(markdown: str) -> str:
    """The text without Markdown's marks. Code loses only its fences or backticks."""
    return _outside_code(markdown, _plain_prose, keep_code_marks=False)


def without_links(markdown: str) -> str:
    """Markdown with each link and image reduced to its label."""
    if "](" not in markdown:
        return markdown
    return _outside_code(markdown, lambda prose: unlink(prose).text, keep_code_marks=True)


def _plain_prose(prose: str) -> str:
    prose = _STRAY_FENCE.sub("", prose)
    # Before the links go, or a label that begins with "# " would be taken for a heading.
    prose = _LINE_MARKS.sub("", prose)
    prose = as_labels(prose)
    if "\\|" in prose:
        prose = _TABLE_ROW.sub(lambda row: row[0].replace("\\|", "|"), prose)
    if "\\" in prose:
        prose = _ESCAPE_IN_LINE.sub("", prose)
    return _BOLD.sub(r"\1", prose)


def _outside_code(markdown: str, change: Callable[[str], str], *, keep_code_marks: bool) -> str:
    """The Markdown with `change` applied to all but its code."""
    markdown = markdown.replace(_PLACEHOLDER, "")
    pieces = []
    position = 0
    for code in _code_blocks(markdown):
        pieces.append(_outside_spans(markdown[position : code.start], change, keep_code_marks))
        pieces.append(markdown[code.start : code.end] if keep_code_marks else code.text)
        position = code.end
    pieces.append(_outside_spans(markdown[position:], change, keep_code_marks))
    return "".join(pieces)


def _outside_spans(prose: str, change: Callable[[str], str], keep_backticks: bool) -> str:
    """Code spans are swapped for placeholders, and not cut out, because a link's label may hold one."""
    if "`" not in prose:
        return change(prose)
    spans: list[str] = []

    def set_aside(span: re.Match[str]) -> str:
        code = span["code"]
        if code is None:
            return span[0]
        # One space on each side only keeps the code's own backticks apart from the span's.
        if code.startswith(" ") and code.endswith(" ") and code.strip():
            code = code[1:-1]
        spans.append(span[0] if keep_backticks else code)
        return f"{_PLACEHOLDER}{len(spans) - 1}{_PLACEHOLDER}"

    changed = change(CODE_SPAN.sub(set_aside, prose))
    return _NUMBERED_PLACEHOLDER.sub(lambda number: spans[int(number[1])], changed)


def _code_blocks(markdown: str) -> Iterator[_Code]:
    """The fenced and the indented blocks, in order."""
    has_fences = "```" in markdown or "~~~" in markdown
    position = 0
    while True:
        opening = _OPENING_FENCE.search(markdown, position) if has_fences else None
        prose_end = opening.start() if opening else len(markdown)
        for indented in _INDENTED_CODE.finditer(markdown, position, prose_end):
            yield _Code(*indented.span("code"), indented["code"])
        if opening is None:
            return
        block = _fenced_block(markdown, opening)
        yield block
        position = block.end


def _fenced_block(markdown: str, opening: re.Match[str]) -> _Code:
    """The block that a fence opens. One that is never closed runs to the end of its quotation, or of the text."""
    prefix, fence = opening.group("prefix", "fence")
    quote_depth = prefix.count(">")
    max_indent = len(prefix.expandtabs(4)) + 3
    endings = _CLOSING_FENCE_OR_END_OF_QUOTE if quote_depth else _CLOSING_FENCE
    body_end = end = len(markdown)
    for line in endings.finditer(markdown, opening.end()):
        if line["fence"] is None:
            # The newline before this line is no part of the block.
            body_end = line.start()
            end = body_end - 1 if markdown[body_end - 1] == "\n" else body_end
            break
        # A fence that is shorter, of the other kind, or quoted or indented further is part of the code.
        is_in_line = line["prefix"].count(">") == quote_depth and len(line["prefix"].expandtabs(4)) <= max_indent
        if is_in_line and line["fence"].startswith(fence):
            body_end, end = line.span()
            break

    body = markdown[opening.end() : body_end].removesuffix("\n")
    if prefix:
        # Each line loses as much indentation and quotation as the fence has.
        marks = " \t>" if quote_depth else " \t"
        width = len(prefix)
        body = "\n".join(line[:width].lstrip(marks) + line[width:] for line in body.split("\n"))
    return _Code(opening.start(), end, body)
