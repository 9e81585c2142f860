"""Markdown as it is put together, a line at a time, with the offset of every anchor."""

import re
from dataclasses import dataclass

# Markdown repeats an indent on every line, so without a limit a small, deeply nested page could become vast.
_DEEPEST_INDENT = 12
# Text that would open a heading, a fence, a quotation, an HTML block, a link definition or a rule.
_BLOCK_SYNTAX = re.compile(r"#{1,6}(?: |$)|```(?!.*`)|~~~|>|<(?!https?://)[A-Za-z/!?]|\[[^\]]*+\]:|[-=_* ]++$")


@dataclass(slots=True)
class _Indent:
    """What a list item or a quotation puts before its first line, and before the others."""

    first: str
    rest: str
    started: bool = False


class Lines:
    """Finished lines. Blank lines and list markers are written only once there is text to follow them."""

    def __init__(self) -> None:
        self.anchors: dict[str, int] = {}
        self._lines: list[str] = []
        self._length = 0
        self._indents: list[_Indent] = []
        self._waiting_anchors: list[str] = []
        self._blank_line_due = False
        self._joined = False

    @property
    def count(self) -> int:
        return len(self._lines)

    def text(self) -> str:
        return "\n".join(self._lines)

    def anchor(self, name: str) -> None:
        """Points `name` at the next line to be written."""
        self._waiting_anchors.append(name)

    def separate(self) -> None:
        """Asks for a blank line before the next line."""
        self._blank_line_due = True

    def join(self, joined: bool = True) -> None:
        """Makes the next line follow directly, whatever asks for a blank line in between."""
        self._joined = joined

    def indent(self, first: str, rest: str) -> None:
        self._indents.append(_Indent(first, rest))

    def outdent(self) -> None:
        self._indents.pop()

    def add_prose(self, text: str) -> None:
        """Adds a line of the page's text, which must not be mistaken for Markdown's own structure."""
        if _BLOCK_SYNTAX.match(text):
            text = "\\" + text
        self.add(text)

    def add(self, text: str) -> None:
        indents = self._indents
        if len(indents) > _DEEPEST_INDENT:  # the innermost stays, since it has the item's own number
            indents = [*indents[: _DEEPEST_INDENT - 1], indents[-1]]
        if self._blank_line_due and self._lines and not self._joined:
            self._append("".join([indent.rest for indent in indents if indent.started]).rstrip())
        self._blank_line_due = False
        self._joined = False

        if self._waiting_anchors:
            for name in self._waiting_anchors:
                self.anchors.setdefault(name, self._length)
            self._waiting_anchors.clear()

        prefix = ""
        for indent in indents:
            prefix += indent.rest if indent.started else indent.first
            indent.started = True
        self._append(prefix + text if text else prefix.rstrip())

    def _append(self, line: str) -> None:
        self._lines.append(line)
        self._length += len(line) + 1
