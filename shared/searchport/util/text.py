"""Making outside text safe to show, and measuring it."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"

_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")

# Terminal controls, lone surrogates, and all that Unicode calls "default ignorable": zero-width characters,
# direction marks, fillers, variation selectors and tags. A model reads these, but a person does not see them.
_INVISIBLE = (
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Written out twice, since `re` scans for a leading character class much faster than for a leading repeat.
_INVISIBLE_RUN = re.compile(f"{_INVISIBLE}{_INVISIBLE}*")

_EMOJI = "[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
# Arabic, Syriac, N'Ko, the scripts of India, Tibetan, Myanmar, Khmer and Mongolian.
_JOINING_SCRIPT = "[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]"
# England, Scotland and Wales, whose flags are a black flag and then a region's code in tag characters.
_FLAG_TAGS = "|".join("".join(chr(0xE0000 + ord(each)) for each in f"gb{code}\x7f") for code in ("eng", "sct", "wls"))
# The invisible characters that change how their visible neighbours look. None leaves room to spell anything.
_MEANINGFUL = (
    f"(?<={_EMOJI})\ufe0f?\u200d(?={_INVISIBLE}*+{_EMOJI})"  # joins two emoji into one
    f"|(?<=\U0001f3f4)(?:{_FLAG_TAGS})"
    f"|(?<={_EMOJI})[\ufe0e\ufe0f]"  # chooses between a symbol and its emoji
    f"|(?<=[0-9#*])\ufe0f(?={_INVISIBLE}*+\u20e3)"  # makes a keycap
    f"|(?<={_JOINING_SCRIPT})[\u200c\u200d]"  # joins letters or keeps them apart, as in Persian
    "|(?<=[\u1820-\u18aa])[\u180b-\u180f]"  # chooses the form of a Mongolian letter
)

# Whatever could be read as a tag of the frame in `util/untrusted.py`: an angle bracket, and then the tag's name with
# any spacing or punctuation. A letter from outside ASCII may be a look-alike, which `_escape_frame_tag` judges.
_BRACKETS = "<\u02c2\u1438\u2039\u2329\u276c\u276e\u27e8\u3008\ufe64\uff1c"
_FRAME_NAME = "untrustedpage"
_GAP = rf"(?:[^\w{_BRACKETS}]|_)*+"
_FRAME_LETTERS = [rf"{_GAP}([{letter}{letter.upper()}]|[^\W\x00-\x7f])" for letter in _FRAME_NAME]
_FRAME_TAG = rf"[{_BRACKETS}](?={''.join(_FRAME_LETTERS[:9])}(?:{''.join(_FRAME_LETTERS[9:])})?)"
_BRACKET = re.compile(f"[{_BRACKETS}]")

_HIGHLIGHT = re.compile(r"</?(?:strong|b|em|mark)>")
_CODE = re.compile(r"^[ \t>]*+(`{3,}+)[^\n`]*+\n(.*?)\n[ \t>]*+\1|`([^`\n]{1,500})`", re.MULTILINE | re.DOTALL)
MARKDOWN_LINK = re.compile(
    r"(!?)\[([^\[\]]{0,500})\]\(([^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)?)(?: \"[^\"\n]{0,200}\")?\)"
)
_MARKDOWN_MARK = re.compile(r"(?:^|(?<=\s))#{2,6} |^[ \t]*+(?:[#>*-] |[-|: ]{4,}+$)|```\w*|`", re.MULTILINE)
_MARKDOWN_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\s{CJK}]+")


def safe(text: str) -> str:
    """Outside text with plain newlines, no terminal command, no invisible text and nothing like the frame's tags.

    Emoji and scripts such as Persian keep their joiners. Text that is already safe comes back unchanged.
    """
    text = _LINE_BREAK.sub("\n", text)
    text = _INVISIBLE_RUN.sub(_meaningful_part, text)
    if _BRACKET.search(text):
        text = _compiled(_FRAME_TAG).sub(_escape_frame_tag, text)
    return text


def one_line(text: str) -> str:
    """Safe text with all its white space reduced to single spaces."""
    is_plain = text.isascii() and text.isprintable() and "<" not in text
    if not is_plain:
        text = safe(text)
    return " ".join(text.split())


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """For a pattern that takes milliseconds to compile, and that most calls never need."""
    return re.compile(pattern)


def _meaningful_part(run: re.Match[str]) -> str:
    """What to keep of a run of invisible characters."""
    meaningful = _compiled(_MEANINGFUL).match(run.string, run.start())
    return meaningful[0] if meaningful else ""


def _escape_frame_tag(bracket: re.Match[str]) -> str:
    """The bracket, escaped if it does begin something like one of the frame's tags."""
    letters = [letter for letter in bracket.groups() if letter]
    # `Tainted<Untrusted>` is code, and must stay as it is. A closing tag needs only the first word to mislead.
    before_name = bracket.string[bracket.end() : bracket.start(1)]
    is_closing = any(slash in before_name for slash in "/\u2044\u2215\uff0f")
    if len(letters) < len(_FRAME_NAME) and not is_closing:
        return bracket[0]
    # Full-width, bold and accented letters reduce to plain ones. Ordinary Russian or Chinese words do not.
    plain = [unicodedata.normalize("NFKD", letter)[0].lower() for letter in letters]
    same = sum(found == wanted for found, wanted in zip(plain, _FRAME_NAME, strict=False))
    return "&lt;" if same >= 4 else bracket[0]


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
