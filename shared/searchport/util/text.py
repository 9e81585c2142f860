"""Making outside text safe to show, and measuring it."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"

# Terminal controls, direction overrides, the tag characters that hide text from people, and lone surrogates.
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_HIGHLIGHT = re.compile(r"</?(?:strong|b|em|mark)>")
_CODE = re.compile(r"^[ \t>]*+(`{3,}+)[^\n`]*+\n(.*?)\n[ \t>]*+\1|`([^`\n]{1,500})`", re.MULTILINE | re.DOTALL)
MARKDOWN_LINK = re.compile(
    r"(!?)\[([^\[\]]{0,500})\]\(([^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)?)(?: \"[^\"\n]{0,200}\")?\)"
)
_MARKDOWN_MARK = re.compile(r"(?:^|(?<=\s))#{2,6} |^[ \t]*+(?:[#>*-] |[-|: ]{4,}+$)|```\w*|`", re.MULTILINE)
_MARKDOWN_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\s{CJK}]+")


def safe(text: str) -> str:
    """The text with plain newlines and nothing that a terminal or a reader would take as a command."""
    return _UNSAFE.sub("", _LINE_BREAK.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else safe(text)).split())


def from_html(text: str) -> str:
    """A snippet without the highlight tags and entities that a provider added."""
    return html.unescape(_HIGHLIGHT.sub("", text))


def from_markdown(text: str) -> str:
    """The text without Markdown's marks. Code loses only its fences."""

    def plain(prose: str) -> str:
        return _MARKDOWN_BOLD.sub(r"\1", _MARKDOWN_MARK.sub("", MARKDOWN_LINK.sub(r"\2", prose)))

    return _outside_code(text, plain, lambda code: code[3] or code[2])


def without_links(markdown: str) -> str:
    """Markdown with each link reduced to its text."""
    return _outside_code(markdown, lambda prose: MARKDOWN_LINK.sub(r"\2", prose), lambda code: code[0])


def _outside_code(markdown: str, change: Callable[[str], str], keep: Callable[[re.Match[str]], str]) -> str:
    codes: list[str] = []

    def set_aside(code: re.Match[str]) -> str:
        codes.append(keep(code))
        return f"\0{len(codes) - 1}\0"

    changed = change(_CODE.sub(set_aside, markdown.replace("\0", "")))
    return re.sub(r"\0(\d+)\0", lambda mark: codes[int(mark[1])], changed) if codes else changed


def folded(name: str) -> str:
    """A name without its letter case and punctuation, so that its spellings compare equal."""
    return re.sub(r"[\W_]", "", name.lower())


def bare_id(typed: str) -> str:
    """One of our ids, without the quotes or full stop that it was copied with."""
    return typed.strip("`'\" .").lower()


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, ending at a word where one is near."""
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    space = text.rfind(" ", limit * 3 // 4, limit)
    return (head[:space] if space > 0 else head).rstrip(" ,;:.") + "…"


def word_count(text: str) -> int:
    """Words, where two Chinese or Japanese characters count as one."""
    return len(text.split()) if text.isascii() else len(_WORD.findall(text))


def _tenths_of_a_token(byte: int) -> int:
    if byte < 0x80:
        return 3 if chr(byte).islower() or byte == 0x20 else 10
    if byte < 0xC0:  # a character is charged to its first byte
        return 0
    # A script that tokenizers have seen little of costs up to a token a byte.
    if byte < 0xE0:
        return 10 if byte < 0xDC else 20
    if byte < 0xF0:
        return 20 if byte == 0xE0 or 0xE5 <= byte <= 0xE9 else 25 if 0xEB <= byte <= 0xED else 30
    return 40


_WEIGHTS = bytes(map(_tenths_of_a_token, range(256)))
# Punctuation and kana share their first byte with rare characters, and cost half as much.
_COMMON = (b"\xe2\x80", b"\xe3\x80", b"\xe3\x81", b"\xe3\x82", b"\xe3\x83", b"\xef\xbc")


def tokens(text: str) -> int:
    """A deliberately high estimate of the text's tokens in any script, with no tokenizer to load."""
    data = text.encode(errors="replace")
    common = sum(data.count(start) for start in _COMMON) if len(data) > len(text) else 0
    return (sum(data.translate(_WEIGHTS)) - 15 * common) // 10


def count_within(texts: Iterable[str], max_tokens: int) -> int:
    """How many of the leading texts stay within `max_tokens` together."""
    return sum(total <= max_tokens for total in accumulate(map(tokens, texts)))


def chars_within(text: str, max_tokens: int) -> int:
    """How many leading characters stay within `max_tokens`, as `tokens` counts them."""
    return bisect_right(range(len(text) + 1), max_tokens, key=lambda size: tokens(text[:size])) - 1
