"""The text of one Markdown line, with its links, code spans and other marks."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from searchport.util.text import one_line

Mark = Callable[[str], str]

_BACKTICKS = re.compile("`+")
_FIXED_SPACE = "␠"
_FIXED_INDENT = re.compile(f"(?:(?<=`)|(?<=`` )){_FIXED_SPACE}++(?!`)")
_BRACKET = re.compile(r"[\[\]]")
# The start of a tag, with any backslashes before it, which would undo its escape. A bare name that touches a word,
# as in List<String>, is left as it is written: it can do nothing, and a search for it must still match.
_TAG_START = re.compile(
    r"(?<!\\)(\\*+)<(?!https?://)"
    r"(?=!--|(?:script|style|textarea|plaintext)\b|[a-z][\w-]*+[\s/][^<>=]{0,200}+=|(?<!\w<)[a-z][^<>]{0,200}+>)",
    re.IGNORECASE,
)
_SIMPLE_BRACKETS = re.compile(r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+")
_SIMPLE_PARENTHESES = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)?")


@dataclass(slots=True)
class _Span:
    start: int
    mark: Mark
    repeats: bool


class Inline:
    """The pieces of the line being written. HTML's spans may hold several blocks, but Markdown's end with the line."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._spans: list[_Span] = []

    def add_text(self, text: str) -> None:
        """Adds the page's own words, which must not turn into a link or a tag."""
        if "](" in text:
            text = text.replace("](", "]\\(")
        if text.startswith("(") and self.pieces and self.pieces[-1].endswith("]"):
            text = "\\" + text
        if "<" in text and ">" in text:
            text = _TAG_START.sub(r"\1\1\\<", text)
        self.pieces.append(text)

    def open(self, mark: Mark, *, repeats: bool = True) -> None:
        """Starts a span. One that `repeats` is marked on each of its lines, and any other only on its first."""
        self._spans.append(_Span(len(self.pieces), mark, repeats))

    def close(self) -> None:
        self._apply(self._spans.pop())

    def trim_end(self) -> None:
        floor = self._spans[-1].start if self._spans else 0
        while len(self.pieces) > floor and not self.pieces[-1].strip():
            self.pieces.pop()
        if len(self.pieces) > floor:
            self.pieces[-1] = self.pieces[-1].rstrip()

    def take(self) -> str:
        """The line so far, which is then forgotten."""
        for span in reversed(self._spans):
            self._apply(span)
            span.start = 0
        line = one_line("".join(self.pieces))
        self.pieces.clear()
        if _FIXED_SPACE in line:
            line = _FIXED_INDENT.sub(lambda indent: " " * len(indent[0]), line)
        return line

    def _apply(self, span: _Span) -> None:
        raw = "".join(self.pieces[span.start :])
        text = one_line(raw)
        if not text:
            return
        # Markdown's marks must touch their text, so spaces at the edges move outside them.
        before = " " if raw[0].isspace() else ""
        after = " " if raw[-1].isspace() else ""
        marked = before + span.mark(text) + after
        if span.start:
            self.pieces[span.start - 1] = _kept_apart(self.pieces[span.start - 1], marked)
        self.pieces[span.start :] = [marked]
        if not span.repeats:
            span.mark = str


def _kept_apart(text: str, following: str) -> str:
    """Side by side, `!` and a link would be an image, and the backticks of two code spans would be one run."""
    if text.endswith("!") and following.startswith("[") and following.endswith((")", ") ")):
        return text[:-1] + "\\!"
    if text.endswith("`") and following.startswith("`"):
        return text + " "
    return text


def with_fixed_indent(code_line: str) -> str:
    """A line for a code span, whose indent will outlast the collapsing of white space."""
    text = code_line.lstrip(" ")
    return _FIXED_SPACE * (len(code_line) - len(text)) + text


def longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def code(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}"


def link(url: str, label: str) -> str:
    if label == url:
        return f"<{url}>"
    if not _SIMPLE_BRACKETS.fullmatch(label):
        label = _BRACKET.sub(r"\\\g<0>", label)
    if label.endswith("\\"):  # it would escape the closing bracket
        label += " "
    if not _SIMPLE_PARENTHESES.fullmatch(url):
        url = url.replace("(", "%28").replace(")", "%29")
    return f"[{label}]({url})"


def struck(text: str) -> str:
    return f"~~{text}~~"


def quoted(text: str) -> str:
    return f'"{text}"'


def hidden(text: str) -> str:
    return f"[hidden: {text}]"


def superscript(text: str) -> str:
    """Without a mark, ten to the sixth would read as 106. Note marks, ordinals and signs such as ® need none."""
    is_sign = len(text) == 1 and text in "®™©*†‡°$€£"
    if is_sign or text.startswith("[") or text in ("st", "nd", "rd", "th"):
        return text
    return f"^{text}^"


def subscript(text: str) -> str:
    return f"_{text}" if len(text) == 1 else f"_{{{text}}}"
